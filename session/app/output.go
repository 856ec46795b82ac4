package app

import (
	"io"
	"unicode/utf8"
)

// tailSize is how many bytes of output are kept.
const tailSize = 64 << 10

// A stream takes one of the app's outputs to its tails and its copy.
type stream struct {
	app   *App
	copy  io.Writer
	tails []*tail
}

func (s *stream) Write(p []byte) (int, error) {
	s.app.change(func() {
		for _, t := range s.tails {
			t.add(p)
		}
	})
	if s.copy == nil {
		return len(p), nil
	}
	s.app.copying.Lock()
	defer s.app.copying.Unlock()
	return s.copy.Write(p)
}

// A tail keeps the last tailSize bytes of a text.
type tail struct {
	data []byte
	text string // data as last asked for, since a screen asks at every frame
}

func (t *tail) add(p []byte) {
	t.data, t.text = append(t.data, p...), ""
	if cut := len(t.data) - tailSize; cut > 0 {
		for limit := cut + utf8.UTFMax; cut < limit && !utf8.RuneStart(t.data[cut]); {
			cut++
		}
		t.data = t.data[cut:]
	}
}

func (t *tail) String() string {
	if t.text == "" {
		t.text = string(t.data)
	}
	return t.text
}
