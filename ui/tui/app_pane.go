package tui

import (
	"fmt"
	"strings"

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
	switch p.empty = "no output"; {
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
