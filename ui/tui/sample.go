package tui

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"toolstep/session"
	"toolstep/session/sample"
	"toolstep/transcripts/wire"
	"toolstep/ui/report"
	"toolstep/ui/tui/page"
)

const defaultSamples = 10

// A sampler is the dialog that asks a request many times, and sets a changed one beside it.
type sampler struct {
	round   int
	held    bool          // the round's request can still be changed
	from    *wire.Request // that request
	send    sample.Sender
	request *wire.Request
	changes []string // to the request, since the dialog opened
	count   int
	runs    []*sampling // the first, and the latest
	windows [2]page.Window
}

// A sampling is one run of samples.
type sampling struct {
	title  string
	tally  atomic.Pointer[sample.Tally]
	cancel context.CancelFunc // nil once it is over
}

func (m *model) sample() (step, error) {
	v := m.view
	if v.Round.Request == nil {
		return step{}, errors.New("there is no request here to sample")
	}
	if s := m.samplers[v.N]; s != nil && s.from.Equal(v.Round.Request) && len(s.runs) > 0 {
		return showing("tallies", func() {
			s.held = v.RequestErr == nil
			m.open(s)
		})
	}
	open := func() {
		send, request, err := m.Bench.Sampler(v.Round.Request)
		if !m.failed(err) {
			s := &sampler{round: v.N, held: v.RequestErr == nil, from: v.Round.Request, send: send, request: request, count: defaultSamples}
			m.samplers[v.N] = s
			m.open(s)
			s.askCount(m)
		}
	}
	return showing(when(m.held() == nil && !m.busy(), "sample"), func() {
		if _, _, err := m.Bench.Sampler(v.Round.Request); err != nil {
			m.askTarget("Sample", "The samples are real requests to this endpoint.", v.Round.Request, open)
		} else {
			open()
		}
	})
}

func (s *sampler) askCount(m *model) {
	m.ask(&form{
		title:  fmt.Sprintf("Sample round %d", s.round),
		fields: []field{{label: "requests", value: strconv.Itoa(s.count)}},
		notes:  []string{fmt.Sprintf("This many requests of %s go to %s, %d at a time. No tool is run.", report.Bytes(s.request.Size()), s.request.Model, sample.AtOnce)},
		submit: func(values []string) error {
			count, err := strconv.Atoi(strings.TrimSpace(values[0]))
			if err != nil || count < 1 {
				return errors.New("give a number of requests, 1 or more")
			}
			s.count = count
			return nil
		},
		then: func([]string) tea.Cmd { return s.start(m) },
	})
}

func (s *sampler) start(m *model) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	run := &sampling{title: strings.Join(s.changes, ", "), cancel: cancel}
	run.tally.Store(&sample.Tally{Model: s.request.Model, Requested: s.count})
	s.runs = append(s.runs[:min(1, len(s.runs))], run)
	request, count := s.request, s.count
	return func() tea.Msg {
		defer cancel()
		sample.Run(ctx, s.send, request, count, func(t sample.Tally) {
			run.tally.Store(&t)
			m.d.Touch()
		})
		return doneMsg(func() { run.cancel = nil })
	}
}

func (s *sampler) running() bool { return len(s.runs) > 0 && s.runs[len(s.runs)-1].cancel != nil }

func (s *sampler) update(m *model, msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyPressMsg)
	switch name := key.String(); {
	case (name == "esc" || name == "ctrl+c") && s.running():
		s.runs[len(s.runs)-1].cancel()
	case s.running():
	case name == "esc" || name == "q" || name == "ctrl+c":
		m.close(s)
	case name == "enter":
		return s.start(m)
	case name == "a" && len(s.changes) > 0:
		if !m.failed(m.d.EditRequest(s.round, session.Rewrite(strings.Join(s.changes, ", "), s.from, s.request))) {
			m.close(s)
		}
	case name == "n":
		s.askCount(m)
	case name == "e":
		return s.reword(m)
	case name == "m":
		m.ask(&form{title: "Change the model", fields: []field{{label: "model", value: s.request.Model}}, submit: func(values []string) error {
			return s.change("model changed", func() (*wire.Request, error) { return s.request.WithModel(strings.TrimSpace(values[0])) })
		}})
	default:
		for i := range s.runs {
			navigate(&s.windows[i], msg)
		}
	}
	return nil
}

func (s *sampler) change(label string, patch func() (*wire.Request, error)) error {
	request, err := patch()
	if err != nil {
		return err
	}
	if s.request = request; !strings.Contains(strings.Join(s.changes, "\n"), label) {
		s.changes = append(s.changes, label)
	}
	return nil
}

// reword edits a tool's description, asking which tool's when there are several.
func (s *sampler) reword(m *model) tea.Cmd {
	var choices []choice
	for _, tool := range s.request.Tools {
		keep := func(text string) error {
			return s.change(tool.Name+" reworded", func() (*wire.Request, error) { return s.request.WithDescription(tool.Name, text) })
		}
		choices = append(choices, choice{
			name: tool.Name, summary: tool.Description,
			preview: func(p *page.Page) { p.Say(page.Plain, tool.Description) },
			then: func() tea.Cmd {
				return m.openEditor(edit{title: "description of " + tool.Name, text: fixed(tool.Description), check: checkProse, keep: keep})
			},
		})
	}
	switch len(choices) {
	case 0:
		m.failed(errors.New("this request declares no tools"))
	case 1:
		return choices[0].then()
	default:
		m.pick(&picker{title: "Reword the description of", verb: "edit", choices: choices})
	}
	return nil
}

func (s *sampler) draw(m *model, width, height int) []string {
	var columns [][]string
	var outcomes []sample.Outcome // of both tallies, so that like stands beside like
	for _, run := range s.runs {
		for _, outcome := range run.tally.Load().Outcomes {
			if countOf(outcomes, outcome) == 0 {
				outcomes = append(outcomes, outcome)
			}
		}
	}
	for i := range s.windows {
		w, box := &s.windows[i], page.Box{Title: []page.Span{page.S(page.Strong, " After a change ")}}
		w.Page = page.New(m.theme)
		if title := fmt.Sprint("Sample round ", s.round); i == 0 && m.dialog() == s {
			box = titled(title)
		} else if i == 0 {
			box.Title[0].Text = " " + title + " "
		}
		if i == 1 && len(s.runs) > 1 && s.runs[1].title == "" {
			box.Title[0].Text = " Again "
		}
		size := (width + i) / 2
		switch {
		case i < len(s.runs):
			box.Note = []page.Span{s.runs[i].progress()}
			s.runs[i].describe(w.Page, size-page.Margin, outcomes)
		case len(s.changes) > 0:
			w.Page.Say(page.Edited, "✎ "+strings.Join(s.changes, ", "))
			w.Page.Say(page.Faint, "enter samples the changed request.")
		case i > 0:
			w.Page.Say(page.Faint, "Reword a tool's description (e) or change the model (m), and sample again to see both tallies.")
		}
		lines, _ := m.theme.Pane(box, size, height, w)
		columns = append(columns, lines)
	}
	return page.Beside(columns...)
}

func (r *sampling) progress() page.Span {
	t := r.tally.Load()
	switch {
	case r.cancel != nil:
		return page.S(page.Warn, fmt.Sprintf("%d of %d", t.Done, t.Requested))
	case t.Done < t.Requested:
		return page.S(page.Warn, fmt.Sprintf("cancelled at %d", t.Done))
	}
	return page.S(page.Faint, report.Count(t.Done, "request"))
}

var outcomeTones = map[sample.Kind]page.Tone{sample.Called: page.Good, sample.NoCall: page.Warn, sample.Invalid: page.Bad, sample.Failed: page.Bad}

func countOf(outcomes []sample.Outcome, like sample.Outcome) int {
	for _, outcome := range outcomes {
		if outcome.Kind == like.Kind && outcome.Label == like.Label {
			return outcome.Count
		}
	}
	return 0
}

func (r *sampling) describe(p *page.Page, width int, outcomes []sample.Outcome) {
	t := r.tally.Load()
	p.Add(page.Para{Clip: true, Spans: []page.Span{page.S(page.Strong, t.Model), page.S(page.Edited, when(r.title != "", "  ✎ "+r.title))}})
	p.Say(page.Faint, fmt.Sprintf("%d invalid · %d with no call", t.Invalid, t.NoCall))
	p.Say(page.Faint, when(t.InputTokens+t.OutputTokens > 0, fmt.Sprintf("%d tokens in · %d out", t.InputTokens, t.OutputTokens)))
	for _, outcome := range outcomes {
		outcome.Count = countOf(t.Outcomes, outcome)
		p.Say(page.Plain, "")
		p.Say(page.Plain, excerpt(p, outcome.Label))
		if outcome.Problem != "" {
			p.Say(page.Bad, "✗ "+outcome.Problem)
		}
		count := fmt.Sprintf(" %*d ·%4d%%", len(strconv.Itoa(t.Requested)), outcome.Count, (200*outcome.Count/max(t.Done, 1)+1)/2)
		filled, empty := report.Bar(outcome.Count, t.Requested, width-len(count))
		p.Add(page.Para{Clip: true, Spans: []page.Span{page.S(outcomeTones[outcome.Kind], filled), page.S(page.Border, empty), page.S(page.Strong, count)}})
	}
}

func (s *sampler) hints() []hint {
	if s.running() {
		return []hint{{"esc", "cancel"}}
	}
	hints := []hint{{"enter", "send " + report.Count(s.count, "request")}, {"e", "reword"}}
	if s.held && len(s.changes) > 0 {
		hints = append(hints, hint{"a", "apply"})
	}
	return append(hints, hint{"m", "model"}, hint{"n", "count"}, hint{"esc", "close"})
}
