package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// An action is what a key does. One table of them drives the keys, the footer,
// the help and the manual's page of keys.
type action struct {
	keys string // separated by spaces
	help string
	// offer returns the step that the key would take now, or why it cannot act.
	offer func(*model) (step, error)
}

// A step is an action that is ready to be taken.
type step struct {
	hint string // for the footer; "" keeps it out
	take func() tea.Cmd
	view bool // it changes only what is shown
}

type section struct {
	title   string
	actions []action
}

func sections() []section {
	return []section{
		{"Step", []action{
			{"enter", "approve this one: send the request, or run or pass the call", (*model).approve},
			{"a", "approve all of this round", (*model).approveAll},
			{"W", "send again with the history's malformed arguments wrapped in an object", (*model).wrap},
			{"esc", "cancel the wait or the running tools; leave zoom or a search", (*model).cancel},
			{".", "go to the next stop that is held, in another conversation or branch", (*model).nextStop},
			{"c", "continue to the next breakpoint", (*model).resume},
			{"p", "pause at the next stop", (*model).pause},
			{"n", "write the user's next message", (*model).nextMessage},
			{"R", "stop the app, if it still runs, and run it again", (*model).rerun},
		}},
		{"Change", []action{
			{"e", "edit what has the focus, in place", (*model).editInPlace},
			{"u", "undo an edit that is unsent or still being applied", (*model).undo},
			{"m", "malform: pick a fault, with a preview", (*model).malform},
			{"i", "inject a result: for a call, or in place of the selected result", (*model).inject},
			{"d", "deny a call", (*model).deny},
			{"w", "at a request stop, write the model's reply yourself", (*model).writeReply},
			{"!", "force a bad call to run", (*model).force},
			{"x", "remove a call or a result", (*model).remove},
			{"+", "duplicate a call or a result", (*model).duplicate},
			{"I", "change a result's id, or a call's tool and id", (*model).readdress},
			{"E", "edit in $VISUAL or $EDITOR", (*model).editOutside},
		}},
		{"Explore", []action{
			{"b", "breakpoints", (*model).breakpoints},
			{"]", "next finding", finding(1)},
			{"[", "previous finding", finding(-1)},
			{"C", "compare this branch with another, side by side", (*model).compare},
			{"f", "fork from this round: from its request, calls or results, by the focus", (*model).fork},
			{"F", "fork, naming another endpoint or other tools", (*model).forkElsewhere},
			{"S", "sample this round's request, and tally what the model does", (*model).sample},
			{"s", "save as", (*model).saveAs},
		}},
		{"Look", []action{
			{"o", "show the original of what was changed", (*model).showOriginal},
			{"r", "raw bytes", toggle(func(m *model) *bool { return &m.raw }, "parsed")},
			{"z", "zoom the pane, and show long texts whole", toggle(func(m *model) *bool { return &m.zoom }, "unzoom")},
			{"H", "unfold or fold the older history", (*model).unfold},
			{"/", "search every round", (*model).search},
			{"N", "next match", (*model).nextMatch},
			{"y", "copy what has the focus", (*model).copy},
		}},
		{"Move", []action{
			{"down j", "next item, or scroll", move(1)},
			{"up k", "previous item, or scroll", move(-1)},
			{"right l", "next round", turn(1)},
			{"left h", "previous round", turn(-1)},
			{"pgdown space", "page down", scroll(1)},
			{"pgup", "page up", scroll(-1)},
			{"home g", "to the start", jump(false)},
			{"end G", "to the end", jump(true)},
			{"tab", "next pane", cycle(1)},
			{"shift+tab", "previous pane", cycle(-1)},
			{"0", "focus the rounds", focusOn(roundsPane)},
			{"1", "focus the request", focusOn(requestPane)},
			{"2", "focus the tool calls", focusOn(callsPane)},
			{"3", "focus the tool results", focusOn(resultsPane)},
			{"4", "focus the final text", focusOn(textPane)},
			{"5", "focus the app's output", focusOn(appPane)},
			{"q ctrl+c", "quit; nothing that is held is released", (*model).quit},
			{"?", "help", (*model).help},
		}},
	}
}

func (m *model) press(key string) tea.Cmd {
	for _, section := range sections() {
		for _, a := range section.actions {
			if !slices.Contains(strings.Fields(a.keys), key) {
				continue
			}
			step, err := a.offer(m)
			if m.failed(err) {
				return nil
			}
			cmd := step.take()
			if !step.view {
				m.refresh()
			}
			return cmd
		}
	}
	return nil
}

// hints lists what can be done now.
func (m *model) hints() []hint {
	var hints []hint
	for _, section := range sections() {
		for _, a := range section.actions {
			if step, err := a.offer(m); err == nil && step.hint != "" {
				key, _, _ := strings.Cut(a.keys, " ")
				hints = append(hints, hint{strings.Replace(key, "right", "←→", 1), step.hint})
			}
		}
	}
	return hints
}

// doing is the step that asks something of the debugger, and shows why if that is refused.
func (m *model) doing(hint string, do func() error) (step, error) {
	return step{hint: hint, take: func() tea.Cmd {
		m.failed(do())
		return nil
	}}, nil
}

// showing is the step that changes only the view.
func showing(hint string, show func()) (step, error) {
	return step{hint: hint, view: true, take: func() tea.Cmd {
		show()
		return nil
	}}, nil
}

// when is hint if it is worth the footer's room.
func when(worthIt bool, hint string) string {
	if worthIt {
		return hint
	}
	return ""
}

func (m *model) quit() (step, error) {
	return step{hint: when(m.held() == nil && !m.busy(), "quit"), take: func() tea.Cmd { return tea.Quit }}, nil
}
