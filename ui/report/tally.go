package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"toolstep/session/sample"
)

// Bar draws part of a whole in width cells. A part that is not zero gets at least one.
func Bar(part, whole, width int) (filled, empty string) {
	cells := max(min(part, 1), part*width/max(whole, 1))
	return strings.Repeat("█", cells), strings.Repeat("░", max(0, width-cells))
}

var outcomeStyles = map[sample.Kind]ansi.Style{sample.Called: green, sample.NoCall: yellow, sample.Invalid: red, sample.Failed: red}

// Tally prints what a model did with one request, the most frequent outcome first.
func Tally(w io.Writer, t sample.Tally) error {
	const barWidth = 20
	p := newPrinter(w)
	p.line(p.paint(strong, Line(t.Model)), p.paint(faint, fmt.Sprintf("%d of %s", t.Done, Count(t.Requested, "request"))))
	for _, outcome := range t.Outcomes {
		filled, empty := Bar(outcome.Count, t.Done, barWidth)
		lead := fmt.Sprintf("  %s%s %4d  ", p.paint(outcomeStyles[outcome.Kind], filled), p.paint(faint, empty), outcome.Count)
		label := brief(outcome.Label, shownTitle)
		if outcome.Kind == sample.Failed {
			label = "failed: " + label
		}
		if outcome.Problem != "" {
			label += "  " + p.paint(red, "✗ "+Line(outcome.Problem))
		}
		p.hanging(lead, plain, label)
	}
	for _, tool := range slices.Sorted(maps.Keys(t.Tools)) {
		p.line(fmt.Sprintf("%d called %s", t.Tools[tool], brief(tool, shownTitle)))
	}
	p.line(fmt.Sprintf("%d invalid · %d with no call · %d failed · %d tokens in, %d out", t.Invalid, t.NoCall, t.Failed, t.InputTokens, t.OutputTokens))
	return p.Flush()
}
