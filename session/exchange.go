package session

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"toolstep/transcripts"
	"toolstep/transcripts/wire"
)

// Phase says where a round is in its life.
type Phase int

// The phases of a round.
const (
	Done      Phase = iota
	AtRequest       // the request has not gone out
	Waiting         // for the reply, or for the rest of its stream
	AtReply         // the reply has not reached its client; the built-in loop runs its calls here
	Ended           // the built-in loop has its final text, and waits for a person
)

// An exchange is the live side of a round. It runs apart from its client, so
// that it can outlast one that times out. The Debugger's lock guards it.
type exchange struct {
	d      *Debugger
	ctx    context.Context
	cancel context.CancelCauseFunc
	wake   chan struct{} // closed at the next change

	round *transcripts.Round
	turn  *Turn // nil when an app is the client
	req   *http.Request
	body  payload // the request as received
	out   *outbox
	gone  bool // the app has hung up, and may ask again

	phase   Phase
	since   time.Time
	held    bool   // a person must act
	stop    int    // the number of the stop that it is held at
	why     string // the reason for the stop, when it is not just a step
	pausing int    // the run in which a breakpoint paused this conversation
	altered bool   // something in its history differs from what a recording saw

	edits   []*Edit // of requests, in order, the inherited ones included
	applied []*Edit // those that changed this request
	pending []*Edit // of this round's results, for the request that will carry them

	assembler *wire.Assembler // while a stream arrives
	encoded   []byte          // a plain reply as it was sent
	received  *wire.Reply
	broken    error // what ended the reply early
	calls     []*call
	revisions []revision // of the reply, oldest first
	followUp  string
}

func (d *Debugger) newExchange(api wire.API, req *http.Request, body payload) *exchange {
	x := &exchange{d: d, req: req, body: body, out: &outbox{}, turn: turnOf(req.Context())}
	x.round = &transcripts.Round{API: api, URL: req.URL.String(), Header: req.Header, Started: time.Now(), Source: d.source}
	x.ctx, x.cancel = context.WithCancelCause(d.ctx)
	return x
}

// run takes the exchange from its request to the delivery of its reply.
func (x *exchange) run() {
	d := x.d
	d.mu.Lock()
	defer d.mu.Unlock()

	// A request that nothing can stop or change is read while the upstream works on it.
	var answer <-chan answer
	if x.turn == nil && d.passive() {
		answer = x.send(x.body.wire, true)
	}
	x.admit()

	var err error
	if answer == nil {
		err = x.requestStop()
	}
	if err == nil && x.round.Reply == nil && x.broken == nil {
		x.fetch(answer)
	}
	if err == nil && x.round.Reply != nil && x.ctx.Err() == nil {
		err = x.replyStop()
	}
	x.finish(err)
}

// passive reports whether requests go out as they come.
func (d *Debugger) passive() bool {
	return !d.stepping && !d.edited && len(d.breakpoints) == 0 && d.plan.empty() &&
		!slices.ContainsFunc(d.open, (*exchange).steps)
}

// admit reads the request and gives its round a place in the transcript.
func (x *exchange) admit() {
	d, round := x.d, x.round
	like := d.transcript.Likely()
	d.unlocked(func() { round.Request = wire.ReadRequest(round.API, x.body.plain, like...) })
	if x.turn != nil {
		x.turn.admit(x)
	}
	d.transcript.Add(round)
	d.exchanges[round.N] = x
	d.open = append(d.open, x)
	x.inherit()
	d.plan.editResults(x)
	x.applyEdits()
	x.enter(AtRequest)
	_ = d.save(round) // the save before delivery decides what a failure means
}

// inherit takes over the edits and the pause of the rounds that x follows or repeats.
func (x *exchange) inherit() {
	if parent := x.parent(); parent != nil {
		x.pausing, x.altered = parent.pausing, parent.altered
		if !x.round.Fork { // a fork starts from a request that has the edits in it
			x.edits = slices.Concat(parent.edits, parent.pending)
		}
	}
	if x.round.Fork {
		x.pausing = x.d.run
	}
	if earlier := x.repeats(); earlier != nil {
		x.pausing, x.edits = max(x.pausing, earlier.pausing), slices.Clone(earlier.edits)
	}
}

func (x *exchange) parent() *exchange {
	if x.round.Parent == nil {
		return nil
	}
	return x.d.exchanges[x.round.Parent.N]
}

// repeats returns the exchange of which x is another attempt, if any. The same
// first request after a good reply is a new conversation, not an attempt.
func (x *exchange) repeats() *exchange {
	if x.turn != nil {
		return x.turn.retries()
	}
	const window = 128 // rounds that can plausibly come between two attempts
	if !x.d.edited && !x.d.attended {
		return nil
	}
	for n := x.round.N - 1; n > max(0, x.round.N-window); n-- {
		earlier := x.d.exchanges[n]
		if earlier != nil && earlier.round.Parent == x.round.Parent && earlier.round.Received().Equal(x.round.Request) &&
			(x.round.Parent != nil || earlier.phase == Done && failed(earlier.round)) {
			return earlier
		}
	}
	return nil
}

func failed(round *transcripts.Round) bool {
	return round.Reply == nil || round.Reply.Error != "" || round.Failure != ""
}

// steps reports whether this conversation waits at every stop.
func (x *exchange) steps() bool { return x.d.stepping || x.pausing == x.d.run }

func (x *exchange) requestStop() error {
	if x.turn != nil && x.turn.Reply != nil {
		x.arrive(x.turn.Reply)
		return nil
	}
	x.checkProviderHistory()
	switch {
	case x.turn != nil && x.turn.Hold != "":
		x.pause(x.turn.Hold)
	case x.turn != nil && x.turn.Retries != nil:
	case x.hitsBreakpoint((*Breakpoint).atRequest):
	case x.steps():
		x.hold("")
	}
	if err := x.await(x.ctx, func() bool { return !x.held }); err != nil {
		return err
	}
	if x.round.Reply == nil && x.broken == nil {
		x.d.plan.breakConnection(x, nil)
	}
	return nil
}

func (x *exchange) replyStop() error {
	x.enter(AtReply)
	x.d.plan.editReply(x)
	x.d.transcript.Link(x.round)
	if x.turn != nil {
		return x.answerCalls()
	}
	if x.round.Source != transcripts.ByHand && x.round.Source != transcripts.Faulted {
		if !x.hitsBreakpoint((*Breakpoint).atReply) && x.steps() {
			x.hold("")
		}
	}
	if x.d.save(x.round) != nil && x.d.attended {
		x.pause("this round could not be saved")
	}
	x.out.held = x.out.held || x.held
	return x.await(x.ctx, func() bool { return !x.held })
}

// finish records the round and then, unless err ended it, delivers it.
func (x *exchange) finish(err error) {
	d, round := x.d, x.round
	if err == nil {
		err = context.Cause(x.ctx)
	}
	switch {
	case x.broken != nil:
		round.Failure = x.broken.Error()
	case err != nil && x.turn == nil && round.Reply != nil:
		round.Failure = err.Error()
	case err != nil && x.phase == AtRequest: // edits that were never sent are not part of the record
		x.edits = nil
		x.applyEdits()
	}
	d.transcript.Link(round)
	if saveErr := d.save(round); saveErr != nil && err == nil && !d.attended {
		x.withhold(d.record.err)
	} else {
		x.deliver(err)
	}
	x.held = false
	x.enter(Done)
	x.cancel(nil)
	x.retire()
	d.emit(Event{Kind: Finished, Round: round.N})
}

// withhold refuses a client the reply that could not be recorded.
func (x *exchange) withhold(reason error) {
	if x.out.status != 0 {
		x.deliver(reason)
		return
	}
	x.out = refusal(x.round.API, http.StatusInsufficientStorage, reason)
}

func (x *exchange) deliver(err error) {
	out, reply := x.out, x.round.Reply
	switch {
	case err != nil || reply == nil:
		out.done, out.err = true, errors.Join(err, x.broken)
	case out.status != 0:
		out.body = append(out.body, reply.Body[len(out.body):]...)
		out.done, out.err = true, x.broken
	case reply == x.received && x.encoded != nil:
		*out = outbox{status: reply.Status, header: x.round.ReplyHeader, body: x.encoded, done: true, err: x.broken}
	default:
		*out = *whole(reply, x.round.ReplyHeader)
	}
	if x.turn != nil && err == nil && reply != nil {
		out.err = nil // the built-in loop reads how the reply ended from its round
	}
	if x.gone && err == nil {
		x.d.emit(Event{Kind: Warning, Round: x.round.N, Text: "the app has gone, so it did not get this reply; it will if it asks again"})
	}
}

// retire lets go of a finished exchange's buffers, unless an app may come back for them.
func (x *exchange) retire() {
	if x.phase != Done || x.gone && x.out.err == nil {
		return
	}
	x.d.open = slices.DeleteFunc(x.d.open, func(other *exchange) bool { return other == x })
	x.req, x.body, x.encoded = nil, payload{}, nil
}

func (x *exchange) enter(phase Phase) {
	x.phase, x.since = phase, time.Now()
	x.signal()
}

// hold makes the exchange wait for a person, if there is one.
func (x *exchange) hold(why string) {
	if !x.d.attended {
		return
	}
	x.d.stops++
	x.held, x.stop, x.why = true, x.d.stops, why
	x.signal()
}

// pause holds the exchange, and steps through the rest of its conversation.
func (x *exchange) pause(why string) {
	if x.d.attended {
		x.pausing = x.d.run
		x.hold(why)
	}
}

func (x *exchange) release() {
	x.held, x.why = false, ""
	x.signal()
}

func (x *exchange) warn(format string, args ...any) {
	x.d.emit(Event{Kind: Warning, Round: x.round.N, Text: fmt.Sprintf(format, args...)})
}

// signal wakes whoever waits on the exchange, and the view.
func (x *exchange) signal() {
	if x.wake != nil {
		close(x.wake)
		x.wake = nil
	}
	x.d.Touch()
}

// await gives up the lock until ready holds or ctx ends.
func (x *exchange) await(ctx context.Context, ready func() bool) error {
	for !ready() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if x.wake == nil {
			x.wake = make(chan struct{})
		}
		wake := x.wake
		x.d.unlocked(func() {
			select {
			case <-wake:
			case <-ctx.Done():
			}
		})
	}
	return nil
}
