package tui

import (
	"errors"
	"slices"

	"toolstep/session"
	"toolstep/transcripts/wire"
)

var errShowingOriginal = errors.New("this is the original: o goes back to what can be changed")

// A heldResult is a result in a request that can still be changed.
type heldResult struct {
	wire.Result
	holder *session.View
	ref    wire.Ref
}

// selectedResult returns the result that has the focus, in the request that carries it.
func (m *model) selectedResult() (heldResult, error) {
	t, holder := m.target(), &m.view
	switch {
	case t.kind != onResult && t.kind != onSentResult:
		return heldResult{}, errors.New("select a call or a result first")
	case m.original:
		return heldResult{}, errShowingOriginal
	case t.kind == onSentResult:
	case m.view.Results[t.index].In == 0 && m.view.Phase == session.AtReply:
		return heldResult{}, errors.New("decide the other calls first: this can be done at the request stop")
	case m.next == nil || m.view.Results[t.index].In == 0:
		return heldResult{}, errors.New("this result has been sent: f forks from here to change it")
	default:
		holder = m.next
	}
	return heldResult{holder.Round.Request.Message(t.ref.Message).Results[t.ref.Index], holder, t.ref}, holder.RequestErr
}

// callOrResult offers one of two changes, by what has the focus.
func (m *model) callOrResult(hint string, toCall func(n, call int) error, toResult func(*wire.Request, wire.Ref) *session.Edit) (step, error) {
	if m.target().kind == onCall {
		i, err := m.selectedCall()
		if err = errors.Join(err, m.view.ReplyErr); err != nil {
			return step{}, err
		}
		return m.doing("", func() error { return toCall(m.view.N, i) })
	}
	r, err := m.selectedResult()
	if err != nil {
		return step{}, err
	}
	return m.doing(hint, func() error { return m.d.EditRequest(r.holder.N, toResult(r.holder.Round.Request, r.ref)) })
}

func (m *model) remove() (step, error) {
	return m.callOrResult("remove", m.d.RemoveCall, session.RemoveResult)
}

func (m *model) duplicate() (step, error) {
	return m.callOrResult("", m.d.DuplicateCall, session.DuplicateResult)
}

func (m *model) readdress() (step, error) {
	if m.target().kind == onCall {
		i, err := m.openCall()
		if err != nil {
			return step{}, err
		}
		n, c := m.view.N, m.view.Calls[i]
		return m.asking("", &form{
			title:  "Change the call",
			fields: []field{{label: "tool", value: c.Name}, {label: "id", value: c.ID}},
			submit: func(values []string) error { return m.d.RenameCall(n, i, values[0], values[1]) },
		})
	}
	r, err := m.selectedResult()
	if err != nil {
		return step{}, err
	}
	n, request := r.holder.N, r.holder.Round.Request
	return m.asking("", &form{
		title:  "Change the id of the call that this result answers",
		fields: []field{{label: "id", value: r.ID}},
		submit: func(values []string) error { return m.d.EditRequest(n, session.SetResultID(request, r.ref, values[0])) },
	})
}

func (m *model) undo() (step, error) {
	v := m.view
	edited := slices.IndexFunc(v.Results, func(r session.ResultView) bool { return r.In != 0 && (r.Original != nil || r.Added) })
	switch {
	case v.N == 0:
		return step{}, errNoRound
	case m.next != nil && (m.next.UndoErr == nil || v.UndoErr != nil):
		v = *m.next
	case edited >= 0 && (m.focus == resultsPane || v.UndoErr != nil):
		v = m.d.View(v.Results[edited].In)
	}
	if v.UndoErr != nil {
		return step{}, v.UndoErr
	}
	hint, done := "undo", "undone: "
	if v.UndoEnds {
		hint, done = "end the edit", "no longer applied to later requests: "
	}
	return m.doing(hint, func() error {
		label, err := m.d.Undo(v.N)
		m.say(done + label)
		return err
	})
}
