// Package widget holds the parts that panes are made of: tables, lists, prompts and forms.
package widget

import (
	"slices"

	"kscout/tui/draw"
)

// Column is one column of a table of R.
type Column[R any] struct {
	Title string
	Right bool
	// Flex columns share the spare width, and get at least Min of it.
	Flex bool
	Min  int
	// Max bounds the width, if set.
	Max int
	// Spare orders the columns that go when there is no room, highest first. Zero stays.
	Spare int
	// Cell may use width, which is zero while the column is being measured.
	Cell func(row R, width int) draw.Line
	// Compare makes the column sortable.
	Compare func(a, b R) int
}

// Table lays out the rows that are visible, and no others. A column with
// nothing in it hides, and columns only widen, so scrolling does not shake them.
type Table[R any] struct {
	Columns []Column[R]
	widest  map[string]int
}

// Forget lets the columns narrow again, for rows of another kind.
func (t *Table[R]) Forget() { t.widest = nil }

// Selection says which of the visible rows has the cursor.
type Selection struct {
	Row     int
	Focused bool
}

type placed[R any] struct {
	Column[R]
	width int
}

// Render returns the heading and one line for each row.
func (t *Table[R]) Render(rows []R, selection Selection, width int, heading func(Column[R]) string) []draw.Line {
	columns, gap := t.layout(rows, width-1, heading)
	line := func(cell func(placed[R]) draw.Line) draw.Line {
		var cells []draw.Line
		for _, c := range columns {
			if c.Right {
				cells = append(cells, cell(c).FitRight(c.width))
			} else {
				cells = append(cells, cell(c).Fit(c.width))
			}
		}
		return draw.Join(draw.Spaces(gap), cells...).Slice(0, width-1).Fit(width - 1)
	}
	out := []draw.Line{draw.Concat(draw.Spaces(1), line(func(c placed[R]) draw.Line { return draw.Text(draw.Muted, heading(c.Column)) }))}
	for i, row := range rows {
		cells := line(func(c placed[R]) draw.Line { return c.Cell(row, c.width) })
		switch {
		case i != selection.Row:
			cells = draw.Concat(draw.Spaces(1), cells)
		case selection.Focused:
			cells = draw.Concat(draw.Text(draw.Plain, "▸"), cells).Selected()
		default:
			cells = draw.Concat(draw.Text(draw.Accent, "▸"), cells)
		}
		out = append(out, cells)
	}
	return out
}

// Title is the plain heading of a column.
func Title[R any](c Column[R]) string { return c.Title }

func (t *Table[R]) layout(rows []R, width int, heading func(Column[R]) string) (columns []placed[R], gap int) {
	if t.widest == nil {
		t.widest = map[string]int{}
	}
	for _, c := range t.Columns {
		for _, row := range rows {
			t.widest[c.Title] = max(t.widest[c.Title], c.Cell(row, 0).Width())
		}
		if t.widest[c.Title] == 0 {
			continue
		}
		wanted := max(t.widest[c.Title], draw.Text(draw.Plain, heading(c)).Width())
		if c.Max > 0 {
			wanted = min(wanted, c.Max)
		}
		columns = append(columns, placed[R]{c, wanted})
	}

	least := func(gap int) int {
		total := gap * (len(columns) - 1)
		for _, c := range columns {
			total += c.least()
		}
		return total
	}
	for len(columns) > 0 && least(1) > width {
		sparest := slices.MaxFunc(columns, func(a, b placed[R]) int { return a.Spare - b.Spare })
		if sparest.Spare == 0 {
			break
		}
		columns = slices.DeleteFunc(columns, func(c placed[R]) bool { return c.Title == sparest.Title })
	}
	// Wide gaps only where they take nothing that a flex column needs much.
	if gap = 1; least(2)+12 <= width {
		gap = 2
	}
	share(columns, width-least(gap))
	return columns, gap
}

func (c placed[R]) least() int {
	if c.Flex {
		return min(c.width, c.Min)
	}
	return c.width
}

// share gives each flex column its least width and an even part of what is spare, up to what it can use.
func share[R any](columns []placed[R], spare int) {
	wanted := make([]int, len(columns))
	for i := range columns {
		wanted[i], columns[i].width = columns[i].width, columns[i].least()
	}
	for grew := true; grew && spare > 0; {
		grew = false
		for i := range columns {
			if spare > 0 && columns[i].width < wanted[i] {
				columns[i].width++
				spare--
				grew = true
			}
		}
	}
}
