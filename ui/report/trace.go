package report

import (
	"io"
	"slices"

	"toolstep/transcripts"
	"toolstep/transcripts/lint"
)

// A Trace prints the rounds of a live run as they finish.
type Trace struct {
	printer *printer
	mask    *transcripts.Mask
	rounds  int
}

// NewTrace returns a Trace that hides what mask knows.
func NewTrace(w io.Writer, mask *transcripts.Mask) *Trace {
	return &Trace{printer: newPrinter(w), mask: mask}
}

// Round takes a snapshot of a round, and returns the function that prints it.
// Results stand with the request that carried them, since they come later than
// their calls and may be edited on the way.
func (t *Trace) Round(transcript *transcripts.Transcript, r *transcripts.Round, findings []lint.Finding) func() {
	v := viewOf(transcript, r, findings)
	var carried []entry
	if r.Request != nil && r.Parent != nil {
		shown := shownWithCalls(transcript, r)
		for _, answer := range transcripts.AnswersIn(r.Parent, r) {
			if shown[answer.Ref] {
				carried = append(carried, entry{Label: "result", Title: answer.ID, Text: answer.Content, Code: true})
			}
		}
	}
	v.Request, v.Orphans = append(carried, v.Request...), nil
	return func() {
		t.hide(&v)
		if t.rounds++; t.rounds > 1 {
			t.printer.line()
		}
		(&roundPrinter{printer: t.printer}).round(v)
	}
}

// hide masks a view before it is cut and wrapped, which could split a credential.
func (t *Trace) hide(v *roundView) {
	hide := t.mask.Hide
	v.Text, v.Failure = hide(v.Text), hide(v.Failure)
	for _, entries := range [][]entry{v.Request, v.Items} {
		for i := range entries {
			entries[i].Title, entries[i].Text = hide(entries[i].Title), hide(entries[i].Text)
		}
	}
	hideIn := func(findings []lint.Finding) []lint.Finding {
		findings = slices.Clone(findings)
		for i := range findings {
			findings[i].Message, findings[i].Fix = hide(findings[i].Message), hide(findings[i].Fix)
		}
		return findings
	}
	v.Findings = hideIn(v.Findings)
	for i := range v.Calls {
		c := &v.Calls[i]
		c.Arguments, c.Results, c.Findings = hide(c.Arguments), nil, hideIn(c.Findings)
		if c.Original != nil {
			original := *c.Original
			original.Arguments, c.Original = hide(original.Arguments), &original
		}
	}
}

// Note prints a line from toolstep itself.
func (t *Trace) Note(text string) {
	t.printer.line(t.printer.paint(yellow, "toolstep:") + " " + Visible(t.mask.Hide(text)))
}

// Flush writes what has been printed. A failed write is not a trace's concern.
func (t *Trace) Flush() { _ = t.printer.Flush() }
