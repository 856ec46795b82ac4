package tui

import (
	"fmt"
	"strings"

	"toolstep/session"
	"toolstep/transcripts"
	"toolstep/transcripts/lint"
	"toolstep/ui/tui/page"
)

func (m *model) buildText(p *pane) {
	p.empty = m.whyEmpty()
	round := &m.view.Round
	reply := round.Reply
	if m.original && round.OriginalReply != nil {
		reply = round.OriginalReply
	}
	p.note = m.replyNote()
	if reply != nil && m.raw {
		p.item(target{kind: onRawReply, text: reply.Body})
		p.Page.Say(page.Plain, reply.Body)
		return
	}
	findings := m.ownFindings(lint.InReply)
	if reply != nil && (reply.Text != "" || len(reply.Items) > 0) || len(findings) > 0 || round.Failure != "" {
		p.item(target{kind: onText})
	}
	if reply != nil && reply.Text != "" {
		p.targets[0].text = reply.Text
		p.Page.Say(page.Plain, strings.TrimSpace(reply.Text))
	}
	if round.Failure != "" {
		p.Page.Add(page.Para{Lead: mark(lint.Error), Spans: []page.Span{page.S(page.Bad, round.Failure)}})
	}
	p.findings(0, findings, anywhere)
	if reply != nil { // on a wide screen, reasoning has the pane to itself when there is no text
		p.items(0, reply.Items, p.full || reply.Text == "" && len(reply.Items) <= 2 && m.width >= wide)
	}
	if m.view.Phase == session.Waiting && m.following {
		p.End()
	}
}

// replyNote says what is unusual about where a reply came from.
func (m *model) replyNote() []page.Span {
	round := &m.view.Round
	var notes []page.Span
	switch {
	case round.Source == transcripts.ByHand:
		notes = append(notes, page.S(page.Edited, "✎ written by hand"))
	case round.Source == transcripts.Faulted:
		notes = append(notes, page.S(page.Edited, "✎ fault"))
	case round.OriginalReply != nil && round.Reply != nil && round.OriginalReply.Text != round.Reply.Text:
		notes = append(notes, editedTag)
	}
	if round.Stale {
		notes = append(notes, page.S(page.Warn, "stale"))
	}
	if round.Reply != nil && round.Reply.Status >= 300 {
		notes = append(notes, page.S(page.Bad, fmt.Sprintf("HTTP %d", round.Reply.Status)))
	}
	return spaced(notes)
}
