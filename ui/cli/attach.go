package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"toolstep/session"
	"toolstep/session/app"
	"toolstep/session/proxy"
	"toolstep/ui/tui"
)

// proxyFlags are the flags of the commands that an app connects to.
type proxyFlags struct {
	listen    string
	upstreams proxy.Upstreams
}

func (f *proxyFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.listen, "listen", "", "listen on `ADDR` (default: a free port, or "+proxy.DefaultAddr+" with no command)")
	flags.StringVar(&f.upstreams.OpenAI, "upstream", "", "the OpenAI-compatible `URL` (default: $OPENAI_BASE_URL, else OpenAI)")
	flags.StringVar(&f.upstreams.Anthropic, "anthropic-upstream", "", "Anthropic's `URL` (default: $ANTHROPIC_BASE_URL, else Anthropic)")
}

// splitCommand separates a command's own arguments from the app's, which follow --.
func splitCommand(cmd *cobra.Command, args []string) (own, command []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

func attachCommand() *cobra.Command {
	var live liveFlags
	var flags proxyFlags
	cmd := &cobra.Command{
		Use:   "attach [-- COMMAND...]",
		Short: "Debug an unmodified app, as a proxy",
		Long: `Run COMMAND with its OpenAI and Anthropic base URLs pointing at toolstep, and exit with
its code. With no command, wait for an app that you start in another terminal.`,
		Example: `  toolstep attach -- python agent.py
  toolstep attach --break 'get_weather if .city == "Oslo"' -- node agent.mjs
  toolstep attach --headless --fault truncated -- python agent.py`,
		RunE: func(cmd *cobra.Command, args []string) error {
			own, command := splitCommand(cmd, args)
			if len(own) > 0 {
				return fmt.Errorf("the command goes after --, as in: toolstep attach -- %s", strings.Join(args, " "))
			}
			options, err := live.options(cmd, commandTitle(command))
			if err != nil {
				return err
			}
			options.Upstream = proxy.Transport()
			a := attachment{cmd: cmd, flags: flags, command: command}
			code, err := a.run(options, live.record)
			if err == nil && code != 0 {
				return exitCode(code)
			}
			return err
		},
	}
	flags.declare(cmd)
	live.declare(cmd)
	return cmd
}

// commandTitle names a run after its program and script. Other arguments may hold a credential.
func commandTitle(command []string) string {
	var words []string
	for _, word := range command[:min(len(command), 2)] {
		if _, err := os.Stat(word); err == nil || words == nil {
			words = append(words, filepath.Base(word))
		}
	}
	return strings.Join(words, " ")
}

// An attachment is a debugger with an app, or any number of them, as its client.
type attachment struct {
	cmd     *cobra.Command
	flags   proxyFlags
	command []string // nil when the user starts the app
	env     []string // for the app, beside the proxy's addresses
	label   string
	afresh  func() // called before the app is run again

	d      *session.Debugger
	server *proxy.Server
	app    *app.App
}

// run serves until the app ends or, on the screen or with no command, until the
// user does. It returns the app's exit code, which is 0 if it had not ended.
func (a *attachment) run(options session.Options, record func(*session.Debugger) error) (code int, err error) {
	if len(a.command) == 0 {
		a.flags.listen = cmp.Or(a.flags.listen, proxy.DefaultAddr)
	}
	a.d = session.New(options)
	if a.server, err = proxy.Listen(a.flags.listen, proxy.UpstreamsFrom(a.flags.upstreams, os.Getenv), a.d); err != nil {
		return 0, err
	}
	defer a.server.Close()
	if len(a.command) > 0 {
		if _, err := exec.LookPath(a.command[0]); err != nil {
			return 0, err
		}
	}
	if err := record(a.d); err != nil {
		return 0, err
	}
	a.env = append(a.server.Env(), a.env...)

	ctx, stop := interruptible(a.cmd.Context())
	defer stop()
	screen := tui.Config{Debugger: a.d, Bench: &workbench{d: a.d}, Label: a.label}
	if len(a.command) == 0 {
		return 0, a.listen(ctx, screen)
	}
	return a.launch(ctx, screen)
}

// listen waits for an app that the user starts. An interrupt is the usual way to end it.
func (a *attachment) listen(ctx context.Context, screen tui.Config) error {
	for _, setting := range a.env {
		name, value, _ := strings.Cut(setting, "=")
		if strings.ContainsAny(value, " *?[]$&;") {
			value = "'" + value + "'"
		}
		screen.Paste = append(screen.Paste, "export "+name+"="+value)
	}
	if !a.d.Attended() {
		complain(a.cmd.ErrOrStderr(), "listening; paste this into another terminal:\n"+strings.Join(screen.Paste, "\n"))
	}
	err := drive(ctx, a.cmd, screen, func(ctx context.Context) error {
		<-ctx.Done()
		return nil
	})
	if err == context.Cause(ctx) { //nolint:errorlint // only the interrupt itself is no failure
		return nil
	}
	return err
}

func (a *attachment) launch(ctx context.Context, screen tui.Config) (int, error) {
	a.app = &app.App{Args: a.command, Env: a.env, Changed: a.d.Touch}
	if !a.d.Attended() {
		a.app.Stdin, a.app.Stdout, a.app.Stderr = a.cmd.InOrStdin(), a.cmd.OutOrStdout(), a.cmd.ErrOrStderr()
		a.app.Changed = nil
	}
	defer a.app.Stop()
	if err := a.start(ctx); err != nil {
		_ = a.d.Close() // nothing has been written
		return 0, err
	}
	screen.App = a.app
	screen.Rerun = func() error {
		a.app.Stop()
		if a.d.Abandon(); a.afresh != nil {
			a.afresh()
		}
		return a.start(ctx)
	}
	code := 0
	err := drive(ctx, a.cmd, screen, func(ctx context.Context) error {
		if a.d.Attended() {
			<-ctx.Done()
		} else {
			a.awaitApp(ctx)
		}
		if state := a.app.State(); !state.Running {
			code = state.Code
		}
		return nil
	})
	return code, err
}

func (a *attachment) start(ctx context.Context) error {
	rounds := a.d.Status().Rounds
	if err := a.app.Start(ctx); err != nil {
		return err
	}
	if a.d.Attended() {
		runs := a.app.State().Runs
		go func() {
			if a.app.Wait(); a.app.State().Runs == runs {
				a.checkRequests(rounds)
			}
		}()
	}
	return nil
}

func (a *attachment) awaitApp(ctx context.Context) {
	defer context.AfterFunc(ctx, a.app.Stop)()
	if a.app.Wait(); ctx.Err() == nil {
		a.checkRequests(0)
	}
}

// checkRequests explains a run of the app that added no round to those before it.
func (a *attachment) checkRequests(before int) {
	if a.d.Status().Rounds == before {
		a.d.Tell(session.Event{Kind: session.Warning, Text: "the app ended without one request to a model. Usually an address is fixed in its code, " +
			"where OPENAI_BASE_URL and ANTHROPIC_BASE_URL cannot move it, or it uses an API that toolstep does not read, such as Ollama's own."})
	}
}
