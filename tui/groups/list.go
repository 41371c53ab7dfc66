// Package groups is the pane that lists groups by how they are doing, and the detail of one.
package groups

import (
	"cmp"
	"strings"

	"kscout/kafka/format"
	"kscout/kafka/lag"
	"kscout/keymap"
	"kscout/tui/draw"
	"kscout/tui/pane"
	"kscout/tui/widget"
)

// explanationRows is how much of the pane explains the selected group.
const explanationRows = 2

// List is the groups, worst first.
type List struct {
	env *pane.Env
	// topic limits the list to that topic's readers, if set.
	topic    string
	snapshot *lag.Snapshot
	list     widget.List[string, *lag.Report]
	detail   *Detail
	size     draw.Size
}

// NewList returns the list of every group, or with a topic of those that read it.
func NewList(env *pane.Env, topic string) *List {
	l := &List{env: env, topic: topic, detail: newDetail(env)}
	l.list.Key = func(r *lag.Report) string { return r.Name }
	l.list.Text = func(r *lag.Report) string {
		return r.Name + " " + r.Verdict.String() + " " + strings.Join(r.Topics, " ")
	}
	l.list.Columns = []widget.Column[*lag.Report]{
		{Title: "GROUP", Flex: true, Min: 16, Cell: groupName, Compare: func(a, b *lag.Report) int { return strings.Compare(a.Name, b.Name) }},
		{Title: "VERDICT", Cell: func(r *lag.Report, _ int) draw.Line { return verdict(r) }},
		{Title: "LAG", Right: true, Cell: groupLag, Compare: func(a, b *lag.Report) int { return cmp.Compare(b.Lag, a.Lag) }},
		{Title: "AGE", Right: true, Spare: 1, Cell: groupAge, Compare: func(a, b *lag.Report) int { return cmp.Compare(b.Age, a.Age) }},
		{Title: "TREND", Spare: 3, Cell: func(r *lag.Report, _ int) draw.Line { return sparkline(r.History, verdictStyle(r.Verdict)&^draw.Bold) }},
		{Title: "WRITE", Right: true, Spare: 2, Cell: func(r *lag.Report, _ int) draw.Line { return rate(r.Write) }},
		{Title: "READ", Right: true, Spare: 2, Cell: func(r *lag.Report, _ int) draw.Line { return rate(r.Read) }},
		{Title: "ETA", Right: true, Spare: 5, Cell: func(r *lag.Report, _ int) draw.Line { return catchUp(r) }},
		{Title: "MEM", Right: true, Spare: 4, Cell: memberCount},
		{Title: "STATE", Spare: 6, Max: 12, Cell: func(r *lag.Report, _ int) draw.Line { return draw.Text(draw.Muted, r.State) }},
		{Title: "TYPE", Spare: 8, Cell: func(r *lag.Report, _ int) draw.Line { return draw.Text(draw.Muted, string(r.Type)) }},
		{Title: "TOPICS", Flex: true, Min: 10, Spare: 7, Cell: func(r *lag.Report, _ int) draw.Line {
			return draw.Text(draw.Muted, strings.Join(r.Topics[:min(len(r.Topics), 8)], ", "))
		}},
	}
	return l
}

// Sync implements pane.Pane.
func (l *List) Sync(size draw.Size) {
	if l.size = size; size.Empty() {
		return
	}
	feed := &l.env.Lag
	if l.snapshot != feed.Value {
		if l.snapshot = feed.Value; l.topic == "" {
			l.list.SetRows(l.snapshot.Reports)
		} else {
			l.list.SetRows(feed.Readers(l.topic))
		}
	}
	l.list.Resize(draw.Size{Width: size.Width, Height: size.Height - l.explained()})
	feed.Watched = true
	for _, r := range l.list.Visible() {
		feed.Wanted.Groups = append(feed.Wanted.Groups, r.Name)
	}
	if current, ok := l.list.Current(); ok {
		l.detail.show(current.Name)
	}
}

// explained is the rows given to the explanation, which the preview makes needless.
func (l *List) explained() int {
	if !l.detail.size.Empty() || l.size.Height < 4*explanationRows {
		return 0
	}
	return explanationRows
}

// Preview gets what a short list leaves.
func (l *List) Preview(height int) (pane.Pane, int) {
	const frameAndHeading, leastList = 3, 10
	if l.list.Len() == 0 {
		return nil, 0
	}
	return l.detail, max(height/2, height-max(l.list.Len()+frameAndHeading, leastList))
}

// Title implements pane.Pane.
func (l *List) Title() draw.Line {
	if l.topic != "" {
		return draw.Dotted(draw.Text(draw.Key, "Groups"), draw.Text(draw.Plain, "reading "+l.topic), l.list.Filtered())
	}
	return l.list.Filtered()
}

// Status implements pane.Pane.
func (l *List) Status() draw.Line {
	if l.snapshot == nil {
		return nil
	}
	var missing, order draw.Line
	if l.snapshot.Err != nil {
		missing = draw.Text(draw.Bad, l.snapshot.Err.Error())
	}
	if l.list.SortedBy() == "" {
		order = draw.Text(draw.Muted, "worst first")
	}
	return draw.Dotted(l.env.Lag.Staleness(), missing, l.list.Count("group"), order)
}

// View implements pane.Pane.
func (l *List) View(focused bool) []draw.Line {
	if l.snapshot == nil {
		return l.env.Lag.Placeholder(l.size)
	}
	none := "the cluster lists no groups that you may see"
	if l.snapshot.Err != nil {
		none = l.snapshot.Err.Error()
	} else if l.topic != "" {
		none = "no group has a commit in " + l.topic
	}
	lines := l.list.View(focused, none)
	current, ok := l.list.Current()
	if !ok || l.explained() == 0 {
		return lines
	}
	lines = draw.Fill(lines, draw.Size{Width: l.size.Width, Height: l.size.Height - explanationRows})
	for _, row := range draw.Paragraph(verdictStyle(current.Verdict)&^draw.Bold, current.Name+": "+current.Explanation(), l.size.Width-2) {
		lines = append(lines, draw.Concat(draw.Spaces(1), row))
	}
	return lines
}

// Bindings implements pane.Pane.
func (l *List) Bindings() []pane.Binding {
	current, ok := l.list.Current()
	if !ok {
		return l.list.Bindings(l.env)
	}
	return append([]pane.Binding{{Action: keymap.Open, Hint: true, Label: "detail", Run: func() {
		l.list.Select(current.Name)
		l.env.Push(l.detail)
	}}}, l.list.Bindings(l.env)...)
}

// Attention is the header's word on the groups, or is empty if all is well.
func Attention(env *pane.Env) draw.Line {
	if env.Lag.Value == nil || env.Lag.Value.Attention == 0 {
		return nil
	}
	if n := env.Lag.Value.Attention; n > 1 {
		return draw.Text(draw.Warning|draw.Bold, format.Plural(n, "group")+" need attention")
	}
	return draw.Text(draw.Warning|draw.Bold, "1 group needs attention")
}
