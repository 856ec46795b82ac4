//go:build unix

package cli

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"toolstep/transcripts/wire"
)

func TestSignalEndsTheWholeTree(t *testing.T) {
	t.Parallel()
	for name, args := range map[string]func(url string) []string{
		"app": func(url string) []string { return []string{"attach", "--headless", "--", "linger", url, "wait"} },
		"tool": func(url string) []string {
			return []string{"run", "--headless", agentWith(t, "linger "+url+" wait")}
		},
		"starting MCP server": func(url string) []string {
			return []string{"run", "--headless", "--model", "echo", "--prompt", "hi", "--mcp", "linger " + url + " wait"}
		},
	} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT} {
			t.Run(name+"/"+signal.String(), func(t *testing.T) {
				p := startProvider(t)
				run := start(t, toolstep(t, p, args(p.URL)...))
				eventually(t, "the grandchild starts", func() bool { return p.lingering.Load() == 1 })
				run.signal(signal)
				run.exits(128 + int(signal))
				eventually(t, "the grandchild ends", func() bool { return p.lingering.Load() == 0 })
				if said := run.stderr.String(); strings.Contains(said, "without one request") {
					t.Errorf("an interrupted app is blamed: %s", said)
				}
			})
		}
	}
}

func TestToolsLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	for tool, want := range map[string]string{"echo": "^ran with {}", "fail": "on fire", "flood": "16 MiB"} {
		t.Run(tool, func(t *testing.T) {
			p := startProvider(t)
			run := start(t, toolstep(t, p, "run", "--headless", agentWith(t, "linger "+p.URL+" "+tool)))
			run.exits(0)
			matches(t, run.stdout.String(), want)
			eventually(t, "the tool's child ends", func() bool { return p.lingering.Load() == 0 })
		})
	}
}

// As in `toolstep attach --headless -- app | head -1`.
func TestClosedPipeEndsTheApp(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	r, w, err := os.Pipe()
	must(t, err)
	must(t, r.Close())
	defer w.Close()
	cmd := toolstep(t, p, "attach", "--headless", "--", "linger", p.URL, "flood")
	cmd.Stdout = w
	start(t, cmd).exits(128 + int(syscall.SIGPIPE))
	eventually(t, "the app's child ends", func() bool { return p.lingering.Load() == 0 })

	cmd = toolstep(t, p, "demo", "--headless")
	cmd.Stdout = w
	start(t, cmd).exits(2)
}

func TestListening(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	file := filepath.Join(t.TempDir(), "run.jsonl")
	runApp := func(proxy *process, args ...string) {
		t.Helper()
		cmd := exec.Command("app", args...)
		cmd.Env = []string{"OPENAI_API_KEY=any", "OPENAI_BASE_URL=" + proxy.baseURL()}
		app := start(t, cmd)
		app.exits(0)
		matches(t, app.stdout.String(), "final It is 21 °C")
	}

	attach := start(t, after(`trap "" HUP`, toolstep(t, p, "attach", "--headless", "--listen", "0", "--out", file)))
	matches(t, attach.baseURL(), `^http://127\.0\.0\.1:\d+/v1$`)
	attach.signal(syscall.SIGHUP)
	runApp(attach)
	attach.signal(syscall.SIGINT)
	attach.exits(0)

	for result, code := range map[string]int{`{"temp_c":21}`: 0, "drift": 1} {
		replay := start(t, toolstep(t, p, "replay", file, "--headless", "--listen", "0"))
		runApp(replay, "-result", result)
		replay.signal(syscall.SIGINT)
		replay.exits(code)
	}
	if asked := p.asked.Load(); asked != 2 {
		t.Errorf("the provider was asked %d times, want only the 2 that were recorded", asked)
	}
}

// A shell that the proxy's lines were pasted into names the proxy as its provider.
func TestUpstreamThatIsTheProxy(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	inPastedShell := func(args ...string) *process {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		cmd := toolstep(t, p, append(args, "--headless", "--listen", free.Addr().String())...)
		cmd.Env = append(cmd.Env, "OPENAI_BASE_URL=http://"+free.Addr().String()+"/v1")
		must(t, free.Close())
		return start(t, cmd)
	}
	attach := inPastedShell("attach")
	attach.exits(2)
	matches(t, attach.stderr.String(), "is this proxy itself; unset OPENAI_BASE_URL")

	// A replay has no upstream, so it is not in its own way.
	replay := inPastedShell("replay", filepath.Join("testdata", "cases", "call-fenced.har"))
	if reply, err := ask(t.Context(), replay.baseURL(), wire.Start{Model: "m", Prompt: "hi"}); err != nil || reply.Status == 0 {
		t.Errorf("the replay does not answer: %v", err)
	}
}

func TestInterruptedSampleKeepsItsTally(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	cmd := toolstep(t, p, "sample", "-", "-n", "1000000")
	cmd.Stdin = strings.NewReader(`{"model":"echo","messages":[{"role":"user","content":"hi"}]}`)
	run := start(t, cmd)
	eventually(t, "some replies have come", func() bool { return p.asked.Load() > 10 })
	run.signal(syscall.SIGINT)
	run.exits(0)
	matches(t, run.stdout.String(), `[1-9]\d* of 1,?000,?000 requests(?s:.*) 0 failed`)
}

// agentWith returns an agent file whose model calls a command once, and repeats its result.
func agentWith(t *testing.T, command string) string {
	path := filepath.Join(t.TempDir(), "agent.yaml")
	must(t, os.WriteFile(path, []byte("{model: puppet, prompt: call it, tools: [{name: it, command: '"+command+"'}]}"), 0o600))
	return path
}

// after has a shell run a line, and then become cmd.
func after(line string, cmd *exec.Cmd) *exec.Cmd {
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", line + ` && exec "$@"`, "sh"}, cmd.Args...)
	return cmd
}

func (p *process) signal(signal os.Signal) {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(signal))
}

var pastedURL = regexp.MustCompile(`(?m)^export OPENAI_BASE_URL=(\S+)\n`)

// baseURL waits for a proxy with no command to say where it listens.
func (p *process) baseURL() string {
	p.t.Helper()
	var found []string
	eventually(p.t, "the proxy listens", func() bool {
		found = pastedURL.FindStringSubmatch(p.stderr.String())
		return found != nil
	})
	return found[1]
}
