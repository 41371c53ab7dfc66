package groups

import (
	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/kafka/lag"
	"kscout/kafka/record"
	"kscout/keymap"
	"kscout/tui/draw"
	"kscout/tui/pane"
	"kscout/tui/widget"
)

// section is one of the detail's three tables.
type section int

const (
	partitionSection section = iota
	memberSection
	eventSection
	sections
)

var sectionNames = [sections]string{"partitions", "members", "timeline"}

// table is what the detail needs of a widget.List, whatever its rows are.
type table interface {
	Resize(draw.Size)
	View(focused bool, none string) []draw.Line
	Bindings(*pane.Env) []pane.Binding
	Filtered() draw.Line
	Count(thing string) draw.Line
	Len() int
	Reset()
}

// Detail shows one group: its verdict, a chart, and its partitions, members and timeline.
type Detail struct {
	env    *pane.Env
	name   string
	report *lag.Report
	size   draw.Size

	partitions widget.List[record.TopicPartition, lag.Partition]
	members    widget.List[string, kafka.Member]
	events     widget.List[lag.Event, lag.Event]
	// section has the keys and the most room. heights is the rows of each.
	section     section
	heights     [sections]int
	chartHeight int
}

func newDetail(env *pane.Env) *Detail {
	d := &Detail{env: env}
	d.defineTables()
	return d
}

func (d *Detail) tables() [sections]table {
	return [sections]table{&d.partitions, &d.members, &d.events}
}

func (d *Detail) show(name string) {
	if name != d.name {
		d.name, d.report, d.section = name, nil, partitionSection
		for _, t := range d.tables() {
			t.Reset()
		}
	}
}

// Sync implements pane.Pane.
func (d *Detail) Sync(size draw.Size) {
	if d.size = size; size.Empty() || d.env.Lag.Value == nil {
		return
	}
	d.env.Lag.Watched, d.env.Lag.Wanted.Detail = true, d.name
	if report := d.env.Lag.Value.Report(d.name); report != d.report {
		if d.report = report; report != nil {
			d.setRows()
		}
	}
	if d.report != nil {
		d.divide()
	}
}

// divide gives the chosen table what it needs first, and the others what is left.
func (d *Detail) divide() {
	room := d.size.Height - len(d.summary())
	if d.chartHeight = min(room/4, 8); d.chartHeight < 3 || len(d.report.History) == 0 {
		d.chartHeight = 0
	}
	room -= d.chartHeight
	tables := d.tables()
	d.heights = [sections]int{}
	d.heights[d.section] = min(max(tables[d.section].Len(), 1)+1, room)
	room -= d.heights[d.section]
	for s, t := range tables {
		if others := 2 - s/2; section(s) != d.section && t.Len() > 0 {
			// The timeline keeps a little room when the members could take it all.
			if height := min(t.Len()+1, room-1-(others-1)*min(d.events.Len(), 1)*min(room/2, 3)); height >= 2 {
				d.heights[s] = height
				room -= height + 1
			}
		}
		t.Resize(draw.Size{Width: d.size.Width, Height: d.heights[s]})
	}
}

func (d *Detail) summary() []draw.Line {
	r, width := d.report, d.size.Width-2
	style := verdictStyle(r.Verdict)
	lines := draw.Paragraph(style&^draw.Bold, r.Verdict.String()+": "+r.Evidence, width)
	lines[0] = lines[0].Mark([][2]int{{0, len(r.Verdict.String())}}, style|draw.Bold)
	figure := func(label string, value draw.Line) draw.Line {
		if value == nil {
			return nil
		}
		return draw.Concat(draw.Text(draw.Muted, label+" "), value)
	}
	lines = append(lines, draw.Dotted(figure("lag", groupLag(r, 0)), figure("oldest unread", groupAge(r, 0)),
		figure("write", rate(r.Write)), figure("read", rate(r.Read)), figure("caught up", catchUp(r))))
	for _, warning := range r.Warnings {
		lines = append(lines, draw.Text(draw.Warning, warning))
	}
	for i, line := range lines {
		lines[i] = draw.Concat(draw.Spaces(1), line)
	}
	return lines
}

// Title implements pane.Pane.
func (d *Detail) Title() draw.Line {
	title := draw.Text(draw.Bold, "Group "+d.name)
	r := d.report
	if r == nil {
		return title
	}
	var assignor string
	if r.Description != nil {
		assignor = r.Description.Assignor
	}
	return draw.Dotted(title, draw.Text(draw.Plain, r.State), draw.Text(draw.Muted, string(r.Type)), draw.Text(draw.Muted, assignor),
		draw.Textf(draw.Muted, "broker %d", r.Coordinator), d.tables()[d.section].Filtered())
}

// Status implements pane.Pane.
func (d *Detail) Status() draw.Line {
	if d.report == nil {
		return nil
	}
	stale := d.env.Lag.Staleness()
	if r := d.report; r.Err != nil && !r.At.IsZero() {
		stale = draw.Text(draw.Bad, "figures are from "+format.Ago(r.At, d.env.Now()))
	}
	var owner draw.Line
	if p, ok := d.partitions.Current(); ok && d.section == partitionSection && p.Owner != nil {
		owner = draw.Text(draw.Muted, p.String()+" is with "+p.Owner.Name())
	}
	return draw.Dotted(stale, d.tables()[d.section].Count([sections]string{"partition", "member", "event"}[d.section]), owner)
}

// View implements pane.Pane.
func (d *Detail) View(focused bool) []draw.Line {
	r := d.report
	if r == nil {
		return draw.Notice(draw.Warning, "the cluster no longer lists this group", d.size)
	}
	lines := append(d.summary(), chart(r.History, verdictStyle(r.Verdict)&^draw.Bold, draw.Size{Width: d.size.Width, Height: d.chartHeight})...)
	none := [sections]string{"no commit and no assignment", "no members", "nothing has happened while watching"}
	if r.Description == nil {
		none[memberSection] = "loading…"
	} else if r.Description.Err != nil {
		none[memberSection] = r.Description.Err.Error()
	}
	first := true
	for s, t := range d.tables() {
		if d.heights[s] <= 0 {
			continue
		}
		if !first {
			lines = append(lines, nil)
		}
		first = false
		rows := draw.Fill(t.View(focused && section(s) == d.section, none[s]), draw.Size{Width: d.size.Width, Height: d.heights[s]})
		if section(s) != d.section {
			d.sideline(rows, t.Len())
		}
		lines = append(lines, rows...)
	}
	return lines
}

// sideline takes the cursor out of a table that does not have the keys, and says what it leaves out.
func (d *Detail) sideline(rows []draw.Line, total int) {
	for i, row := range rows {
		rows[i] = draw.Concat(draw.Spaces(1), row.Slice(1, d.size.Width))
	}
	if hidden := total - (len(rows) - 1); hidden > 0 {
		more := draw.Textf(draw.Muted, " %d more ", hidden)
		rows[0] = draw.Concat(rows[0].Slice(0, d.size.Width-more.Width()), more)
	}
}

// Bindings implements pane.Pane.
func (d *Detail) Bindings() []pane.Binding {
	next := (d.section + 1) % sections
	bindings := []pane.Binding{{Action: keymap.View, Hint: true, Label: sectionNames[next], Run: func() { d.section = next }}}
	if p, ok := d.partitions.Current(); ok && d.section == partitionSection {
		label := "first unread record"
		if p.Lag == 0 {
			label = "newest records"
		}
		bindings = append([]pane.Binding{{Action: keymap.Open, Hint: true, Label: label, Run: func() { d.openUnread(p) }}}, bindings...)
	}
	return append(bindings, d.tables()[d.section].Bindings(d.env)...)
}

func (d *Detail) openUnread(p lag.Partition) {
	d.partitions.Select(p.TopicPartition)
	view := d.env.ViewOf(p.Topic)
	if view.Partitions = (record.Partitions{p.Partition}); p.Lag > 0 {
		view.From = record.Position{Kind: record.AtOffset, Offset: p.Next}
	}
	// What is in the way is then the open transaction itself.
	if p.Lag > 0 && p.Lag == p.Withheld {
		view.Isolation = kafka.ReadUncommitted
	}
	d.env.Browse(view)
}
