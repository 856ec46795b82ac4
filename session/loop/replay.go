package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"toolstep/session"
	"toolstep/session/agent"
	"toolstep/session/model"
	"toolstep/tools"
	"toolstep/transcripts"
	"toolstep/transcripts/diff"
	"toolstep/transcripts/wire"
)

// A Replay takes a recording through the debugger again, round by round, with
// no network. While nothing is changed each request is the recorded one; after
// a change it is built from what happened instead.
type Replay struct {
	Debugger  *session.Debugger
	Recording *transcripts.Transcript
	// RunTools runs Tools on the calls that ran before, and compares the results.
	RunTools bool
	Tools    []tools.Binding

	// Differences lists the results that were not as recorded.
	Differences []string

	loop   Loop
	played map[*transcripts.Round]*playing
}

// playing is a recorded round as it went this time.
type playing struct {
	turn    *session.Turn
	request *wire.Request
	round   transcripts.Round
	changed bool // its history, reply or results are not the recorded ones
}

// Run replays every round, and returns the last final text.
func (p *Replay) Run(ctx context.Context) (string, error) {
	p.loop = Loop{Debugger: p.Debugger, Tools: p.Tools}
	p.played = map[*transcripts.Round]*playing{}
	var last *playing
	for _, recorded := range p.Recording.Rounds {
		if recorded.Reply == nil && recorded.Failure == "" {
			continue
		}
		var err error
		if last, err = p.play(ctx, recorded, last); err != nil {
			return "", err
		}
	}
	switch {
	case last == nil:
		return "", errors.New("it holds no reply to replay")
	case last.round.Reply == nil:
		return "", nil
	case p.Debugger.Attended() && last.changed && len(last.round.Reply.Calls) > 0:
		return p.goOnByHand(ctx, last)
	}
	return last.round.Reply.Text, nil
}

// play replays one round. Replies that a person writes with calls in them come
// before the recorded one, which still follows.
func (p *Replay) play(ctx context.Context, recorded *transcripts.Round, previous *playing) (*playing, error) {
	parent := p.played[recorded.Parent]
	for followUp := followUpIn(recorded); ; followUp = "" {
		now, err := p.prepare(recorded, parent, followUp)
		if err != nil {
			return nil, err
		}
		if previous != nil && p.loop.failure(&previous.round) != "" && previous.request.Equal(now.request) {
			now.turn.Retries = previous.turn
		}
		base, _, _ := strings.Cut(recorded.URL, recorded.API.Path())
		p.loop.Endpoint = agent.Endpoint{API: recorded.API, BaseURL: base}
		if now.round, err = p.loop.attempt(ctx, now.request, now.turn); err != nil {
			return nil, err
		}
		p.played[recorded] = now
		if now.round.Source == transcripts.Recorded {
			now.changed = p.compare(recorded, &now.round) || now.changed
			return now, nil
		}
		now.changed = true
		switch {
		case now.round.Source == transcripts.Faulted:
			previous = now
		case len(now.round.Reply.Calls) > 0:
			parent = now
		default:
			return now, nil
		}
	}
}

func (p *Replay) prepare(recorded *transcripts.Round, parent *playing, followUp string) (now *playing, err error) {
	now = &playing{request: recorded.Request, turn: &session.Turn{
		Upstream: answerWith{recorded}, Source: transcripts.Recorded, Tools: p.Tools, Recorded: p.outcomes(recorded),
	}}
	if parent != nil {
		now.turn.Parent, now.changed = parent.round.N, parent.changed
	}
	switch {
	case now.changed && parent.round.Reply != nil:
		now.request, err = p.loop.next(parent.request, &parent.round, followUp)
	case now.request == nil:
		now.request, err = wire.NewRequest(recorded.API, wire.Start{Model: cmp.Or(recorded.Reply, &wire.Reply{}).Model})
	}
	return now, err
}

// followUpIn returns what the user says anew in a round's request.
func followUpIn(round *transcripts.Round) string {
	if round.Request == nil {
		return ""
	}
	var texts []string
	for _, message := range round.Request.Messages(round.Fresh()) {
		if message.Role == wire.FromUser && message.Text != "" {
			texts = append(texts, message.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

func (p *Replay) goOnByHand(ctx context.Context, last *playing) (string, error) {
	request, err := p.loop.next(last.request, &last.round, "")
	if err != nil {
		return "", err
	}
	turn := p.loop.turn()
	turn.Parent, turn.Hold = last.round.N, "the recording ends here"
	return p.loop.run(ctx, request, turn)
}

// outcomes answers a round's calls from the recording, but for those whose tools are to run again.
func (p *Replay) outcomes(recorded *transcripts.Round) func(int, bool) (transcripts.Outcome, bool) {
	before := p.before(recorded)
	return func(call int, _ bool) (transcripts.Outcome, bool) {
		rerun := p.RunTools && before[call].How == transcripts.Replayed && p.loop.canRun(recorded.Reply.Calls[call].Name)
		return before[call], !rerun
	}
}

// before returns what each call of a round got, ahead of any edit of its result.
func (p *Replay) before(recorded *transcripts.Round) []transcripts.Outcome {
	if recorded.Reply == nil {
		return nil
	}
	outcomes := make([]transcripts.Outcome, len(recorded.Reply.Calls))
	answers := p.Recording.Answers(recorded)
	if len(answers) > 0 && answers[0].In != nil {
		answers = transcripts.AnswersIn(recorded, answers[0].In.Unedited())
	}
	for _, answer := range slices.Backward(answers) {
		if answer.Call >= 0 {
			outcomes[answer.Call] = replayed(answer.Result)
		}
	}
	for i, outcome := range recorded.Outcomes[:min(len(recorded.Outcomes), len(outcomes))] {
		if outcome.How == transcripts.Ran {
			outcome.How = transcripts.Replayed
		}
		outcomes[i] = outcome
	}
	return outcomes
}

func replayed(result wire.Result) transcripts.Outcome {
	return transcripts.Outcome{How: transcripts.Replayed, Content: result.Content, IsError: result.IsError}
}

// compare reports whether a round went otherwise than recorded, and notes the results that differ.
func (p *Replay) compare(recorded, now *transcripts.Round) (changed bool) {
	if now.OriginalReply != nil || now.Reply == nil {
		return now.OriginalReply != nil
	}
	before := p.before(recorded)
	for i, outcome := range now.Outcomes {
		name, content := now.Reply.Calls[i].Name, p.Debugger.Mask().Hide(outcome.Content)
		same := diff.SameText(before[i].Content, content)
		changed = changed || !same
		switch {
		case p.RunTools && outcome.How == transcripts.Ran && !same:
			p.differs(now, "%s gave %.200q, and the recording has %.200q", name, content, before[i].Content)
		case p.RunTools && outcome.How == transcripts.Replayed:
			p.differs(now, "%s ran in the recording, and the agent has no runner for it", name)
		}
	}
	return changed
}

func (p *Replay) differs(round *transcripts.Round, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	p.Differences = append(p.Differences, fmt.Sprintf("round %d: %s", round.N, text))
	p.Debugger.Tell(session.Event{Kind: session.Warning, Round: round.N, Text: text})
}

// answerWith is an upstream that gives any request one round's reply.
type answerWith struct{ round *transcripts.Round }

func (a answerWith) RoundTrip(req *http.Request) (*http.Response, error) {
	if a.round.Reply == nil {
		return nil, errors.New(a.round.Failure)
	}
	return model.Respond(req, a.round.Reply), nil
}
