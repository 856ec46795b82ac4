package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"toolstep/session"
	"toolstep/ui/tui/page"
)

// A breakpointList is the dialog that adds and removes breakpoints.
type breakpointList struct {
	list  []*session.Breakpoint
	input textinput.Model
	at    int // the selected breakpoint; past the last, the input
}

func (m *model) breakpoints() (step, error) {
	hint := when(m.appLive() || m.held() != nil, "break")
	if count := len(m.status.Breakpoints); count > 0 {
		hint = fmt.Sprintf("breakpoints (%d)", count)
	}
	return showing(hint, func() {
		b := &breakpointList{list: slices.Clone(m.status.Breakpoints), input: newInput(m.theme, "", "")}
		b.moveTo(len(b.list))
		m.open(b)
	})
}

func (b *breakpointList) moveTo(at int) {
	b.at = max(0, min(at, len(b.list)))
	if b.at == len(b.list) {
		b.input.Focus()
	} else {
		b.input.Blur()
	}
}

func (b *breakpointList) update(m *model, msg tea.Msg) (cmd tea.Cmd) {
	key, _ := msg.(tea.KeyPressMsg)
	switch name := key.String(); {
	case name == "esc" || name == "ctrl+c":
		m.close(b)
	case name == "up":
		b.moveTo(b.at - 1)
	case name == "down":
		b.moveTo(b.at + 1)
	case name == "enter" || name == "ctrl+s":
		if spec := strings.TrimSpace(b.input.Value()); spec != "" {
			breakpoint, err := session.ParseBreakpoint(spec)
			if m.failed(err) {
				return nil
			}
			m.d.SetBreakpoints(append(slices.Clone(b.list), breakpoint))
			m.say("breakpoint set: " + spec + "; c runs until it holds")
		}
		m.close(b)
	case b.at < len(b.list) && (name == "x" || name == "d" || name == "delete" || name == "backspace"):
		b.list = slices.Delete(b.list, b.at, b.at+1)
		m.d.SetBreakpoints(slices.Clone(b.list))
		b.moveTo(b.at)
	default:
		b.input, cmd = b.input.Update(msg)
	}
	return cmd
}

func (b *breakpointList) draw(m *model, width, height int) []string {
	var rows []string
	for i, breakpoint := range b.list {
		pointer := page.S(page.Accent, cmp.Or(when(i == b.at, "▸ "), "  "))
		rows = append(rows, m.theme.Line(width-2, []page.Span{pointer, page.S(page.Bad, "●    "), page.S(page.Plain, breakpoint.String())}))
	}
	rows = append(rows, drawInput(m.theme, &b.input, "add", width-2), m.theme.Line(width-2, nil))
	forms := page.New(m.theme)
	for _, form := range session.BreakpointForms {
		forms.Add(page.Para{Indent: 2, Lead: page.S(page.String, fmt.Sprintf("%-35s", form[0])), Spans: []page.Span{page.S(page.Faint, form[1])}})
	}
	rows = append(rows, forms.Rows(width-2)...)
	rows = rows[max(0, b.at+3-height):]
	return m.theme.Frame(titled("Breakpoints"), width, min(len(rows)+2, height), rows)
}

func (b *breakpointList) hints() []hint {
	switch {
	case b.at < len(b.list):
		return []hint{{"x", "remove"}, {"↑↓", "choose"}, {"esc", "close"}}
	case len(b.list) > 0:
		return []hint{{"enter", "add"}, {"↑", "choose one to remove"}, {"esc", "close"}}
	}
	return []hint{{"enter", "add"}, {"esc", "close"}}
}
