package tui

import (
	"slices"

	"toolstep/ui/tui/page"
)

// A hint is a key and what it does now.
type hint struct{ key, does string }

func (m *model) drawFooter() string {
	if d := m.dialog(); d != nil {
		return drawHints(m.theme, m.width, d.hints())
	}
	return drawHints(m.theme, m.width, m.hints())
}

// drawHints draws as many hints as fit, and always the last.
func drawHints(theme *page.Theme, width int, hints []hint) string {
	for ; ; hints = slices.Delete(hints, len(hints)-2, len(hints)-1) {
		spans := []page.Span{page.S(page.Plain, " ")}
		for i, h := range hints {
			if i > 0 {
				spans = append(spans, page.S(page.Border, " · "))
			}
			spans = append(spans, page.S(page.Strong, h.key), page.S(page.Faint, " "+h.does))
		}
		if theme.Width(spans...) <= width || len(hints) < 2 {
			return theme.Line(width, spans)
		}
	}
}
