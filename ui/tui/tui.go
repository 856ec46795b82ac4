// Package tui is the screen. It is only a view of a session.Debugger: whatever
// a key does, a test can do without a terminal.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/term"

	"toolstep/session"
	"toolstep/session/app"
	"toolstep/session/loop"
	"toolstep/session/sample"
	"toolstep/transcripts/wire"
)

// The smallest terminal that the screen fits in.
const (
	minWidth  = 60
	minHeight = 16
)

// Scripted is the Label of a demo.
const Scripted = "scripted model"

// Config says what the screen shows.
type Config struct {
	Debugger *session.Debugger
	Bench    Bench
	Label    string // what answers, where that is not a live model
	Browsing bool   // the rounds come from a file, and none is under way
	// Finished is closed when the session's own client has no more to ask.
	Finished <-chan struct{}

	// Prompt, if set, gets the first message, which the screen asks for.
	Prompt func(text string) error

	App   *app.App // the program being debugged
	Rerun func() error
	// Paste holds the lines that point a program in another terminal at the proxy.
	Paste []string
}

// A Bench is where forks and samples go: an endpoint and tools that the user has named.
type Bench interface {
	// Target returns what has been named, and whether anything has.
	Target() (Target, bool)
	// Name sets the target, for requests of one API. It may take a while.
	Name(Target, wire.API) error
	// Fork starts a branch in the background. Where the session has an endpoint
	// of its own, it goes to the named target only when elsewhere is set.
	Fork(fork *loop.Fork, elsewhere bool) error
	// Sampler returns the way to send request, and the request as it will go out.
	Sampler(*wire.Request) (sample.Sender, *wire.Request, error)
}

// A Target is an endpoint and tools, in the user's words. With no endpoint, a person writes the replies.
type Target struct {
	BaseURL, Model, KeyEnv, Agent string
}

// ErrNoTerminal is returned where there is no screen to draw on.
var ErrNoTerminal = errors.New("there is no terminal")

// Usable reports why the screen cannot be shown, or nil.
func Usable() error {
	if !term.IsTerminal(os.Stdout.Fd()) {
		return ErrNoTerminal
	}
	if width, height, err := term.GetSize(os.Stdout.Fd()); err == nil && width > 0 && (width < minWidth || height < minHeight) {
		return errors.New(tooSmall(width, height))
	}
	return nil
}

func tooSmall(width, height int) string {
	return fmt.Sprintf("the terminal is %d×%d; make it at least %d×%d", width, height, minWidth, minHeight)
}

// Run shows the screen until the user quits or ctx ends.
func Run(ctx context.Context, config Config) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, config)
	m.screen.File = os.Stdout
	return errors.Join(run(ctx, m, tea.WithOutput(m.screen)), m.crash)
}

func run(ctx context.Context, m tea.Model, options ...tea.ProgramOption) error {
	// The renderer draws only on its ticks, so more of them make a key's frame come sooner.
	program := tea.NewProgram(m, append(options, tea.WithoutSignalHandler(), tea.WithFPS(120))...)
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	return err
}
