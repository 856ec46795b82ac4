package session

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"toolstep/transcripts"
	"toolstep/transcripts/coding"
	"toolstep/transcripts/wire"
)

// lastBytes is how long a stream may stay open after its closing event.
const lastBytes = 250 * time.Millisecond

// A trickle feeds a decoder one byte at a time, so that what it has been given
// is no more than what it has decoded.
type trickle struct {
	from  *bufio.Reader
	given []byte
}

func (t *trickle) Read(p []byte) (int, error) {
	n, err := t.from.Read(p[:min(len(p), 1)])
	t.given = append(t.given, p[:n]...)
	return n, err
}

// readStream reads a stream to its end, passing on what need not be held.
func (x *exchange) readStream(a answer) (err error) {
	defer a.resp.Body.Close()
	encoding := a.resp.Header.Get("Content-Encoding")
	x.openStream(a.resp.Header, encoding)
	body, compressed := a.resp.Body, &trickle{}
	if encoding != "" {
		compressed.from = bufio.NewReader(io.LimitReader(body, wire.MaxBody))
		x.d.unlocked(func() { body, err = coding.Decode(encoding, compressed) })
		if err != nil {
			return err
		}
		defer body.Close()
	}

	x.assembler = wire.NewAssembler(x.round.API)
	buffer := make([]byte, 32<<10)
	for closing := false; err == nil; {
		var n int
		x.d.unlocked(func() { n, err = body.Read(buffer) })
		if len(x.arrived.plain)+n > wire.MaxBody {
			n, err = 0, errTooLarge
		}
		x.take(buffer[:n])
		if n < len(buffer) && !x.assembler.Done() { // a full buffer may leave the closing event in the decoder
			x.arrived.wire = compressed.given
		}
		x.pass()
		if x.turn != nil {
			x.patience.Reset(silence)
		}
		if x.assembler.Done() && !closing {
			closing = true
			defer time.AfterFunc(lastBytes, func() { a.abort(nil) }).Stop()
		}
	}
	x.arrived.wire = compressed.given
	if encoding == "" {
		x.arrived.wire = x.arrived.plain
	}
	return x.closeStream(err)
}

// openStream releases the head of a stream to an app, unless a fault may take its place.
// A compressed stream stays so where nothing is set to hold it.
func (x *exchange) openStream(header http.Header, encoding string) {
	if x.turn != nil || x.d.plan.mayChangeStatus() {
		return
	}
	out := x.out
	out.status, out.header, out.held = http.StatusOK, plainHeader(header), x.steps()
	out.encoded = encoding != "" && !out.held && !x.d.watchesCalls()
	if out.encoded {
		out.header.Set("Content-Encoding", encoding)
	}
	x.signal()
}

func (x *exchange) take(chunk []byte) {
	if len(chunk) > 0 {
		_, _ = x.assembler.Write(chunk) // it reads anything
		x.arrived.plain = append(x.arrived.plain, chunk...)
		x.round.Chunks = append(x.round.Chunks, transcripts.Chunk{At: time.Since(x.round.Started), Size: len(chunk)})
	}
}

// closeStream makes a reply of the stream that err ended.
func (x *exchange) closeStream(err error) error {
	complete := x.assembler.Done()
	x.arrive(x.assembler.Close())
	x.assembler = nil
	if complete || err == io.EOF { //nolint:errorlint // a wrapped EOF is a connection that broke
		return nil
	}
	return fmt.Errorf("the stream broke off: %w", err)
}

// pass releases the events that nobody may want to change. The closing event
// always waits until the round has been written.
func (x *exchange) pass() {
	defer x.signal()
	out := x.out
	if out.status == 0 || x.assembler == nil {
		return
	}
	ready, first := x.arrived.plain[:x.assembler.Settled()], x.assembler.FirstCall()
	out.held = x.steps() || first >= 0 && x.d.watchesCalls()
	switch {
	case x.steps(), out.held && out.encoded:
		return
	case out.held:
		ready = ready[:min(len(ready), first)]
	case out.encoded:
		ready = x.arrived.wire
	}
	if len(ready) > len(out.body) {
		out.body = ready
	}
}

// watchesCalls reports whether a breakpoint or a planned edit could apply to a call.
func (d *Debugger) watchesCalls() bool {
	return d.attended && slices.ContainsFunc(d.breakpoints, (*Breakpoint).watchesCalls) || d.plan.editsCalls()
}
