//go:build unix

package tools

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestCommand(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "here"), []byte("found"), 0o600); err != nil {
		t.Fatal(err)
	}
	const arguments = `{"q":"$(echo no) 'x'"}`
	for line, want := range map[string]string{
		`cat`:                         arguments,
		`cat here`:                    "found",
		`echo "$ONLY$HOME"`:           "this",
		`printf 'a\n\n'`:              "a\n",
		`printf 'a\r\n'`:              "a",
		`echo noise >&2`:              "",
		`sleep 30 & echo left behind`: "left behind",
	} {
		got, err := Command{Line: line, Dir: dir, Env: []string{"ONLY=this", "PATH=" + os.Getenv("PATH")}}.Run(t.Context(), arguments)
		if got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestCommandNeedNotReadItsInput(t *testing.T) {
	if got, err := (Command{Line: "echo ok"}).Run(t.Context(), strings.Repeat("x", 1<<20)); got != "ok" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCommandFailsInItsOwnWords(t *testing.T) {
	_, err := Command{Line: "echo partial; echo no such city >&2; exit 3"}.Run(t.Context(), "{}")
	if want := "the tool failed (exit status 3): partial\nno such city"; err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestCommandIsStopped(t *testing.T) {
	_, err := Command{Line: "sleep 30", Timeout: 20 * time.Millisecond}.Run(t.Context(), "{}")
	if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "timed out after 20ms") {
		t.Errorf("timeout: got %v", err)
	}
	if _, err := (Command{Line: "yes; sleep 30"}).Run(t.Context(), "{}"); !errors.Is(err, ErrTooLarge) {
		t.Errorf("flood: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Command{Line: "sleep 30"}).Run(ctx, "{}"); !errors.Is(err, context.Canceled) {
		t.Errorf("cancel: got %v", err)
	}
}
