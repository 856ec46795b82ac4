package wire

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxMessages = 200_000
	maxMembers  = 1000 // top-level keys
	// lookAhead is how many pieces of an earlier request may have been dropped in
	// one place for the rest still to be shared.
	lookAhead = 64
	// itemCost is what Cost counts for a piece or a declaration, beside its text.
	itemCost = 64
)

// ReadRequest reads a request's body, which it does not keep. It never returns
// nil: see Request.Err.
//
// What the body has in common with a request in like is only compared, and then
// shared. One with the very same bytes is returned itself. A nil in like is ignored.
func ReadRequest(api API, body []byte, like ...*Request) *Request {
	// Whatever outlives this call is cloned from text first.
	text := unsafe.String(unsafe.SliceData(body), len(body))
	b := builder{api: api}
	for _, r := range like {
		switch {
		case r == nil || r.API != api:
		case r.is(text):
			return r
		case r.Err == nil:
			b.cursors = append(b.cursors, cursor{request: r})
		}
	}
	if len(text) <= MaxBody && b.read(text) {
		if r := b.finish(); r != nil {
			return r
		}
	}
	whole := &piece{text: strings.Clone(text), to: atEnd}
	return &Request{API: api, Err: whyNoRequest(text), rope: newRope(nil, whole, nil), cost: len(text)}
}

// whyNoRequest explains a body that could not be cut into pieces.
func whyNoRequest(text string) error {
	start := skipSpace(text, 0)
	_, depth := skipValue(text, start)
	switch {
	case len(text) > MaxBody:
		return fmt.Errorf("the body is larger than %d MiB", MaxBody>>20)
	case depth > MaxDepth:
		return fmt.Errorf("the body nests more than %d levels deep", MaxDepth)
	case start == len(text):
		return errors.New("the body is empty")
	}
	dec := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var syntax *jsontext.SyntacticError
	switch _, err := dec.ReadValue(); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the body is not JSON: it is cut off after %d bytes", len(text))
	case errors.As(err, &syntax):
		return fmt.Errorf("the body is not JSON: %w, at byte %d", syntax.Err, syntax.ByteOffset)
	case skipSpace(text, int(dec.InputOffset())) < len(text):
		return fmt.Errorf("the body is not JSON: more follows the value that ends at byte %d", dec.InputOffset())
	case text[start] != '{':
		return errors.New("the body is not a JSON object")
	}
	return fmt.Errorf("the body has more than %d messages or %d top-level keys", maxMessages, maxMembers)
}

// A builder puts a request together from new text and pieces of other requests.
type builder struct {
	api     API
	stage   stage
	rope    *rope
	cost    int
	cursors []cursor // in the requests that the text may still be following

	// The run of basis's pieces [from, to) comes after rope.
	basis    *Request
	from, to int
}

// A cursor points to the piece of a request that is expected next.
type cursor struct {
	request *Request
	next    int
}

// read adds the pieces of text, and reports whether it is made of whole, valid ones.
func (b *builder) read(text string) bool {
	for text != "" {
		p := b.follow(text)
		if p == nil {
			p = b.readPiece(text)
		}
		if p == nil || b.overLimit() {
			return false
		}
		text = text[len(p.text):]
	}
	return true
}

func (b *builder) overLimit() bool {
	n := b.rope.totals()
	return n.messages > maxMessages || n.count-n.messages > maxMembers
}

// follow adds the piece that text starts with if a cursor points to it.
func (b *builder) follow(text string) *piece {
	for i, c := range b.cursors {
		if p := c.request.rope.at(c.next); p != nil && p.begins(text, b.stage) {
			b.share(i, p)
			return p
		}
	}
	return nil
}

// readPiece adds the piece that text starts with, when no cursor points to it.
func (b *builder) readPiece(text string) *piece {
	cut, ok := cutPiece(b.api, text, b.stage)
	if !ok {
		return nil
	}
	for i := range b.cursors {
		if p := b.cursors[i].seek(&cut); p != nil {
			b.share(i, p)
			return p
		}
	}
	p := cut.read(b.api)
	if p == nil {
		return nil
	}
	b.endRun()
	b.rope, b.stage = b.rope.join(newRope(nil, p, nil)), p.to
	b.cost += len(p.text) + itemCost
	return p
}

// seek moves c to a piece like want, if one lies a little ahead.
func (c *cursor) seek(want *piece) (found *piece) {
	from := c.next
	if want.to >= afterHistory && !want.isMessage() {
		from = max(from, c.request.first+c.request.Len())
	}
	c.request.rope.walk(0, from, nil, func(i int, p *piece) bool {
		if p.from == want.from && p.text == want.text {
			found, c.next = p, i
		}
		return found == nil && i < from+lookAhead && p.from <= max(want.from, inList, want.to)
	})
	return found
}

// share adds p, which cursor i points to, and moves the cursors past it. Only the
// messages tell conversations apart, so only they rule a request out.
func (b *builder) share(i int, p *piece) {
	c := b.cursors[i]
	b.keep(c.request, c.next, c.next+1)
	b.stage = p.to
	if len(b.cursors) == 1 {
		b.cursors[0].next++
		return
	}
	telling := p.message != nil && p.message.Role != FromSystem
	kept := b.cursors[:0]
	for _, c := range b.cursors {
		if c.seek(p) != nil {
			c.next++
		} else if telling {
			continue
		}
		kept = append(kept, c)
	}
	b.cursors = kept
}

// keep adds the pieces [from, to) of r.
func (b *builder) keep(r *Request, from, to int) {
	if r != b.basis || from != b.to {
		b.endRun()
		b.basis, b.from = r, from
	}
	b.to = to
}

func (b *builder) endRun() {
	if b.from < b.to {
		b.rope = b.rope.join(b.basis.rope.slice(b.from, b.to))
	}
	b.from = b.to
}

// finish returns the request, or nil when the pieces do not make one.
func (b *builder) finish() *Request {
	b.endRun()
	if b.stage != atEnd || b.overLimit() || b.rope.size > MaxBody {
		return nil
	}
	r := &Request{API: b.api, rope: b.rope, basis: b.basis, cost: b.cost}
	r.readView()
	return r
}
