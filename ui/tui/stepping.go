package tui

import (
	"errors"
	"fmt"

	"toolstep/session"
)

var (
	errNotHeld = errors.New("nothing is waiting for approval")
	errNoRound = errors.New("there is no round yet")
)

// approving is the step for an approval, which counts only once its stop has been drawn.
func (m *model) approving(held *session.View, hint string, approve func() error) (step, error) {
	return m.doing(hint, func() error {
		if m.screen.seen().stop != held.Stop {
			return nil
		}
		m.following, m.branch = true, held.N
		return approve()
	})
}

func (m *model) approve() (step, error) {
	held := m.held()
	switch stop, waiting := m.oldestStop(); {
	case held == nil && waiting:
		return showing(fmt.Sprint("go to round ", stop.N, ", which is held"), func() { m.goToStop(stop) })
	case held == nil && m.target().kind == onHistory:
		return m.unfold()
	case held == nil && m.busy():
		return step{}, errors.New("not yet: wait for the next stop")
	case held == nil && m.view.Phase == session.Ended:
		return step{}, errors.New("the turn is over: n writes the next message")
	case held == nil:
		return step{}, errNotHeld
	case held.Phase == session.AtRequest && held.ByHand:
		return m.writeReply()
	case held.Phase == session.AtRequest:
		return m.approving(held, m.sendHint(held), func() error { return m.d.Approve(held.Stop, 0) })
	}
	i := m.waitingCall(m.panes[callsPane].Cursor)
	switch {
	case i < 0 && held.Loop:
		return step{}, errors.New("the tools are still running")
	case i < 0:
		return m.approving(held, "pass the reply to the app", func() error { return m.d.Approve(held.Stop, 0) })
	case held.Calls[i].Approval == session.Asks:
		return m.editing("type the result", m.callResultEdit(i))
	}
	return m.approveCall(held, i)
}

var approvalHints = map[session.Approval]string{
	session.Passes: "approve", session.Runs: "run it", session.Rejects: "send the error back", session.Answers: "take its result",
}

func (m *model) approveCall(held *session.View, i int) (step, error) {
	return m.approving(held, approvalHints[held.Calls[i].Approval], func() error {
		m.focus = callsPane
		if seen := m.screen.seen(); i < seen.first || i > seen.last || m.original {
			m.original = false
			m.panes[callsPane].Select(i) // it is seen first, and approved by the next key
			return nil
		}
		defer m.selectWaitingCall(i + 1)
		return m.d.Approve(held.Stop, i)
	})
}

func (m *model) sendHint(held *session.View) string {
	switch {
	case held.WillStale:
		return "go on with the recording"
	case held.Retries != 0:
		return "send again"
	case held == m.next && len(m.view.Results) == 1:
		return "send the result"
	case held == m.next:
		return "send the results"
	}
	return "send"
}

// waitingCall returns the first call that waits for a decision, looking from a place and round again; or -1.
func (m *model) waitingCall(from int) int {
	for offset := range m.view.Calls {
		if i := (from + offset) % len(m.view.Calls); m.view.Calls[i].Waiting {
			return i
		}
	}
	return -1
}

func (m *model) selectWaitingCall(from int) {
	if i := m.waitingCall(from); i >= 0 {
		m.panes[callsPane].Select(i)
	}
}

func (m *model) approveAll() (step, error) {
	held := m.held()
	if held == nil {
		return step{}, errNotHeld
	}
	waiting := 0
	for _, c := range held.Calls {
		if c.Waiting {
			waiting++
		}
	}
	return m.approving(held, when(waiting > 1, "all"), func() error {
		err := m.d.ApproveAll(held.Stop)
		if needs, ok := errors.AsType[*session.NeedsPersonError](err); ok {
			return fmt.Errorf("%s has no runner: enter lets you type its result", needs.Tool)
		}
		return err
	})
}

// selectedCall returns the index of the call that has the focus.
func (m *model) selectedCall() (int, error) {
	switch t := m.target(); {
	case t.kind != onCall:
		return 0, errors.New("select a call first: 2 focuses them")
	case m.original && m.view.Round.OriginalReply != nil:
		return 0, errShowingOriginal
	default:
		return t.index, nil
	}
}

// openCall returns the index of the call that has the focus, if it can still be changed.
func (m *model) openCall() (int, error) {
	i, err := m.selectedCall()
	if err != nil {
		return 0, err
	}
	return i, m.view.Calls[i].EditErr
}

func (m *model) force() (step, error) {
	i, err := m.openCall()
	if err != nil {
		return step{}, err
	}
	return m.approving(&m.view, when(m.view.Calls[i].Approval == session.Rejects, "force"), func() error {
		defer m.selectWaitingCall(i + 1)
		return m.d.Force(m.view.Stop, i)
	})
}

func (m *model) deny() (step, error) {
	i, err := m.openCall()
	if err != nil {
		return step{}, err
	}
	return m.doing("deny", func() error {
		m.following = true
		if m.view.Loop {
			defer m.selectWaitingCall(i + 1)
		}
		return m.d.Deny(m.view.N, i)
	})
}

// wrap offers to send a held request with its malformed arguments wrapped.
func (m *model) wrap() (step, error) {
	held := m.held()
	if held == nil || held.Phase != session.AtRequest {
		return step{}, errors.New("arguments are wrapped at a request stop")
	}
	refused := held.Retries != 0 && session.WrapMalformed(held.Round.Request) != nil
	return m.approving(held, when(refused, "wrap the arguments and send"), func() error {
		edit := session.WrapMalformed(held.Round.Request)
		if edit == nil {
			return errors.New("this history holds no malformed arguments")
		}
		if err := m.d.EditRequest(held.N, edit); err != nil {
			return err
		}
		return m.d.Approve(held.Stop, 0)
	})
}

func (m *model) resume() (step, error) {
	held := m.held()
	worthIt := m.status.Stepping && (m.busy() || m.appLive())
	switch {
	case held != nil:
		worthIt = held.Phase == session.AtReply || !held.ByHand && held.Retries == 0
	case !m.status.Stepping && len(m.status.Open) == 0 && !m.hasApp():
		return step{}, errors.New("nothing is paused")
	}
	return m.doing(when(worthIt, "continue"), func() error {
		m.following = true
		m.d.Continue(m.screen.seen().newest)
		return nil
	})
}

func (m *model) pause() (step, error) {
	return m.doing(when(!m.status.Stepping && (m.busy() || m.appLive()), "pause"), func() error {
		m.d.Pause()
		m.say("stepping: every conversation waits at its next stop")
		return nil
	})
}

func (m *model) cancel() (step, error) {
	switch {
	case m.view.Busy:
		return m.doing("cancel", func() error { return m.d.Cancel(m.view.N) })
	case m.theme.Highlight != "" || m.zoom || m.raw || m.original:
		return showing("", func() {
			m.theme.Highlight, m.zoom, m.raw, m.original = "", false, false, false
			m.build()
		})
	}
	return step{}, errors.New("nothing in this round is running")
}
