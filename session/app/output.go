package app

import (
	"io"

	"toolstep/tools/process"
)

// tailSize is how many bytes of output are kept.
const tailSize = 64 << 10

// A stream takes one of the app's outputs to its tails and its copy.
type stream struct {
	app   *App
	copy  io.Writer
	tails []*process.Tail
}

func (s *stream) Write(p []byte) (int, error) {
	s.app.change(func() {
		for _, t := range s.tails {
			_, _ = t.Write(p) // A Tail takes anything.
		}
	})
	if s.copy == nil {
		return len(p), nil
	}
	s.app.copying.Lock()
	defer s.app.copying.Unlock()
	return s.copy.Write(p)
}
