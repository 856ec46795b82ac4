package tui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"toolstep/ui/tui/page"
)

// editorKeys lists the keys of the editor, which has the keyboard to itself.
var editorKeys = section{"While editing", []action{
	{keys: "ctrl+s", help: "keep the text as typed, valid or not"},
	{keys: "esc", help: "drop the edit"},
	{keys: "ctrl+g", help: "select all, so that typing replaces it"},
	{keys: "ctrl+o", help: "go on in $VISUAL or $EDITOR"},
	{keys: "tab", help: "in a reply, add a call; again, for the next tool"},
}}

// A helpPage is the dialog that lists the keys.
type helpPage struct{ page.Window }

func (m *model) help() (step, error) {
	return showing("help", func() {
		p := page.New(m.theme)
		for _, section := range append(sections(), editorKeys) {
			p.Say(page.Accent, section.title)
			for _, a := range section.actions {
				p.Add(page.Para{Indent: 2, Lead: page.S(page.Strong, fmt.Sprintf("%-14s", a.keys)), Spans: []page.Span{page.S(page.Plain, a.help)}})
			}
			p.Say(page.Plain, "")
		}
		p.Say(page.Faint, "In the list of rounds: ● held   ✎ changed   ✗ error   ! warning   ≈ stale")
		m.open(&helpPage{page.Window{Page: p}})
	})
}

func (h *helpPage) update(m *model, msg tea.Msg) tea.Cmd {
	switch key, _ := msg.(tea.KeyPressMsg); key.String() {
	case "esc", "?", "q", "enter", "ctrl+c":
		m.close(h)
	default:
		navigate(&h.Window, msg)
	}
	return nil
}

func (h *helpPage) draw(m *model, width, height int) []string {
	lines, _ := m.theme.Pane(titled("Keys"), width, height, &h.Window)
	return lines
}

func (h *helpPage) hints() []hint { return []hint{{"↑↓", "scroll"}, {"esc", "close"}} }
