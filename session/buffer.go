package session

import (
	"bytes"
	"io"
	"net/http"
	"sync"
)

// largeBody is the size from which a request's body is read into memory that is used again.
// A long conversation would otherwise keep the garbage collector busy.
const largeBody = 64 << 10

var spareBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// A loan is the memory of one request's body. A transport may still be reading
// that after its exchange has ended, and must not see the next request's bytes.
type loan struct {
	mu     sync.Mutex
	buffer *bytes.Buffer // nil once it has been returned
}

// borrow returns memory for a body of the stated size, or nil for a small one.
func borrow(size int64) *loan {
	if size < largeBody {
		return nil
	}
	return &loan{buffer: spareBuffers.Get().(*bytes.Buffer)}
}

func (l *loan) memory() *bytes.Buffer {
	if l == nil {
		return new(bytes.Buffer)
	}
	return l.buffer
}

func (l *loan) giveBack() {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.buffer.Reset()
	spareBuffers.Put(l.buffer)
	l.buffer = nil
}

// reader returns a reader of body that fails once l has been given back.
func (l *loan) reader(body []byte) io.Reader {
	if l == nil {
		return bytes.NewReader(body)
	}
	return lentReader{l, bytes.NewReader(body)}
}

type lentReader struct {
	loan *loan
	body *bytes.Reader
}

func (r lentReader) Read(p []byte) (int, error) {
	r.loan.mu.Lock()
	defer r.loan.mu.Unlock()
	if r.loan.buffer == nil && r.body.Len() > 0 {
		return 0, http.ErrBodyReadAfterClose
	}
	return r.body.Read(p)
}
