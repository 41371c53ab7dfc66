// Package partitions is the pane that lists the partitions of the chosen topic.
package partitions

import (
	"cmp"
	"context"
	"slices"
	"time"

	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/kafka/record"
	"kscout/kafka/worker"
	"kscout/keymap"
	"kscout/tui/draw"
	"kscout/tui/pane"
	"kscout/tui/widget"
)

var pace = worker.Pace{Delay: pane.Settle, Every: 1500 * time.Millisecond, Slowest: 10 * time.Second}

// barWidth is the most that the skew bar takes.
const barWidth = 40

type row struct {
	kafka.Partition
	kafka.Extent
	bytes int64
	sized bool
	// share is the row's count beside the largest.
	share  float64
	writes *kafka.Meter
}

func (r row) offsets() int64 { return r.End - r.Start }

// Pane lists one topic's partitions.
type Pane struct {
	env    *pane.Env
	topic  string
	stats  pane.Live[kafka.Stats]
	list   widget.List[int32, row]
	meters map[int32]*kafka.Meter
	// skew is the largest partition's count over the mean.
	skew float64
	size draw.Size
}

// New returns the pane.
func New(env *pane.Env) *Pane {
	p := &Pane{env: env}
	p.list.Key = func(r row) int32 { return r.Partition.Partition }
	p.list.Text = func(r row) string { return format.Number(int64(r.Partition.Partition)) + " " + state(r, 0).String() }
	p.list.Columns = []widget.Column[row]{
		{Title: "P", Right: true, Cell: func(r row, _ int) draw.Line { return draw.Textf(draw.Plain, "%d", r.Partition.Partition) }},
		{Title: "LEADER", Right: true, Spare: 3, Cell: leader, Compare: func(a, b row) int { return cmp.Compare(a.Leader, b.Leader) }},
		{Title: "REPLICAS", Spare: 6, Max: 16, Cell: replicas},
		{Title: "ISR", Right: true, Cell: inSync},
		{Title: "START", Right: true, Spare: 5, Cell: known(func(r row) draw.Line { return draw.Text(draw.Plain, format.Number(r.Start)) })},
		{Title: "END", Right: true, Spare: 4, Cell: known(func(r row) draw.Line { return draw.Text(draw.Plain, format.Number(r.End)) })},
		{Title: "SIZE", Right: true, Spare: 7, Cell: size, Compare: func(a, b row) int { return cmp.Compare(b.bytes, a.bytes) }},
		{Title: "RATE", Right: true, Spare: 9, Cell: known(func(r row) draw.Line { return widget.Rate(r.writes) })},
		{
			Title: "RECORDS", Right: true, Cell: known(func(r row) draw.Line { return widget.Estimate(r.offsets(), format.Number) }),
			Compare: func(a, b row) int { return cmp.Compare(b.offsets(), a.offsets()) },
		},
		{Title: "SKEW", Flex: true, Min: 6, Spare: 1, Cell: bar},
		{Title: "STATE", Flex: true, Min: 8, Spare: 2, Cell: state},
	}
	return p
}

func known(cell func(row) draw.Line) func(row, int) draw.Line {
	return func(r row, _ int) draw.Line {
		if r.Err != nil {
			return widget.Unknown
		}
		return cell(r)
	}
}

func leader(r row, _ int) draw.Line {
	if r.Offline() {
		return draw.Text(draw.Bad, "none")
	}
	return draw.Textf(draw.Plain, "%d", r.Leader)
}

// replicas marks those that are out of sync.
func replicas(r row, _ int) draw.Line {
	var ids []draw.Line
	for _, id := range r.Replicas {
		if slices.Contains(r.ISR, id) {
			ids = append(ids, draw.Textf(draw.Plain, "%d", id))
		} else {
			ids = append(ids, draw.Textf(draw.Bad, "%d!", id))
		}
	}
	return draw.Join(draw.Text(draw.Plain, ","), ids...)
}

func inSync(r row, _ int) draw.Line {
	style := draw.Plain
	if r.UnderReplicated() || r.Offline() {
		style = draw.Bad
	}
	return draw.Textf(style, "%d/%d", len(r.ISR), len(r.Replicas))
}

func size(r row, _ int) draw.Line {
	if !r.sized {
		return nil
	}
	return draw.Text(draw.Plain, format.Bytes(r.bytes))
}

func bar(r row, width int) draw.Line { return draw.Bar(draw.Accent, r.share, cmp.Or(width, barWidth)) }

func state(r row, _ int) draw.Line {
	switch {
	case r.Offline():
		return draw.Text(draw.Bad, "offline")
	case r.Err != nil:
		return draw.Text(draw.Bad, "no reply")
	case r.UnderReplicated():
		return draw.Text(draw.Warning|draw.Bold, "under-replicated")
	case r.Stable < r.End:
		return draw.Text(draw.Muted, "open txn")
	}
	return nil
}

// Sync implements pane.Pane.
func (p *Pane) Sync(size draw.Size) {
	if p.topic != p.env.Topic {
		p.topic, p.meters = p.env.Topic, map[int32]*kafka.Meter{}
		p.stats.Clear()
		p.list.Reset()
	}
	if p.size = size; size.Empty() || p.topic == "" {
		p.stats.Stop()
		return
	}
	p.list.Resize(size)
	client, topic := p.env.Client, p.topic
	p.stats.Watch(p.env.Worker, topic, pace, func(ctx context.Context) (kafka.Stats, error) {
		stats, err := client.Stats(ctx, topic)
		for _, t := range stats.Topics {
			err = cmp.Or(err, t.Err)
		}
		return stats, err
	}, p.setRows)
}

func (p *Pane) setRows() {
	stats := p.stats.Value
	var rows []row
	var largest, total int64
	for _, topic := range stats.Topics {
		for _, partition := range topic.Partitions {
			if p.meters[partition.Partition] == nil {
				p.meters[partition.Partition] = &kafka.Meter{}
			}
			r := row{Partition: partition, Extent: stats.Extents[partition.TopicPartition], writes: p.meters[partition.Partition]}
			if r.bytes, r.sized = stats.Sizes[partition.TopicPartition]; r.Err == nil {
				r.writes.Add(r.End, stats.At)
			}
			largest, total = max(largest, r.offsets()), total+r.offsets()
			rows = append(rows, r)
		}
	}
	for i := range rows {
		rows[i].share = float64(rows[i].offsets()) / float64(max(largest, 1))
	}
	p.skew = float64(largest) * float64(len(rows)) / float64(max(total, 1))
	p.list.SetRows(rows)
}

// Title implements pane.Pane.
func (p *Pane) Title() draw.Line {
	return draw.Dotted(draw.Text(draw.Plain, p.topic), p.list.Filtered())
}

// Status implements pane.Pane.
func (p *Pane) Status() draw.Line {
	current, ok := p.list.Current()
	var note draw.Line
	switch {
	case !ok:
		return nil
	case current.Err != nil:
		note = draw.Text(draw.Warning, current.Err.Error())
	case current.Stable < current.End:
		note = draw.Text(draw.Muted, "an open transaction begins at offset "+format.Number(current.Stable))
	case p.skew >= 1.5:
		note = draw.Textf(draw.Muted, "the largest is %.1fx the mean", p.skew)
	}
	return draw.Dotted(p.stats.Staleness(), p.list.Count("partition"), note)
}

// View implements pane.Pane.
func (p *Pane) View(focused bool) []draw.Line {
	switch {
	case p.topic == "":
		return draw.Notice(draw.Muted, "no topic is chosen", p.size)
	case !p.stats.Loaded():
		return p.stats.Placeholder(p.size)
	}
	return p.list.View(focused, "the topic has no partitions")
}

// Bindings implements pane.Pane.
func (p *Pane) Bindings() []pane.Binding {
	current, ok := p.list.Current()
	if !ok {
		return p.list.Bindings(p.env)
	}
	return append([]pane.Binding{{Action: keymap.Open, Hint: true, Label: "read this partition", Run: func() {
		view := p.env.ViewOf(p.topic)
		view.Partitions = record.Partitions{current.Partition.Partition}
		p.env.Browse(view)
	}}}, p.list.Bindings(p.env)...)
}
