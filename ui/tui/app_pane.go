package tui

import (
	"errors"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"toolstep/ui/tui/page"
)

func (m *model) hasApp() bool { return m.App != nil || len(m.Paste) > 0 }

func (m *model) buildApp(p *pane) {
	if !m.hasApp() {
		return
	}
	if m.App == nil {
		p.item(target{text: strings.Join(m.Paste, "\n") + "\n"})
		p.Page.Say(page.Faint, "Paste this into another terminal, and start your program there:")
		for _, line := range m.Paste {
			p.Page.Say(page.Strong, line)
		}
		return
	}
	state := m.App.State()
	p.empty = "no output"
	switch {
	case state.Running:
		p.note = []page.Span{page.S(page.Good, "● running")}
	case state.Code == 0:
		p.note = []page.Span{page.S(page.Faint, "exit 0")}
	default:
		p.note = []page.Span{page.S(page.Bad, fmt.Sprintf("✗ exit %d", state.Code))}
	}
	if output := strings.TrimRight(state.Output, "\r\n"); output != "" {
		p.item(target{text: state.Output})
		p.Page.Say(page.Plain, output)
	}
}

// appLive reports whether an app may send a request.
func (m *model) appLive() bool { return m.hasApp() && (m.App == nil || m.App.State().Running) }

func (m *model) rerun() (step, error) {
	switch {
	case m.Rerun == nil:
		return step{}, errors.New("there is no app to run again")
	case m.restarting:
		return step{}, errors.New("the app is being started")
	}
	return step{hint: when(!m.App.State().Running, "run again"), take: func() tea.Cmd {
		m.restarting = true
		return m.background("starting the app again", m.Rerun, func(error) { m.restarting, m.following, m.branch = false, true, 0 })
	}}, nil
}
