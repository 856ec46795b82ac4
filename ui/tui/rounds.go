package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"toolstep/session"
	"toolstep/transcripts"
	"toolstep/transcripts/lint"
	"toolstep/ui/report"
	"toolstep/ui/tui/page"
)

// rounds is the list of rounds: each conversation by itself, with its branches as a tree.
type rounds struct {
	links     []session.Link // by round, from 0
	children  map[int][]int  // by round; those of 0 start conversations
	rows      []row
	rowOf     []int // by round, from 0
	summaries map[int]summary
	top       int           // the first row in view
	firsts    map[int][]int // for a first round, all those of its conversation
	forked    bool
}

// A row is a round, or the heading of a conversation.
type row struct {
	n            int
	conversation int
	branch       string // the lines of the tree
}

// A summary is one round in a few words.
type summary struct {
	text  page.Span
	marks []page.Span
	time  string
}

func (r *rounds) update(d *session.Debugger) {
	r.summaries = map[int]summary{}
	fresh := d.Links(len(r.links))
	if len(fresh) == 0 {
		return
	}
	if r.children == nil {
		r.children = map[int][]int{}
	}
	for _, link := range fresh {
		r.links, r.forked = append(r.links, link), r.forked || link.Fork
		r.children[link.Parent] = append(r.children[link.Parent], len(r.links))
	}
	r.rows, r.rowOf = r.rows[:0], make([]int, len(r.links))
	conversations := r.conversations()
	r.firsts = map[int][]int{}
	for i, starts := range conversations {
		for _, n := range starts {
			r.firsts[n] = starts
		}
		if len(conversations) > 1 {
			r.rows = append(r.rows, row{conversation: i + 1})
		}
		r.place(starts, "")
	}
}

// conversations groups the first rounds. Forks of a first round, and new attempts at one, stay with it.
func (r *rounds) conversations() [][]int {
	var groups [][]int
	for _, n := range r.children[0] {
		if last := len(groups) - 1; last >= 0 && (r.links[n-1].Fork || r.links[n-1].Again) {
			groups[last] = append(groups[last], n)
		} else {
			groups = append(groups, []int{n})
		}
	}
	return groups
}

// trunk returns the sibling that a conversation goes on through: the last that is no fork.
func (r *rounds) trunk(siblings []int) int {
	for _, n := range slices.Backward(siblings) {
		if !r.links[n-1].Fork {
			return n
		}
	}
	return siblings[0]
}

// place lists siblings and all below them. Branches hang off the trunk, after
// the round that they are another version of.
func (r *rounds) place(siblings []int, lines string) {
	for len(siblings) > 0 {
		trunk := r.trunk(siblings)
		var branches []int
		for _, n := range siblings {
			if n == trunk || len(r.children[n]) == 0 && !r.links[n-1].Fork { // or an attempt that led nowhere
				r.add(n, lines)
			} else {
				branches = append(branches, n)
			}
		}
		siblings = r.children[trunk]
		for i, n := range branches {
			joint, below := "├╴", "│ "
			if i == len(branches)-1 && len(siblings) == 0 {
				joint, below = "╰╴", "  "
			}
			r.add(n, lines+joint)
			r.place(r.children[n], lines+below)
		}
	}
}

func (r *rounds) add(n int, branch string) {
	r.rowOf[n-1] = len(r.rows)
	r.rows = append(r.rows, row{n: n, branch: branch})
}

// step returns the round that is some rows away from n, or the last one in that direction.
func (r *rounds) step(n, by int) int {
	if n == 0 {
		return 0
	}
	at := max(0, min(r.rowOf[n-1]+by, len(r.rows)-1))
	if r.rows[at].n == 0 {
		if by < 0 && at > 0 {
			return r.rows[at-1].n
		}
		at++
	}
	return r.rows[at].n
}

func (m *model) summary(n int) summary {
	s, known := m.rounds.summaries[n]
	if known {
		return s
	}
	v := m.view
	if n != v.N {
		v = m.d.View(n)
	}
	s = summary{text: m.gist(&v), marks: marks(&v)}
	if v.Round.Elapsed > 0 {
		s.time = report.Duration(v.Round.Elapsed)
	}
	if !v.Busy {
		m.rounds.summaries[n] = s
	}
	return s
}

func (m *model) gist(v *session.View) page.Span {
	reply := v.Round.Reply
	switch {
	case v.Phase == session.Waiting:
		return page.S(page.Warn, m.spinner.View()+" waiting")
	case reply == nil && v.Round.Failure != "":
		return page.S(page.Bad, "no reply")
	case reply == nil && m.Browsing && v.Phase == session.Done:
		return page.S(page.Faint, "request only")
	case reply == nil:
		return page.S(page.Faint, "not sent")
	case reply.Status >= 300:
		return page.S(page.Bad, fmt.Sprintf("HTTP %d", reply.Status))
	case reply.Error != "":
		return page.S(page.Bad, "error")
	case len(reply.Calls) == 0:
		return page.S(page.Faint, "final text")
	}
	name, same := reply.Calls[0].Name, true
	for _, c := range reply.Calls {
		same = same && c.Name == name
	}
	switch count := len(reply.Calls); {
	case count > 1 && same:
		name += fmt.Sprintf(" ×%d", count)
	case count > 1:
		name += fmt.Sprintf(" +%d", count-1)
	}
	return page.S(page.Plain, name)
}

func marks(v *session.View) []page.Span {
	var marks []page.Span
	changed := len(v.Round.Edits) > 0 || v.Round.Source == transcripts.ByHand
	has := func(severity lint.Severity) bool {
		return slices.ContainsFunc(v.Findings, func(f lint.Finding) bool { return f.Severity == severity })
	}
	for _, m := range []struct {
		shown bool
		span  page.Span
	}{
		{v.Round.Stale, page.S(page.Warn, " ≈")},
		{changed, page.S(page.Edited, " ✎")},
		{has(lint.Error), page.S(page.Bad, " ✗")},
		{has(lint.Warning) && !has(lint.Error), page.S(page.Warn, " !")},
		{v.Stop != 0, page.S(page.Warn, " ●")},
	} {
		if m.shown {
			marks = append(marks, m.span)
		}
	}
	return marks
}

// cost is the selected round's tokens and time.
func (m *model) cost() []string {
	var facts []string
	if reply := m.view.Round.Reply; reply != nil && reply.Usage.Input+reply.Usage.Output > 0 {
		facts = append(facts, fmt.Sprintf("%d in · %d out", reply.Usage.Input, reply.Usage.Output))
	}
	if elapsed := m.view.Round.Elapsed; elapsed > 0 {
		facts = append(facts, report.Duration(elapsed))
	}
	return facts
}

// drawRounds draws the list as a column.
func (m *model) drawRounds(width, height int) []string {
	r, inner, box := &m.rounds, width-2, m.box(roundsPane)
	room := max(1, height-3)
	if m.view.N > 0 {
		at := r.rowOf[m.view.N-1]
		r.top = max(0, min(max(r.top, at-room+1), at-1, len(r.rows)-room))
	}
	box.Above, box.Below = r.top > 0, r.top+room < len(r.rows)
	lines := make([]string, 0, room+1)
	for _, row := range r.rows[r.top:min(len(r.rows), r.top+room)] {
		lines = append(lines, m.drawRow(row, inner))
	}
	for len(lines) < room {
		lines = append(lines, m.theme.Line(inner, nil))
	}
	cost := page.S(page.Faint, " "+strings.Join(m.cost(), " · "))
	return m.theme.Frame(box, width, height, append(lines, m.theme.Line(inner, []page.Span{cost})))
}

// roomForTimes is the width from which each row gives its round's time.
const roomForTimes = 30

func (m *model) drawRow(r row, width int) string {
	if r.n == 0 {
		return m.theme.Line(width, []page.Span{page.S(page.Faint, fmt.Sprintf(" conversation %d", r.conversation))})
	}
	s := m.summary(r.n)
	pointer, number := page.S(page.Plain, " "), page.S(page.Faint, fmt.Sprintf("%*d ", len(strconv.Itoa(m.status.Rounds)), r.n))
	if r.n == m.view.N {
		pointer, number.Tone = page.S(page.Accent, "▸"), page.Accent
		if s.text.Tone == page.Plain || s.text.Tone == page.Faint {
			s.text.Tone = page.Strong
		}
	}
	right := slices.Clone(s.marks)
	if width >= roomForTimes {
		right = append(right, page.S(page.Faint, fmt.Sprintf("%7s", s.time)))
	}
	return m.theme.Line(width, []page.Span{pointer, page.S(page.Border, r.branch), number, s.text}, append(right, page.S(page.Plain, " "))...)
}

// drawStrip draws the list as one line, around the selected round.
func (m *model) drawStrip(width int) string {
	title := page.S(page.Strong, " Rounds ")
	if m.focus == roundsPane {
		title.Tone = page.Badge
	}
	cost := page.S(page.Faint, strings.Join(m.cost(), " · ")+" ")
	if m.view.N == 0 {
		return m.theme.Line(width, []page.Span{title, page.S(page.Faint, " none yet")})
	}
	room := width - m.theme.Width(title, cost) - len(" ‹  ›")
	first, last := m.view.N, m.view.N
	spans := m.chip(m.view.N)
	for grew := true; grew; {
		grew = false
		if n := m.rounds.step(first, -1); n != first && m.theme.Width(append(m.chip(n), spans...)...) <= room {
			first, spans, grew = n, append(m.chip(n), spans...), true
		}
		if n := m.rounds.step(last, 1); n != last && m.theme.Width(append(m.chip(n), spans...)...) <= room {
			last, spans, grew = n, append(spans, m.chip(n)...), true
		}
	}
	if m.rounds.step(first, -1) != first {
		spans = slices.Insert(spans, 0, page.S(page.Faint, " ‹"))
	}
	if m.rounds.step(last, 1) != last {
		spans = append(spans, page.S(page.Faint, " ›"))
	}
	return m.theme.Line(width, slices.Insert(spans, 0, title), cost)
}

func (m *model) chip(n int) []page.Span {
	s, at := m.summary(n), m.rounds.rowOf[n-1]
	gap := page.S(page.Border, " ")
	if at > 1 && m.rounds.rows[at-1].n == 0 {
		gap.Text = " │"
	} else if m.rounds.links[n-1].Fork {
		gap.Text = " ↳"
	}
	if n == m.view.N {
		return append([]page.Span{gap, page.S(page.Accent, fmt.Sprintf("▸%d ", n)), s.text}, s.marks...)
	}
	return append([]page.Span{gap, page.S(page.Faint, fmt.Sprintf(" %d", n))}, s.marks...)
}
