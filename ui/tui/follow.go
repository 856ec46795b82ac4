package tui

import (
	"errors"
	"slices"

	"toolstep/session"
)

// A course is what the selection needs to know to follow a run.
type course struct {
	following  bool // the selection goes where the action is
	branch     int  // the latest round that it followed
	visited    int  // the stop that it last went to
	awaited    int  // the least number of a fork that has just been started
	newestStop int
	firstHeld  bool // a stop has come while no other was held
}

// heldChild returns the request that waits to carry the selected round's results.
func (m *model) heldChild() *session.View {
	for _, p := range slices.Backward(m.status.Open) {
		link := m.rounds.links[p.N-1]
		if p.Stop != 0 && p.Phase == session.AtRequest && link.Parent == m.view.N && !link.Fork && len(m.view.Calls) > 0 &&
			!slices.ContainsFunc(m.view.Results, func(r session.ResultView) bool { return r.In != 0 && r.In != p.N }) {
			child := m.d.View(p.N)
			return &child
		}
	}
	return nil
}

// held returns the round that an approval would act on, or nil.
func (m *model) held() *session.View {
	if m.view.Stop != 0 {
		return &m.view
	}
	return m.next
}

func (m *model) oldestStop() (session.Progress, bool) {
	var oldest session.Progress
	for _, p := range m.status.Open {
		if p.Stop != 0 && (oldest.Stop == 0 || p.Stop < oldest.Stop) {
			oldest = p
		}
	}
	return oldest, oldest.Stop != 0
}

// steer moves the selection after the debugger has changed, but not from under a dialog.
func (m *model) steer() {
	oldest, held := m.oldestStop()
	if held && oldest.Stop > m.newestStop {
		m.following, m.firstHeld = true, true
	}
	for _, p := range m.status.Open {
		m.newestStop = max(m.newestStop, p.Stop)
	}
	if len(m.dialogs) > 0 {
		return
	}
	m.goToFork()
	if m.following {
		m.follow(m.firstHeld && held)
		m.firstHeld = false
	}
}

// follow moves the selection along with the branch that the user is in. It
// leaves that branch only for a stop that is the first to be held, and only
// when the branch is idle, so that the next key never lands somewhere else.
func (m *model) follow(firstHeld bool) {
	if held := m.held(); held != nil && held.Stop == m.visited {
		return
	}
	var own session.Progress
	for _, p := range m.status.Open {
		if own.Stop == 0 && m.rounds.continues(p.N, m.branch) {
			own = p
		}
	}
	switch stop, held := m.oldestStop(); {
	case own.Stop != 0:
		m.goToStop(own)
	case own.Busy && m.status.Stepping, own.Phase == session.Ended && !firstHeld:
		m.goToRound(own.N)
	case firstHeld:
		m.goToStop(stop)
	case !held && m.status.Rounds > 0:
		m.goToRound(m.status.Rounds)
	}
}

func (m *model) goToRound(n int) {
	m.following, m.branch = true, n
	m.selectRound(n)
	m.focus = textPane
	if len(m.view.Calls) > 0 {
		m.focus = callsPane
	}
}

// goToFork selects the fork that has just been started, once it waits for the user.
func (m *model) goToFork() {
	for _, p := range m.status.Open {
		if m.awaited == 0 || p.N < m.awaited || !m.rounds.links[p.N-1].Fork {
			continue
		}
		if p.Stop != 0 {
			m.awaited = 0
			m.goToStop(p)
		} else if p.Phase == session.Ended {
			m.awaited = 0
			m.goToRound(p.N)
			m.say("forked at a final text: n writes the next message, and e changes the reply")
		}
	}
}

func (m *model) goToStop(stop session.Progress) {
	m.following, m.visited, m.branch, m.original = true, stop.Stop, stop.N, false
	m.selectRound(stop.N)
	switch {
	case stop.Phase == session.AtReply && len(m.view.Calls) > 0:
		m.focus = callsPane
		m.selectWaitingCall(0)
	case stop.Phase == session.AtReply:
		m.focus = textPane
	default:
		m.focus = requestPane
		if m.view.Parent == 0 || m.view.Retries != 0 {
			return
		}
		m.selectRound(m.view.Parent)
		if m.next != nil && m.next.N == stop.N {
			m.focus = resultsPane
		} else {
			m.selectRound(stop.N)
		}
	}
}

func (m *model) selectRound(n int) {
	if n == m.view.N {
		return
	}
	m.view.N = n
	for id := requestPane; id <= textPane; id++ {
		m.panes[id].Rewind()
	}
	m.load()
}

// browse selects a round by hand. The selection then stays put, unless the round is held.
func (m *model) browse(n int) {
	m.selectRound(n)
	held := m.held()
	m.following = held != nil
	if m.following {
		m.visited, m.branch = held.Stop, held.N
	}
	if m.view.Phase == session.AtRequest && m.focus != roundsPane && m.panes[m.focus].Page.Empty() {
		m.focus = requestPane
	}
}

// nextStop goes round the stops that are held.
func (m *model) nextStop() (step, error) {
	here := 0
	if held := m.held(); held != nil {
		here = held.N
	}
	others := slices.DeleteFunc(slices.Clone(m.status.Open), func(p session.Progress) bool { return p.Stop == 0 || p.N == here })
	if len(others) == 0 {
		return step{}, errors.New("no other stop is held")
	}
	next := others[max(0, slices.IndexFunc(others, func(p session.Progress) bool { return p.N > here }))]
	return showing(when(here != 0, "next stop"), func() { m.goToStop(next) })
}
