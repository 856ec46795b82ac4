package session

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"toolstep/transcripts"
	"toolstep/transcripts/wire"
)

// silence is how long the built-in loop waits for a byte, as the official SDKs do.
// An app has a timeout of its own.
const silence = 10 * time.Minute

var errSilent = fmt.Errorf("the endpoint sent nothing for %v", silence)

// An answer is the head of the upstream's response.
type answer struct {
	resp  *http.Response
	err   error
	abort context.CancelCauseFunc
}

type exchangeKey struct{}

// Live wraps the transport that a recorded or scripted Upstream falls back on,
// so that a round which gets that far is recorded as live.
func Live(transport http.RoundTripper) http.RoundTripper { return live{transport} }

type live struct{ transport http.RoundTripper }

func (l live) RoundTrip(req *http.Request) (*http.Response, error) {
	if x, ok := req.Context().Value(exchangeKey{}).(*exchange); ok {
		x.d.mu.Lock()
		x.round.Source = transcripts.Live
		x.d.mu.Unlock()
	}
	return l.transport.RoundTrip(req)
}

// send starts the request upstream. untouched says that body is as it was received.
func (x *exchange) send(body []byte, untouched bool) <-chan answer {
	ctx, abort := context.WithCancelCause(x.ctx)
	req := x.req.WithContext(context.WithValue(ctx, exchangeKey{}, x))
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.Body, _ = req.GetBody()
	req.ContentLength, req.TransferEncoding = int64(len(body)), nil
	if !untouched {
		req.Header = plainHeader(req.Header)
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
		result <- answer{resp, err, abort}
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
	case x.ctx.Err() != nil:
		return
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
		x.broken = cmp.Or(context.Cause(x.ctx), x.d.masked(err))
	}
	x.round.Elapsed = time.Since(x.round.Started)
}

func (x *exchange) read(a answer, patience *time.Timer) (err error) {
	resp := a.resp
	if resp == nil {
		return nil
	}
	x.round.ReplyHeader = resp.Header
	if resp.StatusCode == http.StatusOK && x.streams(strings.ToLower(resp.Header.Get("Content-Type"))) {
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
	x.arrived = body
	x.arrive(reply)
	return nil
}

func (x *exchange) streams(contentType string) bool {
	return strings.HasPrefix(contentType, "text/event-stream") ||
		x.round.Request.Stream && (contentType == "" || strings.HasPrefix(contentType, "text/plain"))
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
