// Package process runs commands so that nothing they start outlives them.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
)

// A Cmd is a command and all its descendants. Use its own Start, Wait and Run:
// Output and CombinedOutput would go round them.
type Cmd struct {
	*exec.Cmd

	mu      sync.Mutex
	tree    *tree // nil unless running
	outputs []*output
	copying sync.WaitGroup
}

// Command returns a command whose whole tree is killed when ctx ends.
func Command(ctx context.Context, name string, args ...string) *Cmd {
	c := &Cmd{Cmd: exec.CommandContext(ctx, name, args...)}
	c.Cancel = func() error {
		c.kill()
		return nil
	}
	c.WaitDelay = drainTime
	return c
}

// Start starts the command.
func (c *Cmd) Start() error {
	stdout, stderr := c.Stdout, c.Stderr
	defer func() { c.Stdout, c.Stderr = stdout, stderr }()
	writers, err := c.pipeOutput()
	for _, w := range writers {
		defer w.Close()
	}
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tree, err = startTree(c.Cmd)
	return err
}

// pipeOutput puts files in place of other writers. Left to itself, exec.Cmd
// would wait for every descendant to close them before reporting the exit.
func (c *Cmd) pipeOutput() (writers []*os.File, err error) {
	shared := c.Stdout == c.Stderr
	for _, stream := range []*io.Writer{&c.Stdout, &c.Stderr} {
		destination := *stream
		if _, isFile := destination.(*os.File); isFile || destination == nil {
			continue
		}
		r, w, err := os.Pipe()
		if err != nil {
			return writers, err
		}
		out := &output{pipe: r}
		c.outputs, writers, *stream = append(c.outputs, out), append(writers, w), w
		if shared {
			c.Stderr = w
		}
		c.copying.Go(func() {
			defer r.Close()
			_, _ = io.Copy(destination, out) // a writer that fails knows why
		})
	}
	return writers, nil
}

// Wait waits for the command itself to exit, kills whatever it left running,
// and returns once its output has been written.
func (c *Cmd) Wait() error {
	err := c.Cmd.Wait()
	c.kill()
	for _, out := range c.outputs {
		out.end()
	}
	c.copying.Wait()
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil // it succeeded without reading all its input
	}
	return err
}

// Run starts the command and waits for it.
func (c *Cmd) Run() error {
	if err := c.Start(); err != nil {
		return err
	}
	return c.Wait()
}

func (c *Cmd) kill() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tree != nil {
		c.tree.kill()
		c.tree = nil
	}
}
