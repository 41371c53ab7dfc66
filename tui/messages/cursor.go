package messages

import (
	"kscout/kafka/browse"
	"kscout/kafka/record"
)

// cursor is the selected row and the first row on screen, by the window's row
// numbers, which stay the same as pages come and go.
type cursor struct {
	row, top int
	// moved is set once the user has moved. Until then the cursor keeps to where the view began.
	moved bool
	// heading is the way that the user is going.
	heading browse.Edge
	// owed is the part of a move that waits for rows to load.
	owed int
	// paging is set while the screen moves with the cursor, and not only when the cursor leaves it.
	paging bool
}

// place keeps the cursor on a loaded row and on screen.
func (c *cursor) place(w *browse.Window, page int, tailing bool) {
	switch {
	case tailing && w.View.FromNewest():
		c.row, c.top = w.End()-1, w.End()-page
	case tailing:
		c.row, c.top = w.End()-1, max(w.End()-page, 0)
	case !c.moved && (w.View.FromNewest() || c.pastEnd(w)):
		c.row, c.top, c.heading = -1, -page, browse.Older
	case !c.moved:
		c.row, c.top = 0, 0
	case c.owed != 0:
		c.advance(w, page)
	}
	c.row = max(min(c.row, w.End()-1), w.First())
	// The rows above may be on their way, and the screen then stays where it will be.
	if c.top = max(min(c.top, c.row), c.row-page+1); !c.moved || !c.paging || w.View.Scans() || !w.More(browse.Older) {
		c.top = max(c.top, w.First())
	}
}

// pastEnd reports whether the view began after the last record, and so shows those before.
func (c *cursor) pastEnd(w *browse.Window) bool {
	return !w.View.FromNewest() && w.End() == 0 && !w.More(browse.Newer) && w.View.From.Kind != record.Earliest
}

func (c *cursor) move(w *browse.Window, by, page int) {
	heading := browse.Newer
	if by < 0 {
		heading = browse.Older
	}
	if heading != c.heading {
		c.owed = 0
	}
	c.moved, c.heading, c.owed, c.paging = true, heading, c.owed+by, by >= page || by <= -page
	c.advance(w, page)
}

// advance goes as much of the owed way as the loaded rows allow.
func (c *cursor) advance(w *browse.Window, page int) {
	step := max(min(c.row+c.owed, w.End()-1), w.First()) - c.row
	c.row, c.owed = c.row+step, c.owed-step
	if lastTop := max(c.top, w.End()-page); c.paging {
		if c.top += step; !w.More(browse.Newer) {
			c.top = min(c.top, lastTop)
		}
	}
	// A search may take long, and a jump by then would be a surprise.
	if !w.More(c.heading) || w.View.Scans() {
		c.owed = 0
	}
}

// needs returns the edge to load at, so that rows are there before the user is.
func (c *cursor) needs(w *browse.Window, page int) (browse.Edge, bool) {
	ahead := w.Ahead(max(2*page, browse.DefaultPageSize/2))
	if c.heading == browse.Older && w.More(browse.Older) {
		return browse.Older, c.row-w.First() < ahead
	}
	if c.heading == browse.Older {
		ahead = min(ahead, page)
	}
	return browse.Newer, w.More(browse.Newer) && w.End()-1-c.row < ahead
}
