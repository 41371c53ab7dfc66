package widget

import (
	"slices"
	"strings"

	"kscout/kafka/format"
	"kscout/keymap"
	"kscout/tui/draw"
	"kscout/tui/pane"
)

// List is a table that scrolls, filters and sorts. Its cursor holds a row's
// key, so it stays on that row when the rows are refreshed.
type List[K comparable, R any] struct {
	Table[R]
	Key func(R) K
	// Text is what the filter looks in.
	Text func(R) string
	// Moved is called when the user moves the cursor, or a filter does.
	Moved func(R)

	all, rows []R
	filter    string
	// sorted is one more than the index of the sort column, and zero for the order given.
	sorted   int
	reversed bool

	key K
	// chosen is set once the user has put the cursor on a row. Until then it stays at the top.
	chosen      bool
	cursor, top int
	size        draw.Size
}

// SetRows replaces the rows.
func (l *List[K, R]) SetRows(rows []R) {
	l.all = rows
	l.Refresh()
}

// Refresh filters and sorts again, after the rows' contents have changed.
func (l *List[K, R]) Refresh() {
	words := strings.Fields(strings.ToLower(l.filter))
	l.rows = slices.DeleteFunc(slices.Clone(l.all), func(row R) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(strings.ToLower(l.Text(row)), word) })
	})
	if l.sorted > 0 {
		slices.SortStableFunc(l.rows, l.Columns[l.sorted-1].Compare)
	}
	if l.reversed {
		slices.Reverse(l.rows)
	}
	if i := slices.IndexFunc(l.rows, func(row R) bool { return l.Key(row) == l.key }); l.chosen && i >= 0 {
		l.cursor = i
	}
	l.scroll()
}

// Select puts the cursor on a row, now or when it appears.
func (l *List[K, R]) Select(key K) {
	l.key, l.chosen = key, true
	l.Refresh()
}

// Reset forgets the cursor and the column widths, for rows of something else.
func (l *List[K, R]) Reset() {
	l.chosen, l.cursor, l.filter = false, 0, ""
	l.Forget()
	l.SetRows(nil)
}

// Resize sets the area, of which the heading takes a row.
func (l *List[K, R]) Resize(size draw.Size) {
	l.size = size
	l.scroll()
}

func (l *List[K, R]) page() int { return max(l.size.Height-1, 1) }

func (l *List[K, R]) scroll() {
	l.cursor = max(min(l.cursor, len(l.rows)-1), 0)
	l.top = max(min(l.top, l.cursor, len(l.rows)-l.page()), l.cursor-l.page()+1, 0)
}

// Rows returns every row that passes the filter, in order.
func (l *List[K, R]) Rows() []R { return l.rows }

// Len is the number of rows that pass the filter.
func (l *List[K, R]) Len() int { return len(l.rows) }

// Visible returns the rows on screen.
func (l *List[K, R]) Visible() []R { return l.rows[l.top:min(l.top+l.page(), len(l.rows))] }

// Current returns the row under the cursor.
func (l *List[K, R]) Current() (row R, ok bool) {
	if len(l.rows) == 0 {
		return row, false
	}
	return l.rows[l.cursor], true
}

// Unpinned reports whether the cursor stays at the top, on whichever row sorts first.
func (l *List[K, R]) Unpinned() bool { return !l.chosen }

// SortedBy returns the title of the sort column, or "".
func (l *List[K, R]) SortedBy() string {
	if l.sorted == 0 {
		return ""
	}
	return l.Columns[l.sorted-1].Title
}

func (l *List[K, R]) moveTo(cursor int) {
	l.cursor = cursor
	l.scroll()
	if row, ok := l.Current(); ok {
		if l.key, l.chosen = l.Key(row), true; l.Moved != nil {
			l.Moved(row)
		}
	}
}

func (l *List[K, R]) move(by int) { l.moveTo(l.cursor + by) }

func (l *List[K, R]) setFilter(filter string) {
	l.filter = filter
	if l.Refresh(); filter != "" {
		// A name typed in full wins over longer names that hold it.
		l.cursor = max(slices.IndexFunc(l.rows, func(row R) bool { return l.Text(row) == strings.TrimSpace(filter) }), 0)
	}
	l.moveTo(l.cursor)
}

func (l *List[K, R]) sortByNext() {
	for l.sorted = (l.sorted + 1) % (len(l.Columns) + 1); l.sorted > 0 && l.Columns[l.sorted-1].Compare == nil; {
		l.sorted = (l.sorted + 1) % (len(l.Columns) + 1)
	}
	l.reversed = false
	l.reorder()
}

// reorder shows the top of the new order, which is what someone who sorts wants to see.
func (l *List[K, R]) reorder() {
	l.chosen, l.cursor = false, 0
	l.Refresh()
}

// Bindings are the keys that every list has.
func (l *List[K, R]) Bindings(env *pane.Env) []pane.Binding {
	bindings := pane.Movement(l.move, l.page(), func() { l.moveTo(0) }, func() { l.moveTo(len(l.rows)) })
	if l.Text != nil {
		bindings = append(bindings, pane.Binding{Action: keymap.Search, Hint: true, Label: "filter", Run: func() { l.askFilter(env) }})
	}
	if l.filter != "" {
		bindings = append(bindings, pane.Binding{Action: keymap.Back, Hint: true, Label: "clear filter", Run: func() { l.setFilter("") }})
	}
	if slices.ContainsFunc(l.Columns, func(c Column[R]) bool { return c.Compare != nil }) {
		bindings = append(bindings,
			pane.Binding{Action: keymap.Sort, Hint: true, Run: l.sortByNext},
			pane.Binding{Action: keymap.Reverse, Run: func() { l.reversed = !l.reversed; l.reorder() }})
	}
	return bindings
}

func (l *List[K, R]) askFilter(env *pane.Env) {
	prompt := NewPrompt(env, "filter", l.filter)
	prompt.Changed, prompt.Move = l.setFilter, l.move
	prompt.Cancelled = func() { l.setFilter("") }
	env.Ask(prompt)
}

// Filtered describes the filter for a title, or is empty.
func (l *List[K, R]) Filtered() draw.Line {
	if l.filter == "" {
		return nil
	}
	return draw.Text(draw.Warning, "/"+l.filter)
}

// Count says how many rows there are: "214 topics", "3 of 214 topics".
func (l *List[K, R]) Count(thing string) draw.Line {
	text := format.Plural(len(l.all), thing)
	if len(l.rows) < len(l.all) {
		text = format.Number(int64(len(l.rows))) + " of " + text
	}
	if l.top+l.page() < len(l.rows) {
		text += " · more ↓"
	}
	return draw.Text(draw.Muted, text)
}

// View draws the visible rows, or says that there are none.
func (l *List[K, R]) View(focused bool, none string) []draw.Line {
	switch {
	case len(l.all) == 0:
		return draw.Notice(draw.Muted, none, l.size)
	case len(l.rows) == 0:
		return draw.Notice(draw.Muted, "nothing matches the filter", l.size)
	}
	return l.Render(l.Visible(), Selection{l.cursor - l.top, focused}, l.size.Width, func(c Column[R]) string {
		switch {
		case c.Title != l.SortedBy():
			return c.Title
		case l.reversed:
			return c.Title + "▲"
		}
		return c.Title + "▼"
	})
}
