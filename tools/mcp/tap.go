package mcp

import (
	"io"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"toolstep/tools/schema"
)

// A tap keeps what a server sends while its tools are listed. The SDK decodes
// schemas into maps, which loses the order of properties and rounds numbers.
type tap struct {
	mu      sync.Mutex
	streams []*strings.Builder
	stopped bool
}

type readCloser struct {
	io.Reader
	io.Closer
}

// on returns a reader of r that the tap listens to.
func (t *tap) on(r io.ReadCloser) io.ReadCloser {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stopped {
		return r
	}
	t.streams = append(t.streams, &strings.Builder{})
	return readCloser{io.TeeReader(r, tapWriter{t, len(t.streams) - 1}), r}
}

func (t *tap) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.streams, t.stopped = nil, true
}

type tapWriter struct {
	tap    *tap
	stream int
}

func (w tapWriter) Write(p []byte) (int, error) {
	w.tap.mu.Lock()
	defer w.tap.mu.Unlock()
	if !w.tap.stopped {
		w.tap.streams[w.stream].Write(p)
	}
	return len(p), nil
}

// schemas returns each listed tool's schema as it was written, by name. A
// stream is one message, or lines of them, or events with one in each.
func (t *tap) schemas() map[string]string {
	t.mu.Lock()
	defer t.mu.Unlock()
	written := map[string]string{}
	for _, stream := range t.streams {
		messages := []string{stream.String()}
		if schema.Syntax(messages[0]) != nil {
			messages = strings.Split(messages[0], "\n")
		}
		for _, message := range messages {
			for _, tool := range gjson.Get(strings.TrimPrefix(message, "data:"), "result.tools").Array() {
				if text := tool.Get("inputSchema").Raw; schema.Syntax(text) == nil && text != "null" {
					written[tool.Get("name").Str] = text
				}
			}
		}
	}
	return written
}
