package session

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"toolstep/transcripts"
	"toolstep/transcripts/coding"
	"toolstep/transcripts/wire"
)

const (
	// silence is how long the built-in loop waits for a byte, as the official SDKs do.
	// An app has a timeout of its own.
	silence = 10 * time.Minute
	// lastBytes is how long a stream may stay open after its closing event.
	lastBytes = 250 * time.Millisecond
)

var (
	errSilent     = fmt.Errorf("the endpoint sent nothing for %v", silence)
	errStreamOver = errors.New("the stream is over")
)

// An answer is the head of the upstream's response.
type answer struct {
	resp  *http.Response
	err   error
	ctx   context.Context
	abort context.CancelCauseFunc
}

// send starts the request upstream. untouched says that body is as it was received.
func (x *exchange) send(body []byte, untouched bool) <-chan answer {
	ctx, abort := context.WithCancelCause(x.ctx)
	req := x.req.WithContext(ctx)
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.Body, _ = req.GetBody()
	req.ContentLength, req.TransferEncoding = int64(len(body)), nil
	if !untouched {
		req.Header = streamHeader(req.Header)
	}
	upstream := x.d.upstream
	if x.turn != nil {
		upstream = x.turn.Upstream
	}
	x.round.Started = time.Now()
	result := make(chan answer, 1)
	x.d.Go(func(context.Context) {
		defer close(result)
		resp, err := upstream.RoundTrip(req) //nolint:bodyclose // fetch closes it
		result <- answer{resp, err, ctx, abort}
	})
	return result
}

// fetch gets the reply, sending the request unless that has been done.
func (x *exchange) fetch(sent <-chan answer) {
	x.enter(Waiting)
	if x.turn != nil && x.turn.Delay > 0 {
		ctx, cancel := context.WithTimeout(x.ctx, x.turn.Delay)
		_ = x.await(ctx, func() bool { return false })
		cancel()
	}
	switch {
	case sent != nil:
	case x.round.OriginalRequest == nil:
		sent = x.send(x.body.wire, true)
	default:
		sent = x.send(x.round.Request.Bytes(), false)
		_ = x.d.save(x.round)
	}
	patience := time.AfterFunc(silence, func() { x.cancel(errSilent) })
	defer patience.Stop()
	if x.turn == nil {
		patience.Stop()
	}

	a, answered := answer{}, false
	x.d.unlocked(func() { a, answered = <-sent })
	if !answered {
		x.broken = ErrClosed
		return
	}
	defer a.abort(nil)
	if err := cmp.Or(a.err, x.read(a, patience)); err != nil {
		x.broken = cmp.Or(context.Cause(x.ctx), err)
	}
	x.round.Elapsed = time.Since(x.round.Started)
}

func (x *exchange) read(a answer, patience *time.Timer) (err error) {
	resp := a.resp
	if resp == nil {
		return nil
	}
	x.round.ReplyHeader = resp.Header
	if resp.StatusCode == http.StatusOK && x.streams(resp.Header.Get("Content-Type")) {
		return x.readStream(a, patience)
	}
	var reply *wire.Reply
	var body payload
	x.d.unlocked(func() {
		if body, err = readBody(resp.Body, resp.ContentLength, resp.Header); err == nil {
			reply = wire.ReadReply(x.round.API, resp.StatusCode, string(body.plain))
		}
	})
	if err != nil {
		return fmt.Errorf("reading the reply: %w", err)
	}
	x.encoded = body.wire
	x.arrive(reply)
	return nil
}

func (x *exchange) streams(contentType string) bool {
	return strings.HasPrefix(contentType, "text/event-stream") ||
		x.round.Request.Stream && (contentType == "" || strings.HasPrefix(contentType, "text/plain"))
}

// readStream reads a stream to its end, passing on what need not be held.
func (x *exchange) readStream(a answer, patience *time.Timer) error {
	defer a.resp.Body.Close()
	if x.turn == nil && !x.d.plan.mayBreakConnection() {
		x.out.status, x.out.header = http.StatusOK, streamHeader(a.resp.Header)
		x.out.held = x.steps()
		x.signal()
	}
	var body io.ReadCloser
	var err error
	x.d.unlocked(func() { body, err = coding.Decode(a.resp.Header.Get("Content-Encoding"), a.resp.Body) })
	if err != nil {
		return err
	}
	defer body.Close()

	x.assembler = wire.NewAssembler(x.round.API)
	var unreleased []byte
	buffer := make([]byte, 32<<10)
	for size, closing := 0, false; err == nil; {
		var n int
		x.d.unlocked(func() { n, err = body.Read(buffer) })
		if size += n; size > wire.MaxBody {
			err = errTooLarge
		} else if n > 0 {
			_, _ = x.assembler.Write(buffer[:n]) // it reads anything
			x.round.Chunks = append(x.round.Chunks, transcripts.Chunk{At: time.Since(x.round.Started), Size: n})
			unreleased = x.pass(append(unreleased, buffer[:n]...))
		}
		if x.turn != nil {
			patience.Reset(silence)
		}
		if x.assembler.Done() && !closing {
			closing = true
			defer time.AfterFunc(lastBytes, func() { a.abort(errStreamOver) }).Stop()
		}
	}
	complete := x.assembler.Done()
	x.arrive(x.assembler.Close())
	x.assembler = nil
	if complete || errors.Is(err, io.EOF) {
		return nil
	}
	return fmt.Errorf("the stream broke off: %w", err)
}

// pass releases the events that nobody may want to change, and returns the
// rest. The closing event always waits until the round has been written.
func (x *exchange) pass(unreleased []byte) []byte {
	defer x.signal()
	out := x.out
	if out.status == 0 {
		return nil
	}
	limit := x.assembler.Settled()
	if first := x.assembler.FirstCall(); x.steps() {
		limit, out.held = 0, true
	} else if first >= 0 && x.d.watchesCalls() {
		limit, out.held = min(limit, first), true
	}
	n := max(0, limit-len(out.body))
	out.body = append(out.body, unreleased[:n]...)
	return unreleased[n:]
}

// watchesCalls reports whether a breakpoint or a planned edit could apply to a call.
func (d *Debugger) watchesCalls() bool {
	for _, b := range d.breakpoints {
		if d.attended && b.watchesCalls() {
			return true
		}
	}
	return d.plan.editsCalls()
}

// arrive makes reply the round's, as it was received.
func (x *exchange) arrive(reply *wire.Reply) {
	x.received, x.round.Reply = reply, reply
	x.round.Stale = x.round.Source == transcripts.Recorded && (x.altered || x.round.OriginalRequest != nil)
	x.calls = make([]*call, len(reply.Calls))
	for i := range x.calls {
		x.calls[i] = &call{origin: i}
	}
}
