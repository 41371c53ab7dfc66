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
		owed := c.owed
		c.owed = 0
		c.move(w, owed, page)
	}
	c.row = max(min(c.row, w.End()-1), w.First())
	c.top = max(min(c.top, c.row), c.row-page+1, w.First())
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
	c.moved, c.heading = true, heading
	target := c.row + by
	reached := max(min(target, w.End()-1), w.First())
	if by >= page || by <= -page {
		// A page moves the screen with the cursor, but not past the end.
		c.top = min(c.top+reached-c.row, max(c.top, w.End()-page))
	}
	c.row = reached
	// A search may take long, and a jump by then would be a surprise.
	if w.More(heading) && !w.View.Scans() {
		c.owed += target - reached
	}
}

// needs returns the edge to load at, so that rows are there before the user is.
func (c *cursor) needs(w *browse.Window, page int) (browse.Edge, bool) {
	ahead := max(2*page, w.View.PageSize/2)
	if c.heading == browse.Older && w.More(browse.Older) {
		return browse.Older, c.row-w.First() < ahead
	}
	if c.heading == browse.Older {
		ahead = page
	}
	return browse.Newer, w.More(browse.Newer) && w.End()-c.row < ahead
}
