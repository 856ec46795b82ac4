package tui

import (
	"os"
	"sync"
)

// A sight is what one frame lets a person approve.
type sight struct {
	frame       string
	stop        int
	newest      int // of all the stops so far
	first, last int // the calls in view
}

// A screen is the terminal's output. It knows which frame has really been
// written, so that an approval typed before its stop was drawn can be discarded.
type screen struct {
	*os.File

	mu             sync.Mutex
	offered, drawn sight
}

// offer announces the frame that the renderer will write next.
func (s *screen) offer(next sight) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offered = next
	if next.frame == s.drawn.frame { // the renderer has nothing to write
		s.drawn = next
	}
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	s.drawn = s.offered
	s.mu.Unlock()
	return s.File.Write(p)
}

// WriteString keeps the file's own method from bypassing Write.
func (s *screen) WriteString(text string) (int, error) { return s.Write([]byte(text)) }

func (s *screen) seen() sight {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.drawn
}
