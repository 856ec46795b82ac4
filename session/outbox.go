package session

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"toolstep/transcripts/wire"
)

// An outbox holds what has been released to an exchange's client. A client that
// asks again reads it from the start.
type outbox struct {
	status  int // 0 until the head is released
	header  http.Header
	body    []byte // of a stream, whole events only
	encoded bool   // it is a compressed stream, which can take no comment and no edit
	held    bool   // the stream has more, which is being kept back
	done    bool
	err     error // how it ended, if not well
}

// whole is the outbox for a reply that toolstep made or changed.
func whole(reply *wire.Reply, header http.Header) *outbox {
	header = plainHeader(header)
	header.Set("Content-Type", reply.ContentType())
	return &outbox{status: cmp.Or(reply.Status, http.StatusOK), header: header, body: []byte(reply.Body), done: true}
}

// refusal is toolstep's own error reply, which a client should not retry.
func refusal(api wire.API, status int, reason error) *outbox {
	return whole(wire.NewError(api, status, "toolstep: "+reason.Error()), http.Header{"X-Should-Retry": {"false"}})
}

// plainHeader copies a header for a body that is passed on decoded, and perhaps changed.
func plainHeader(header http.Header) http.Header {
	plain := http.Header{}
	maps.Copy(plain, header)
	plain.Del("Content-Length")
	plain.Del("Content-Encoding")
	return plain
}

func (o *outbox) fail(err error) { o.done, o.err = true, err }

// takes reports whether a client could still be given reply, after what it has had.
func (o *outbox) takes(reply *wire.Reply) bool {
	return o.status == 0 || !o.encoded && reply.Status == o.status && reply.Stream && strings.HasPrefix(reply.Body, string(o.body))
}

func (o *outbox) head(req *http.Request) *http.Response {
	header := o.header.Clone()
	if header == nil {
		header = http.Header{}
	}
	return &http.Response{
		Status: fmt.Sprintf("%d %s", o.status, http.StatusText(o.status)), StatusCode: o.status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header, ContentLength: -1, Request: req,
	}
}

// response is the answer from an outbox that is done.
func (o *outbox) response(req *http.Request) *http.Response {
	resp := o.head(req)
	resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(o.body)), int64(len(o.body))
	resp.Header.Set("Content-Length", strconv.Itoa(len(o.body)))
	return resp
}

// respond waits until the exchange has something for its client.
func (x *exchange) respond(req *http.Request, out *outbox) (*http.Response, error) {
	if err := x.await(req.Context(), func() bool { return out.status != 0 || out.done }); err != nil {
		x.clientLeft()
		return nil, err
	}
	switch {
	case out.status == 0:
		return nil, out.err
	case out.done && out.err == nil:
		return out.response(req), nil
	default:
		resp := out.head(req)
		resp.Body = &stream{x: x, out: out, ctx: req.Context()}
		return resp, nil
	}
}

// A stream is the body of a reply that is still being released.
type stream struct {
	x        *exchange
	out      *outbox
	ctx      context.Context
	offset   int
	comment  []byte // the unread part of a comment
	comments int
	closed   bool
}

const keepAlive = ": held by toolstep\n\n"

// quiet is how long a held stream may stay silent. Comments start often, for
// clients with short timeouts, and thin out, as go-openai accepts only 150 in a row.
func (s *stream) quiet() time.Duration {
	switch {
	case s.comments < 20:
		return 500 * time.Millisecond
	case s.comments < 60:
		return 1500 * time.Millisecond
	case s.comments < 110:
		return 4 * time.Second
	default:
		return 20 * time.Second
	}
}

func (s *stream) Read(p []byte) (int, error) {
	s.x.d.mu.Lock()
	defer s.x.d.mu.Unlock()
	for len(s.comment) == 0 {
		switch {
		case s.offset < len(s.out.body):
			n := copy(p, s.out.body[s.offset:])
			s.offset += n
			return n, nil
		case s.out.done && s.out.err != nil:
			return 0, s.out.err
		case s.out.done:
			return 0, io.EOF
		}
		if err := s.wait(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.comment)
	s.comment = s.comment[n:]
	return n, nil
}

// wait returns when there is more to read, which may be a comment.
func (s *stream) wait() error {
	more := func() bool { return s.offset < len(s.out.body) || s.out.done }
	held := func() bool { return s.out.held && !s.out.encoded }
	if !held() {
		return s.x.await(s.ctx, func() bool { return more() || held() })
	}
	ctx, cancel := context.WithTimeout(s.ctx, s.quiet())
	defer cancel()
	err := s.x.await(ctx, func() bool { return more() || !held() })
	if errors.Is(err, context.DeadlineExceeded) && s.ctx.Err() == nil {
		s.comment = []byte(keepAlive)
		s.comments++
		return nil
	}
	return err
}

func (s *stream) Close() error {
	s.x.d.mu.Lock()
	defer s.x.d.mu.Unlock()
	if !s.closed {
		s.closed = true
		s.x.clientLeft()
	}
	return nil
}
