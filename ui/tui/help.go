package tui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"toolstep/ui/tui/page"
)

// editorKeys lists the keys of the editor, which has the keyboard to itself.
var editorKeys = section{"While editing", []action{
	{keys: "ctrl+s", help: "keep the text as typed, valid or not"},
	{keys: "esc ctrl+c", help: "drop the edit"},
	{keys: "ctrl+g", help: "select all, so that typing replaces it"},
	{keys: "ctrl+o", help: "go on in $VISUAL or $EDITOR"},
	{keys: "tab", help: "in a reply, add a call; again, for the next tool"},
}}

// samplerKeys lists the keys of the tallies that S opens.
var samplerKeys = section{"While sampling", []action{
	{keys: "enter", help: "sample again; the latest tally stands beside the first"},
	{keys: "e", help: "reword a tool's description"},
	{keys: "m", help: "change the model"},
	{keys: "n", help: "change the number of requests"},
	{keys: "a", help: "apply those changes to the request, if it is held"},
	{keys: "esc", help: "cancel the requests, or close; S brings the tallies back"},
}}

// allKeys is what the help and the manual list.
func allKeys() []section { return append(sections(), editorKeys, samplerKeys) }

// twoColumns is the width from which the help has two.
const twoColumns = 120

// A helpPage is the dialog that lists the keys.
type helpPage struct{ columns []page.Window }

func (m *model) help() (step, error) {
	return showing("help", func() { m.open(&helpPage{}) })
}

func (h *helpPage) layOut(theme *page.Theme, columns int) {
	h.columns = make([]page.Window, columns)
	for i := range h.columns {
		h.columns[i].Page = page.New(theme)
	}
	const firstColumn = 3 // sections
	for i, section := range allKeys() {
		p := h.columns[min(i/firstColumn, columns-1)].Page
		p.Say(page.Accent, section.title)
		for _, a := range section.actions {
			p.Add(page.Para{Lead: page.S(page.Strong, fmt.Sprintf("%-13s", a.keys)), Spans: []page.Span{page.S(page.Plain, a.help)}})
		}
		p.Say(page.Plain, "")
	}
	h.columns[0].Page.Say(page.Faint, "Beside a round: ● held  ✎ changed  ✗ error  ! warning  ≈ stale")
}

func (h *helpPage) update(m *model, msg tea.Msg) tea.Cmd {
	switch key, _ := msg.(tea.KeyPressMsg); key.String() {
	case "esc", "?", "q", "enter", "ctrl+c":
		m.close(h)
	default:
		for i := range h.columns {
			navigate(&h.columns[i], msg)
		}
	}
	return nil
}

func (h *helpPage) draw(m *model, width, height int) []string {
	count := min(2, 1+width/twoColumns)
	if count != len(h.columns) {
		h.layOut(m.theme, count)
	}
	columns := make([][]string, count)
	for i := range columns {
		box := page.Box{Focused: true}
		if i == 0 {
			box = titled("Keys")
		}
		columns[i], _ = m.theme.Pane(box, (width+i)/count, height, &h.columns[i])
	}
	return page.Beside(columns...)
}

func (h *helpPage) hints() []hint { return []hint{{"↑↓", "scroll"}, {"esc", "close"}} }
