package app

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/term"
)

// TestMain makes the test binary serve as the app.
func TestMain(m *testing.M) {
	switch os.Getenv("PLAY") {
	case "":
		os.Exit(m.Run())
	case "fail":
		fmt.Println("unbuffered:", os.Getenv("PYTHONUNBUFFERED"))
		fmt.Fprintln(os.Stderr, "broken")
		os.Exit(3)
	case "flood":
		fmt.Print(strings.Repeat("北京", 100_000), "end")
	case "ask":
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		fmt.Print("heard ", line)
	case "linger":
		_, _ = term.MakeRaw(os.Stdin.Fd())
		fmt.Println("ready")
		time.Sleep(time.Minute)
	}
}

// playing returns an app, and a function that waits until it has printed a text.
func playing(t *testing.T, part string) (a *App, await func(string)) {
	changed := make(chan struct{}, 1)
	a = &App{Args: os.Args[:1], Env: []string{"PLAY=" + part, "GORACE=atexit_sleep_ms=0"}, Changed: func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}}
	t.Cleanup(a.Stop)
	return a, func(text string) {
		t.Helper()
		for !strings.Contains(a.State().Output, text) {
			select {
			case <-changed:
			case <-time.After(20 * time.Second):
				t.Fatalf("no %q in %+v", text, a.State())
			}
		}
	}
}

func start(ctx context.Context, t *testing.T, a *App) {
	t.Helper()
	if err := a.Start(ctx); err != nil {
		t.Fatal(err)
	}
}

func TestOutputAndExitCode(t *testing.T) {
	t.Setenv("PYTHONUNBUFFERED", "")
	os.Unsetenv("PYTHONUNBUFFERED")
	a, _ := playing(t, "fail")
	var stdout, stderr strings.Builder
	a.Stdout, a.Stderr = &stdout, &stderr
	start(t.Context(), t, a)
	if code := a.Wait(); code != 3 {
		t.Errorf("Wait() = %d, want 3", code)
	}
	if stdout.String() != "unbuffered: 1\n" || stderr.String() != "broken\n" {
		t.Errorf("copies are %q and %q", &stdout, &stderr)
	}
	s := a.State()
	if s.Running || s.Code != 3 || s.Runs != 1 || s.ErrOutput != "broken" || len(s.Output) != stdout.Len()+stderr.Len()-len("\n") {
		t.Errorf("State() = %+v", s)
	}
}

func TestOnlyTheEndOfAFloodIsKept(t *testing.T) {
	a, _ := playing(t, "flood")
	start(t.Context(), t, a)
	a.Wait()
	out := a.State().Output
	if len(out) > tailSize+10 || len(out) < tailSize-10 || !strings.HasSuffix(out, "京end") || !utf8.ValidString(out) {
		t.Errorf("kept %d bytes, from %q", len(out), out[:9])
	}
}

func TestStartingAgainReplacesTheRun(t *testing.T) {
	a, await := playing(t, "linger")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for range 2 {
		start(ctx, t, a)
		await("ready")
	}
	if got, want := a.State(), (State{Running: true, Runs: 2, Output: "ready"}); got != want {
		t.Errorf("State() = %+v, want %+v", got, want)
	}
	cancel()
	a.Wait()
	if a.State().Running {
		t.Error("the app outlived its context")
	}
}

func TestCommandThatCannotStart(t *testing.T) {
	for want, args := range map[string][]string{"no command": nil, "no-such-program": {"no-such-program"}} {
		a := &App{Args: args}
		if err := a.Start(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Start(%q) = %v", args, err)
		}
		a.Stop()
		if a.State() != (State{}) {
			t.Errorf("State() = %+v", a.State())
		}
	}
}
