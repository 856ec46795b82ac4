package tui

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"toolstep/ui/tui/page"
)

// wheelRows is how far one notch of the mouse wheel scrolls.
const wheelRows = 3

type offer = func(*model) (step, error)

func (m *model) turnBy(rows int) { m.browse(m.rounds.step(m.view.N, rows)) }

func turn(by int) offer {
	return func(m *model) (step, error) {
		return showing(when(by > 0 && m.held() == nil && m.status.Rounds > 1, "rounds"), func() { m.turnBy(by) })
	}
}

// inFocus is the action that moves in the list of rounds or in a pane, by the focus.
func inFocus(rounds func(*model) int, pane func(*page.Window)) offer {
	return func(m *model) (step, error) {
		return showing("", func() {
			if p := &m.panes[m.focus]; m.focus == roundsPane {
				m.turnBy(rounds(m))
			} else if p.height > 0 {
				pane(&p.Window)
				_, _, p.scrolled = p.Draw()
				m.following = m.following && (m.held() != nil || !m.busy())
			}
		})
	}
}

func move(by int) offer {
	return inFocus(func(*model) int { return by }, func(w *page.Window) { w.Move(by) })
}

func scroll(pages int) offer {
	return inFocus(func(m *model) int { return pages * (m.height - 6) }, func(w *page.Window) { w.Scroll(pages * max(1, w.Height-1)) })
}

func jump(toEnd bool) offer {
	if toEnd {
		return inFocus(func(m *model) int { return len(m.rounds.rows) }, (*page.Window).End)
	}
	return inFocus(func(m *model) int { return -len(m.rounds.rows) }, (*page.Window).Rewind)
}

func cycle(by int) offer {
	return func(m *model) (step, error) {
		count := appPane
		if m.hasApp() {
			count++
		}
		return showing("", func() { m.focusPane((m.focus + paneID(by) + count) % count) })
	}
}

func focusOn(id paneID) offer {
	return func(m *model) (step, error) {
		if id == appPane && !m.hasApp() {
			return step{}, errors.New("there is no app in this session")
		}
		return showing("", func() { m.focusPane(id) })
	}
}

func (m *model) focusPane(id paneID) {
	m.focus, m.following = id, m.following && m.held() != nil
}

// point acts on a click or a turn of the wheel.
func (m *model) point(mouse tea.Mouse) {
	id := paneID(slices.IndexFunc(m.panes[:], func(p pane) bool {
		return mouse.X >= p.x && mouse.X < p.x+p.width && mouse.Y >= p.y && mouse.Y < p.y+p.height
	}))
	if id < 0 {
		return
	}
	p, notches := &m.panes[id], wheel(mouse)
	line := mouse.Y - p.y - 1
	switch {
	case notches != 0 && id == roundsPane:
		m.turnBy(notches)
	case notches != 0 && len(p.rows) > 0:
		p.Scroll(notches * wheelRows)
		_, _, p.scrolled = p.Draw()
	case mouse.Button != tea.MouseLeft:
	case id == roundsPane:
		m.focusPane(id)
		if at := m.rounds.top + line; line >= 0 && line < p.height-3 && at < len(m.rounds.rows) && m.rounds.rows[at].n != 0 {
			m.browse(m.rounds.rows[at].n)
		}
	default:
		m.focusPane(id)
		if line >= 0 && line < len(p.rows) {
			p.Cursor = max(0, p.rows[line].Item)
		}
	}
}

func wheel(mouse tea.Mouse) int {
	return map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[mouse.Button]
}

// navigate moves in a dialog's window as the keys do in a pane.
func navigate(w *page.Window, msg tea.Msg) {
	if mouse, ok := msg.(tea.MouseWheelMsg); ok {
		w.Move(wheel(mouse.Mouse()))
	}
	switch key, _ := msg.(tea.KeyPressMsg); key.String() {
	case "down", "j":
		w.Move(1)
	case "up", "k":
		w.Move(-1)
	case "pgdown", "space":
		w.Scroll(w.Height - 1)
	case "pgup":
		w.Scroll(1 - w.Height)
	case "home", "g":
		w.Rewind()
	case "end", "G":
		w.End()
	}
}
