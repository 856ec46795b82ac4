package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"toolstep/ui/tui/page"
)

// A picker is the dialog that lists choices, with a preview of the selected one.
type picker struct {
	title, verb string
	choices     []choice

	filter string
	shown  []choice
	list   page.Window
}

type choice struct {
	name, summary string
	preview       func(*page.Page)
	// apply, if set, acts on the choice. If it fails the picker stays, with the reason.
	apply func() error
	// then, if set, runs once the picker has closed.
	then func() tea.Cmd
}

func (m *model) pick(p *picker) {
	p.narrow(m)
	m.open(p)
}

// narrow lists the choices that match what has been typed.
func (p *picker) narrow(m *model) {
	p.shown = slices.DeleteFunc(slices.Clone(p.choices), func(c choice) bool { return !strings.Contains(c.name, p.filter) })
	p.list = page.Window{Page: page.New(m.theme)}
	if len(p.shown) == 0 {
		p.list.Page.Say(page.Faint, "Nothing matches; backspace lists them all again.")
	}
	for _, c := range p.shown {
		p.list.Page.Item()
		p.list.Page.Add(page.Para{Clip: true, Lead: page.S(page.Strong, fmt.Sprintf("%-16s  ", c.name)), Spans: []page.Span{page.S(page.Faint, c.summary)}})
	}
}

func (p *picker) update(m *model, msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyPressMsg)
	switch name := key.String(); {
	case name == "esc" || name == "ctrl+c":
		m.close(p)
	case (name == "enter" || name == "ctrl+s") && len(p.shown) > 0:
		chosen := p.shown[p.list.Cursor]
		if chosen.apply != nil && m.failed(chosen.apply()) {
			break
		}
		m.close(p)
		if chosen.then != nil {
			return chosen.then()
		}
	case name == "backspace":
		p.filter = ""
		p.narrow(m)
	case key.Text != "" && (p.filter != "" || name != "j" && name != "k"):
		p.filter += key.Text
		p.narrow(m)
	default:
		navigate(&p.list, msg)
	}
	return nil
}

func (p *picker) draw(m *model, width, height int) []string {
	box := titled(p.title)
	if p.filter != "" {
		box.Note = []page.Span{page.S(page.Faint, "narrowed to "), page.S(page.Match, p.filter)}
	}
	preview := page.Window{Page: page.New(m.theme)}
	if len(p.shown) > 0 {
		p.shown[p.list.Cursor].preview(preview.Page)
	}
	previewBox := page.Box{Title: []page.Span{page.S(page.Strong, " Preview ")}}
	if width >= wide {
		height = min(height, max(len(p.choices)+2, 9))
		list, _ := m.theme.Pane(box, width/2, height, &p.list)
		shown, _ := m.theme.Pane(previewBox, width-width/2, height, &preview)
		return page.Beside(list, shown)
	}
	previewHeight := min(7, height/2)
	list, _ := m.theme.Pane(box, width, min(height-previewHeight, len(p.choices)+2), &p.list)
	shown, _ := m.theme.Pane(previewBox, width, previewHeight, &preview)
	return append(list, shown...)
}

func (p *picker) hints() []hint {
	return []hint{{"enter", p.verb}, {"↑↓", "choose"}, {"type", "to narrow"}, {"esc", "cancel"}}
}
