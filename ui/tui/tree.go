package tui

import (
	"slices"

	"toolstep/session"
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
	n      int
	starts int    // for a heading, the conversation's first round
	branch string // the lines of the tree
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
	for _, starts := range conversations {
		for _, n := range starts {
			r.firsts[n] = starts
		}
		if len(conversations) > 1 {
			r.rows = append(r.rows, row{starts: starts[0]})
		}
		r.place(starts, "")
	}
}

// conversations groups the first rounds. Forks of a first round, and new attempts at one, stay with it.
func (r *rounds) conversations() [][]int {
	var groups [][]int
	groupOf := map[int]int{}
	for _, n := range r.children[0] {
		group, known := groupOf[r.links[n-1].Repeats]
		if !known {
			group, groups = len(groups), append(groups, nil)
		}
		groupOf[n], groups[group] = group, append(groups[group], n)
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

// place lists siblings and all below them. Attempts that led nowhere stay in
// line; where more than one sibling is left, each is a branch.
func (r *rounds) place(siblings []int, lines string) {
	for len(siblings) > 0 {
		trunk := r.trunk(siblings)
		var branches []int
		for _, n := range siblings {
			if n < trunk && len(r.children[n]) == 0 && !r.links[n-1].Fork {
				r.add(n, lines)
			} else {
				branches = append(branches, n)
			}
		}
		if len(branches) == 1 {
			r.add(trunk, lines)
			siblings = r.children[trunk]
			continue
		}
		const deepest = 3 // levels that are drawn
		if levels := []rune(lines); len(levels) >= 2*deepest {
			lines = string(levels[2:])
		}
		for i, n := range branches {
			joint, below := "├╴", "│ "
			if i == len(branches)-1 {
				joint, below = "╰╴", "  "
			}
			r.add(n, lines+joint)
			r.place(r.children[n], lines+below)
		}
		return
	}
}

// continues reports whether round n is round from, comes after it in its branch, or tries it again.
func (r *rounds) continues(n, from int) bool {
	for ; n > from && from != 0; n = r.links[n-1].Parent {
		link := r.links[n-1]
		if link.Fork {
			return false
		}
		if link.Parent == r.links[from-1].Parent && (link.Parent != 0 || link.Repeats != 0) {
			return true
		}
	}
	return n == from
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

// branchOf returns the round at which n's branch parts from others, and their first rounds.
func (r *rounds) branchOf(n int) (start int, others []int) {
	for start = n; start != 0; start = r.links[start-1].Parent {
		siblings := r.children[r.links[start-1].Parent]
		if r.links[start-1].Parent == 0 {
			siblings = r.firsts[start]
		}
		if len(siblings) > 1 {
			return start, slices.DeleteFunc(slices.Clone(siblings), func(other int) bool { return other == start })
		}
	}
	return 0, nil
}

// path lists the rounds from start down through another, and on to the end of that branch.
func (r *rounds) path(start, through int) []int {
	path := []int{through}
	for path[len(path)-1] != start {
		path = append(path, r.links[path[len(path)-1]-1].Parent)
	}
	slices.Reverse(path)
	for children := r.children[through]; len(children) > 0; children = r.children[path[len(path)-1]] {
		path = append(path, r.trunk(children))
	}
	return path
}
