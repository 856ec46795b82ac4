package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"toolstep/ui/tui/page"
)

// wide is the width from which the rounds get a column and the panes a grid.
const wide = 100

func (m *model) View() tea.View {
	shown := sight{last: -1, newest: m.newestStop}
	if m.width < minWidth || m.height < minHeight {
		shown.frame = drawTooSmall(m.theme, m.width, m.height)
	} else {
		shown.frame = strings.Join(m.draw(), "\n")
		if held := m.held(); held != nil {
			shown.stop = held.Stop
		}
		if rows := m.panes[callsPane].rows; len(rows) > 0 {
			shown.first, shown.last = rows[0].Item, rows[len(rows)-1].Item
		}
	}
	if len(m.dialogs) > 0 { // it may cover the panes, so nothing new counts as seen
		content := shown.frame
		shown = m.screen.seen()
		shown.frame = content
	}
	m.screen.offer(shown)
	return fullScreen(shown.frame)
}

func fullScreen(content string) tea.View {
	view := tea.NewView(content)
	view.AltScreen, view.MouseMode = true, tea.MouseModeCellMotion
	return view
}

func drawTooSmall(theme *page.Theme, width, height int) string {
	if width == 0 {
		return ""
	}
	p := page.New(theme)
	p.Say(page.Warn, tooSmall(width, height))
	return strings.Join(p.Rows(width), "\n")
}

func (m *model) draw() []string {
	for id := range m.panes {
		m.panes[id].height, m.panes[id].rows = 0, nil
	}
	lines := append([]string{m.drawHeader()}, m.drawBanner()...)
	notice := m.drawNotice()
	room := m.height - len(lines) - len(notice) - 1

	var sheet []string
	if d := m.dialog(); d != nil && m.editorIn(m.focus) == nil {
		sheet = d.draw(m, m.width, room)
	}
	const leastForPanes = 8
	room -= len(sheet)
	switch {
	case room < leastForPanes && sheet != nil:
		lines = append(lines, make([]string, room)...)
	case len(m.dialogs) > 1: // only one that fills the screen opens another
		lines = append(lines, m.dialogs[0].draw(m, m.width, room)...)
	default:
		lines = append(lines, m.drawBody(len(lines), room)...)
	}
	return slices.Concat(lines, sheet, notice, []string{m.drawFooter()})
}

func (m *model) dialog() dialog {
	if len(m.dialogs) == 0 {
		return nil
	}
	return m.dialogs[len(m.dialogs)-1]
}

// editorIn returns the editor that has taken a pane's place, if any.
func (m *model) editorIn(id paneID) *editor {
	if e, ok := m.dialog().(*editor); ok && e.inPane && id == m.focus && id != roundsPane {
		return e
	}
	return nil
}

func (m *model) drawBody(y, height int) []string {
	zoomed := m.zoom && m.focus != roundsPane
	if m.width < wide || zoomed {
		strip := &m.panes[roundsPane]
		strip.x, strip.y, strip.width, strip.height = 0, y, m.width, 1
		lines := []string{m.drawStrip(m.width)}
		if zoomed {
			return append(lines, m.drawPane(m.focus, 0, y+1, m.width, height-1)...)
		}
		return append(lines, m.drawStack(y+1, height-1)...)
	}
	list := &m.panes[roundsPane]
	list.x, list.y, list.width, list.height = 0, y, min(m.width/5+4, 38), height
	return page.Beside(m.drawRounds(list.width, height), m.drawGrid(list.width, y, m.width-list.width, height))
}

// need is the height that shows all of a pane, up to most.
func (m *model) need(id paneID, width, most int) int {
	if e := m.editorIn(id); e != nil {
		return min(e.need(m, width), most)
	}
	if m.panes[id].Page.Empty() {
		return 1
	}
	return min(m.panes[id].Page.Height(width-page.Margin, most)+2, most)
}

// drawStack draws the panes one above the other.
func (m *model) drawStack(y, height int) []string {
	ids := []paneID{requestPane, callsPane, resultsPane, textPane}
	if m.hasApp() {
		ids = append(ids, appPane)
	}
	needs := make([]int, len(ids))
	for i, id := range ids {
		needs[i] = m.need(id, m.width, height)
	}
	var lines []string
	for i, share := range share(height, needs, slices.Index(ids, m.focus)) {
		lines = append(lines, m.drawPane(ids[i], 0, y+len(lines), m.width, share)...)
	}
	return lines
}

// share divides height among boxes. One that needs a single row gets only its
// title, and where there is too little the favoured one grows fastest.
func share(height int, needs []int, favoured int) []int {
	const smallestBox = 3
	shares := slices.Repeat([]int{1}, len(needs))
	height -= len(needs)
	var turns []int
	for i := range needs {
		if i == favoured {
			turns = slices.Insert(turns, 0, i, i, i)
		} else {
			turns = append(turns, i)
		}
	}
	grow := func(wants func(i int) bool) {
		for grew := true; grew; {
			grew = false
			for _, i := range turns {
				if step := max(1, smallestBox-shares[i]); wants(i) && step <= height {
					shares[i], height, grew = shares[i]+step, height-step, true
				}
			}
		}
	}
	grow(func(i int) bool { return shares[i] < min(needs[i], smallestBox) })
	grow(func(i int) bool { return shares[i] < needs[i] })
	slices.Sort(turns) // what is left over does not follow the focus, so that the boxes stay put
	turns = slices.Compact(turns)
	grow(func(i int) bool { return shares[i] > 1 })
	grow(func(i int) bool { return i == 0 })
	return shares
}

// drawGrid draws the four panes two by two, and the app's below them.
func (m *model) drawGrid(x, y, width, height int) []string {
	appHeight := 0
	if m.hasApp() {
		appHeight = max(3, height/4)
		if m.view.N == 0 || m.focus == appPane {
			appHeight = max(appHeight, m.need(appPane, width, height/2))
		}
	}
	left, right, grid := width/2, width-width/2, height-appHeight
	upper := max(m.need(requestPane, left, grid), m.need(callsPane, right, grid))
	lower := max(m.need(resultsPane, left, grid), m.need(textPane, right, grid))
	top := (grid + 1) / 2
	if least := max(3, grid/4); upper > top {
		top = max(top, min(upper, grid-max(lower, least)))
	} else if lower > grid-top {
		top = min(top, max(grid-lower, upper, least))
	}
	lines := slices.Concat(
		page.Beside(m.drawPane(requestPane, x, y, left, top), m.drawPane(callsPane, x+left, y, right, top)),
		page.Beside(m.drawPane(resultsPane, x, y+top, left, grid-top), m.drawPane(textPane, x+left, y+top, right, grid-top)),
	)
	if appHeight > 0 {
		lines = append(lines, m.drawPane(appPane, x, y+grid, width, appHeight)...)
	}
	return lines
}

func (m *model) drawPane(id paneID, x, y, width, height int) []string {
	p, box := &m.panes[id], m.box(id)
	p.x, p.y, p.width, p.height = x, y, width, height
	if e := m.editorIn(id); e != nil {
		return e.drawIn(m, box, width, height)
	}
	if !p.Page.Empty() {
		var lines []string
		if id == appPane && !p.scrolled {
			p.Width, p.Height = width-page.Margin, max(1, height-2)
			p.End()
		}
		lines, p.rows = m.theme.Pane(box, width, height, &p.Window)
		return lines
	}
	if height == 1 && len(box.Note) == 0 {
		box.Note = []page.Span{page.S(page.Faint, p.empty)}
	}
	return m.theme.Frame(box, width, height, []string{m.theme.Line(width-2, []page.Span{page.S(page.Faint, "  "+p.empty)})})
}
