package process

import (
	"io"
	"os"
	"sync"
	"time"
)

// Once a tree has ended, only a process that escaped it can keep a pipe open.
// It is given this much time, and more bytes than a pipe can have left in it.
const (
	drainTime = time.Second
	drainSize = 4 << 20
)

// An output is the reading end of a command's pipe. Only the time spent waiting
// on the pipe counts against drainTime, so a slow destination loses nothing.
type output struct {
	pipe *os.File

	mu      sync.Mutex
	reading bool
	ended   bool
	since   time.Time     // when giveUp was set
	waited  time.Duration // since the tree ended
	drained int           // likewise
	giveUp  *time.Timer
}

func (o *output) Read(p []byte) (int, error) {
	o.mu.Lock()
	o.reading = true
	o.arm()
	o.mu.Unlock()

	n, err := o.pipe.Read(p)

	o.mu.Lock()
	defer o.mu.Unlock()
	o.reading = false
	if o.giveUp != nil {
		o.giveUp.Stop()
		o.waited += time.Since(o.since)
		o.drained += n
		if o.drained > drainSize {
			return n, io.EOF
		}
	}
	return n, err
}

// end says that the tree has ended.
func (o *output) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended = true
	o.arm()
}

// arm limits the read under way, if the tree has ended.
func (o *output) arm() {
	if o.ended && o.reading {
		o.since = time.Now()
		o.giveUp = time.AfterFunc(drainTime-o.waited, func() { o.pipe.Close() })
	}
}
