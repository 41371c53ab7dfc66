package messages

import (
	"time"
	"unicode/utf8"

	"kscout/kafka/browse"
	"kscout/kafka/format"
	"kscout/kafka/query"
	"kscout/kafka/record"
	"kscout/kafka/serde"
	"kscout/tui/draw"
	"kscout/tui/pane"
	"kscout/tui/widget"
)

const (
	// cellBytes is how much of a value is drawn, which is more than any screen is wide.
	cellBytes = 1024
	// shiftCells is how far one press scrolls the value sideways.
	shiftCells = 16
	// matchLead is how many cells show before a match that had to be scrolled to.
	matchLead    = 12
	maxCached    = 400
	glimpseWidth = 70
)

// cells is a record's decoded text, kept so that a redraw decodes nothing.
type cells struct {
	key, value, headers draw.Line
	// match is the cell at which the value's first match begins, or -1.
	match int
}

// rowTable draws records as rows.
type rowTable struct {
	env     *pane.Env
	table   widget.Table[*record.Record]
	formats serde.Formats
	query   *query.Query
	cache   map[*record.Record]cells
	marks   map[*record.Record]draw.Line
	headers bool
	offset  int
	// layout is the time format for the rows on screen.
	layout string
}

const (
	keyColumn   = 3
	valueColumn = 4
)

func (t *rowTable) init(env *pane.Env) {
	t.env = env
	t.table.Columns = []widget.Column[*record.Record]{
		{Title: "TIME", Spare: 1, Cell: t.time},
		{Title: "P", Right: true, Spare: 3, Cell: func(r *record.Record, _ int) draw.Line { return draw.Textf(draw.Muted, "%d", r.Partition) }},
		{Title: "OFFSET", Right: true, Spare: 4, Cell: func(r *record.Record, _ int) draw.Line { return draw.Text(draw.Muted, format.Number(r.Offset)) }},
		keyColumn:   {Title: "KEY", Spare: 2, Cell: t.key},
		valueColumn: {Title: "VALUE", Flex: true, Cell: t.value},
		{Title: "HEADERS", Flex: true, Min: 8, Cell: func(r *record.Record, _ int) draw.Line {
			if !t.headers {
				return nil
			}
			return t.cells(r).headers
		}},
	}
}

func (t *rowTable) reset(view browse.View) {
	t.formats, t.query, t.cache, t.offset = view.Formats, view.Query, nil, 0
	t.table.Forget()
}

func (t *rowTable) toggleHeaders() {
	t.headers = !t.headers
	t.table.Forget()
}

func (t *rowTable) shift(direction int) {
	widest := 0
	for _, c := range t.cache {
		widest = max(widest, c.value.Width())
	}
	t.offset = max(min(t.offset+direction*shiftCells, widest-shiftCells), 0)
}

func (t *rowTable) render(rows []*record.Record, selected int, focused bool, width int) []draw.Line {
	if t.cache == nil || len(t.cache) > maxCached {
		t.cache = map[*record.Record]cells{}
	}
	if layout := timeLayout(rows, t.env.Now()); layout != t.layout {
		t.layout = layout
		t.table.Forget()
	}
	// Beside the topic list the pane is only a glimpse, and the value matters more than the offset.
	t.table.Columns[keyColumn].Max, t.table.Columns[valueColumn].Min = max(width/5, 12), 12
	if width < glimpseWidth {
		t.table.Columns[valueColumn].Min = width / 2
	}
	return t.table.Render(rows, widget.Selection{Row: selected, Focused: focused}, width, widget.Title)
}

// timeLayout leaves out the date only where a seek would assume the right one.
func timeLayout(rows []*record.Record, now time.Time) string {
	layout := "15:04:05.000"
	for _, r := range rows {
		switch at := time.UnixMilli(r.Timestamp).In(now.Location()); {
		case r.Timestamp < 0:
		case at.Year() != now.Year():
			return "2006-01-02 15:04:05.000"
		case at.YearDay() != now.YearDay():
			layout = "01-02 15:04:05.000"
		}
	}
	return layout
}

func (t *rowTable) time(r *record.Record, _ int) draw.Line {
	if r.Timestamp < 0 {
		return draw.Text(draw.Muted, "no time")
	}
	return draw.Text(draw.Plain, time.UnixMilli(r.Timestamp).In(t.env.Zone).Format(t.layout))
}

// key gives a null key no width of its own, so that the column hides where all are null.
func (t *rowTable) key(r *record.Record, width int) draw.Line {
	switch {
	case width > 0:
		return t.cells(r).key
	case r.Key == nil:
		return nil
	}
	return t.cells(r).key.Fit(max(t.cells(r).key.Width(), draw.Value(serde.Null, nil).Width()))
}

// value ends in the names of the groups that stand at the record.
func (t *rowTable) value(r *record.Record, width int) draw.Line {
	mark := t.marks[r]
	if width == 0 {
		return draw.Concat(t.cells(r).value, mark)
	}
	mark = mark.Cut(max(width/2, width-t.cells(r).value.Width()))
	width -= mark.Width()
	return draw.Concat(t.scrolled(t.cells(r), width).Fit(width), mark)
}

func (t *rowTable) scrolled(c cells, width int) draw.Line {
	from := t.offset
	if from == 0 && c.match > width-min(2*matchLead, width/2) && c.value.Width() > width {
		from = min(c.match-min(matchLead, width/4), c.value.Width()-width)
	}
	if from <= 0 {
		return c.value
	}
	return draw.Concat(draw.Text(draw.Muted, "…"), c.value.Slice(from+1, from+width+1))
}

func (t *rowTable) cells(r *record.Record) cells {
	c, cached := t.cache[r]
	if cached {
		return c
	}
	c.key, _ = t.cell(r, r.Key, t.formats.Key)
	c.value, c.match = t.cell(r, r.Value, t.formats.Value)
	for _, h := range r.Headers {
		if c.headers.Width() > cellBytes {
			break
		}
		name, _ := t.highlight(draw.Data(draw.Muted, h.Key))
		value, _ := t.cell(r, h.Value, serde.Auto)
		c.headers = draw.Join(draw.Spaces(1), c.headers, draw.Concat(name, draw.Text(draw.Muted, "="), value))
	}
	t.cache[r] = c
	return c
}

func (t *rowTable) cell(r *record.Record, data []byte, as serde.Format) (line draw.Line, match int) {
	var value serde.Value
	var note draw.Line
	if browse.Clipped(r, data) {
		value, note = as.DecodeHead(data), draw.Text(draw.Warning, "["+format.Bytes(r.Size())+"] ")
	} else if value = as.Decode(data); value.Err != nil {
		note = draw.Text(draw.Bad, "[not "+as.String()+"] ")
	}
	text, from := value.Line(), 0
	if t.query != nil {
		// Draw the part with the match, however far in that is.
		if at := t.query.First(text); at > cellBytes/2 {
			for from = at - 4*matchLead; from > 0 && !utf8.RuneStart(text[from]); {
				from--
			}
		}
	}
	piece := text[from:min(from+cellBytes, len(text))]
	if line = draw.Value(value.Shape, piece); value.Shape == serde.Document {
		line = draw.JSON(piece, draw.EndsInString(text[:from], false))
	}
	if from > 0 {
		note = draw.Concat(note, draw.Text(draw.Muted, "…"))
	}
	line, match = t.highlight(line)
	if match >= 0 {
		match += note.Width()
	}
	return draw.Concat(note, line), match
}

func (t *rowTable) highlight(line draw.Line) (marked draw.Line, first int) {
	if t.query == nil {
		return line, -1
	}
	text := line.String()
	ranges := t.query.Ranges(text)
	if ranges == nil {
		return line, -1
	}
	return line.Mark(ranges, draw.Match), draw.Data(draw.Plain, text[:ranges[0][0]]).Width()
}
