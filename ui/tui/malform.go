package tui

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"toolstep/session"
	"toolstep/session/faults"
	"toolstep/transcripts/lint"
	"toolstep/transcripts/wire"
	"toolstep/ui/tui/page"
)

// A choice is a fault that applies to what has the focus.
type choice struct {
	faults.Fault
	preview func(*page.Page)
	apply   func() error
}

// A faultPicker is the dialog that lists faults, with a preview of the selected one.
type faultPicker struct {
	title   string
	choices []choice
	filter  string
	shown   []choice
	list    page.Window
}

func (m *model) malform() (step, error) {
	var title string
	var choices func() []choice
	held := m.held()
	switch kind := m.target().kind; {
	case kind == onCall:
		i, err := m.openCall()
		if err != nil {
			return step{}, err
		}
		title, choices = m.view.Calls[i].Name, func() []choice { return m.callFaults(i) }
	case kind == onResult || kind == onSentResult:
		r, err := m.selectedResult()
		if err != nil {
			return step{}, err
		}
		title, choices = "the result", func() []choice { return m.resultFaults(r) }
	case held != nil:
		title, choices = "the connection", func() []choice { return nil }
	default:
		return step{}, errors.New("a fault is made at a stop, on a call, a result or the connection")
	}
	return showing(when(title != "the connection", "malform"), func() {
		picker := &faultPicker{title: "Malform " + title, choices: choices()}
		if held != nil {
			picker.choices = append(picker.choices, m.connectionFaults(held)...)
		}
		picker.narrow(m)
		m.open(picker)
	})
}

func (m *model) callFaults(i int) []choice {
	n, reply := m.view.N, m.view.Round.Reply
	tool, _ := m.declared(reply.Calls[i].Name)
	var choices []choice
	for _, fault := range faults.All() {
		if fault.On == faults.OnConnection || fault.On == faults.OnResult {
			continue
		}
		if spoiled, err := fault.Reply(reply, i, tool); err == nil {
			choices = append(choices, choice{
				Fault:   fault,
				preview: func(p *page.Page) { m.previewCalls(p, reply, spoiled, i) },
				apply:   func() error { return m.d.Malform(n, i, fault) },
			})
		}
	}
	return choices
}

func (m *model) previewCalls(p *page.Page, reply, spoiled *wire.Reply, i int) {
	for j, c := range spoiled.Calls {
		if j != i && j < len(reply.Calls) {
			continue
		}
		p.Add(page.Para{Spans: callTitle(c.Name, c.ID), Clip: true})
		const most = 400
		if len(c.Arguments) > most {
			p.Add(page.Para{Indent: 2, Spans: []page.Span{page.S(page.Plain, excerpt(p, c.Arguments))}})
		} else {
			p.Marked(2, c.Arguments, m.problems(c))
		}
	}
	if spoiled.Reason != reply.Reason {
		p.Add(page.Para{Lead: mark(lint.Warning), Spans: []page.Span{page.S(page.Warn, "finish reason: "+spoiled.Reason)}})
	}
}

func (m *model) resultFaults(r heldResult) []choice {
	n, request := r.holder.N, r.holder.Round.Request
	var choices []choice
	for _, fault := range faults.All() {
		if fault.On != faults.OnResult {
			continue
		}
		choices = append(choices, choice{
			Fault: fault,
			preview: func(p *page.Page) {
				text, _ := fault.Result(r.Content)
				p.Say(page.Plain, excerpt(p, text))
			},
			apply: func() error { return m.d.EditRequest(n, session.SpoilResult(request, r.ref, fault)) },
		})
	}
	return choices
}

func (m *model) connectionFaults(held *session.View) []choice {
	n, api := held.N, held.Round.API
	var choices []choice
	for _, fault := range m.d.ConnectionFaults(n) {
		choices = append(choices, choice{
			Fault: fault,
			preview: func(p *page.Page) {
				if reply, _ := fault.Connection(api); reply != nil {
					p.Say(page.Bad, fmt.Sprintf("HTTP %d: %s", reply.Status, reply.Error))
				}
				p.Say(page.Faint, fmt.Sprintf("This takes the place of the reply in round %d, at once.", n))
			},
			apply: func() error { return m.d.Malform(n, 0, fault) },
		})
	}
	return choices
}

// narrow lists the faults that match what has been typed.
func (f *faultPicker) narrow(m *model) {
	f.shown = slices.DeleteFunc(slices.Clone(f.choices), func(c choice) bool { return !strings.Contains(c.Kind, f.filter) })
	f.list = page.Window{Page: page.New(m.theme)}
	for _, c := range f.shown {
		f.list.Page.Item()
		f.list.Page.Add(page.Para{Clip: true, Lead: page.S(page.Strong, fmt.Sprintf("%-18s", c.Kind)), Spans: []page.Span{page.S(page.Faint, c.Summary)}})
	}
}

func (f *faultPicker) update(m *model, msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyPressMsg)
	switch name := key.String(); {
	case name == "esc" || name == "ctrl+c":
		m.close(f)
	case (name == "enter" || name == "ctrl+s") && len(f.shown) > 0:
		if !m.failed(f.shown[f.list.Cursor].apply()) {
			m.close(f)
		}
	case name == "backspace":
		f.filter = ""
		f.narrow(m)
	case key.Text != "" && (f.filter != "" || name != "j" && name != "k"):
		f.filter += key.Text
		f.narrow(m)
	default:
		navigate(&f.list, msg)
	}
	return nil
}

func (f *faultPicker) draw(m *model, width, height int) []string {
	box := titled(f.title)
	if f.filter != "" {
		box.Note = []page.Span{page.S(page.Match, f.filter)}
	}
	preview := page.Window{Page: page.New(m.theme)}
	if len(f.shown) > 0 {
		f.shown[f.list.Cursor].preview(preview.Page)
	}
	previewBox := page.Box{Title: []page.Span{page.S(page.Strong, " Preview ")}}
	if width >= wide {
		height = min(height, max(len(f.choices)+2, 9))
		list, _ := m.theme.Pane(box, width/2, height, &f.list)
		shown, _ := m.theme.Pane(previewBox, width-width/2, height, &preview)
		return page.Beside(list, shown)
	}
	previewHeight := min(7, height/2)
	list, _ := m.theme.Pane(box, width, min(height-previewHeight, len(f.choices)+2), &f.list)
	shown, _ := m.theme.Pane(previewBox, width, previewHeight, &preview)
	return append(list, shown...)
}

func (f *faultPicker) hints() []hint {
	return []hint{{"enter", "apply"}, {"↑↓", "choose"}, {"type", "to narrow"}, {"esc", "cancel"}}
}
