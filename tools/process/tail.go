package process

import (
	"cmp"
	"strings"
	"sync"
)

// tailSize is how many bytes a Tail keeps by default.
const tailSize = 4096

// A Tail is a writer that keeps the end of what it is given: a process's last
// words. The zero value is ready, and safe for concurrent use.
type Tail struct {
	Size int // in bytes; zero means tailSize

	mu   sync.Mutex
	data []byte
	cut  bool
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if extra := len(t.data) - cmp.Or(t.Size, tailSize); extra > 0 {
		t.data, t.cut = append(t.data[:0], t.data[extra:]...), true
	}
	return len(p), nil
}

// String returns the text without the space around it.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.data), "\uFFFD"))
	if t.cut {
		return "…" + text
	}
	return text
}
