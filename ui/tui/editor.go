package tui

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"toolstep/ui/tui/page"
)

const (
	longestInPlace = 10 << 10 // the size above which the text area crawls
	manyLines      = 8        // a text with more is edited from its start, not its end
)

// An editor is the dialog that edits text in place.
type editor struct {
	edit
	area    textarea.Model
	verdict page.Span
	tabbed  int // how often tab has just been pressed
}

// The text area would drop or rewrite control characters, so they are edited as their pictures: ␉ for a tab.
const firstPicture = '␀'

func toPictures(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' {
			return firstPicture + r
		}
		return r
	}, text)
}

func fromPictures(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= firstPicture && r < firstPicture+' ' {
			return r - firstPicture
		}
		return r
	}, text)
}

// fitsInPlace reports whether the text area would give text back unchanged, and show it safely.
func fitsInPlace(text string) bool {
	return len(text) <= longestInPlace && text == fromPictures(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return r == utf8.RuneError || r > ' ' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
}

func (m *model) openEditor(e edit) tea.Cmd {
	text := e.text()
	if !fitsInPlace(text) {
		return m.runEditor(e, text)
	}
	e, text = m.masked(e, text)
	m.open(newEditor(m.theme, e, text))
	return nil
}

func newEditor(theme *page.Theme, e edit, text string) *editor {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers, area.MaxHeight, area.MaxWidth, area.Placeholder = "", false, 0, 0, e.example
	area.KeyMap.Paste.SetEnabled(false) // the terminal pastes
	area.SetStyles(textarea.Styles{Focused: textarea.StyleState{
		Placeholder: theme.Style(page.Faint), Selection: lipgloss.NewStyle().Reverse(true),
	}})
	area.SetValue(toPictures(text))
	area.Focus()
	if area.LineCount() > manyLines {
		area.MoveToBegin()
	}
	return &editor{edit: e, area: area, verdict: e.check(text)}
}

func (e *editor) value() string { return fromPictures(e.area.Value()) }

func (e *editor) update(m *model, msg tea.Msg) (cmd tea.Cmd) {
	key, _ := msg.(tea.KeyPressMsg)
	tabbed := e.tabbed
	e.tabbed = 0
	switch key.String() {
	case "ctrl+s":
		if !m.failed(e.keep(e.value())) {
			m.close(e)
		}
		return nil
	case "esc", "ctrl+c":
		m.close(e)
		return nil
	case "ctrl+o":
		m.close(e)
		return m.runEditor(e.edit, e.value())
	case "tab":
		e.tab(tabbed)
	default:
		if paste, ok := msg.(tea.PasteMsg); ok { // a terminal pastes a newline as a return
			paste.Content = toPictures(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(paste.Content))
			msg = paste
		}
		e.area, cmd = e.area.Update(msg)
	}
	e.verdict = e.check(e.value())
	return cmd
}

// tab types a tab or, in a reply, a call: another tool's each time it is pressed.
func (e *editor) tab(tabbed int) {
	var calls []string
	if e.calls != nil {
		calls = e.calls()
	}
	if len(calls) == 0 {
		e.area.InsertString(toPictures("\t"))
		return
	}
	text := e.area.Value()
	if tabbed > 0 {
		text = strings.TrimSuffix(text, toPictures(calls[(tabbed-1)%len(calls)]))
	} else if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	e.area.SetValue(text + toPictures(calls[tabbed%len(calls)]))
	e.tabbed = tabbed + 1
}

// rows is how many the text takes in a box, with one to spare.
func (e *editor) rows(m *model, width int) int {
	rows := 1
	for line := range strings.SplitSeq(e.area.Value(), "\n") {
		// Wrapping at words wastes some of each row.
		rows += m.theme.Method.StringWidth(line)*8/7/(width-page.Margin) + 1
	}
	return rows
}

// need is the height that shows all the text.
func (e *editor) need(m *model, width int) int {
	const border, verdict = 2, 1
	return e.rows(m, width) + border + verdict
}

func (e *editor) draw(m *model, width, height int) []string {
	if need := e.need(m, width); need <= height/2 {
		height = need
	}
	return e.drawIn(m, page.Box{Title: []page.Span{page.S(page.Badge, " Edit ")}, Focused: true}, width, height)
}

func (e *editor) drawIn(m *model, box page.Box, width, height int) []string {
	box.Title, box.Note = append(box.Title[:1:1], page.S(page.Edited, " ✎ "+e.title+" ")), nil
	verdict := page.New(m.theme)
	verdict.Add(page.Para{Indent: 2, Spans: []page.Span{e.verdict}})
	last := verdict.Rows(width - 2)
	last = last[:min(len(last), 2, max(0, height-3))]

	e.area.SetWidth(width - page.Margin)
	e.area.SetHeight(max(1, min(e.rows(m, width), height-2-len(last))))
	var rows []string
	for line := range strings.SplitSeq(e.area.View(), "\n") {
		rows = append(rows, m.theme.Pad("  "+line, width-2))
	}
	return m.theme.Frame(box, width, height, append(rows, last...))
}

func (e *editor) hints() []hint {
	hints := []hint{{"ctrl+s", "keep"}}
	if e.calls != nil {
		hints = append(hints, hint{"tab", "add a call"})
	}
	return append(hints, hint{"ctrl+g", "select all"}, hint{"ctrl+o", "$EDITOR"}, hint{"esc", "drop"})
}
