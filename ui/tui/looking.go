package tui

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"toolstep/session"
)

// toggle is the action that switches a way of showing the round.
func toggle(mode func(*model) *bool, undo string) offer {
	return func(m *model) (step, error) {
		return showing(when(*mode(m), undo), func() {
			*mode(m) = !*mode(m)
			m.build()
			for id := requestPane; id < paneCount; id++ {
				m.panes[id].Select(m.panes[id].Cursor)
			}
		})
	}
}

func (m *model) showOriginal() (step, error) {
	round := &m.view.Round
	changed := round.OriginalRequest != nil || round.OriginalReply != nil ||
		slices.ContainsFunc(m.view.Results, func(r session.ResultView) bool { return r.Original != nil })
	if !changed && !m.original {
		return step{}, errors.New("nothing in this round has been changed")
	}
	step, err := toggle(func(m *model) *bool { return &m.original }, "as changed")(m)
	if !m.original {
		step.hint = "original"
	}
	return step, err
}

func (m *model) unfold() (step, error) {
	return showing(when(m.target().kind == onHistory, when(!m.history, "un")+"fold"), func() {
		m.history = !m.history
		m.build()
		p := &m.panes[requestPane]
		if i := slices.IndexFunc(p.targets, func(t target) bool { return t.kind == onHistory }); i >= 0 {
			m.focusPane(requestPane)
			p.Lift(i)
		}
	})
}

func (m *model) copy() (step, error) {
	t := m.target()
	if t.text == "" && t.kind != onRawRequest {
		return step{}, errors.New("there is nothing here to copy")
	}
	return step{hint: when(m.focus == appPane && m.App == nil, "copy"), view: true, take: func() tea.Cmd {
		if t.kind == onRawRequest && t.text == "" {
			t.text = string(m.view.Round.Request.Bytes())
		}
		m.say("sent to the terminal's clipboard")
		return tea.SetClipboard(m.d.Mask().Hide(t.text))
	}}, nil
}
