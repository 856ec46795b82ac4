package tui

import (
	"cmp"
	"fmt"

	"toolstep/ui/tui/page"
)

// drawBanner says, for as long as it holds, what the user must know to go on.
func (m *model) drawBanner() []string {
	var banner page.Span
	switch held := cmp.Or(m.held(), &m.view); {
	case m.status.FileErr != nil:
		banner = page.S(page.Bad, m.status.FileErr.Error()+"; s saves it elsewhere")
	case held.Gone:
		banner = page.S(page.Warn, "The app has gone: it closed this connection. If it asks again, it joins this round.")
	case held.Why != "" && held.Retries != 0:
		banner = page.S(page.Bad, fmt.Sprintf("Round %d failed: %s", held.Retries, held.Why))
	case held.Why != "":
		banner = page.S(page.Warn, held.Why)
	case held.WillStale:
		banner = page.S(page.Warn, "You changed this run: w writes the next reply, enter takes the stale one.")
	}
	return m.lines(banner, "● ")
}

func (m *model) drawNotice() []string { return m.lines(m.notice, "» ") }

// lines wraps a message into the few lines that it may take.
func (m *model) lines(message page.Span, sign string) []string {
	if message.Text == "" {
		return nil
	}
	if message.Tone == page.Accent {
		message.Tone = page.Name
	}
	p := page.New(m.theme)
	p.Add(page.Para{Indent: 1, Lead: page.S(message.Tone, sign), Spans: []page.Span{message}})
	window := page.Window{Page: p, Width: m.width, Height: max(1, m.height/5)}
	rows, _, _ := window.Draw()
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = row.Text
	}
	return lines
}
