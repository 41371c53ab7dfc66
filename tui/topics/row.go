package topics

import (
	"cmp"
	"strings"
	"time"

	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/tui/draw"
	"kscout/tui/widget"
)

const (
	countTitle = "RECORDS"
	sizeTitle  = "SIZE"
	rateTitle  = "RATE"
	// outdated is the age at which figures that scrolled out of sight are no longer shown.
	outdated = time.Minute
)

type row struct {
	kafka.Topic
	// measured is when the figures were read, and zero until they are.
	measured time.Time
	offsets  int64
	// err is why offsets is not known, and bytes is negative where it is not.
	err       error
	bytes     int64
	writes    kafka.Meter
	retention *kafka.Retention
}

func (r *row) update(topic kafka.Topic, stats kafka.Stats) {
	r.Topic, r.measured, r.offsets, r.bytes, r.err = topic, stats.At, 0, 0, nil
	var ends int64
	for _, p := range topic.Partitions {
		extent := stats.Extents[p.TopicPartition]
		r.err = cmp.Or(r.err, extent.Err)
		r.offsets += extent.End - extent.Start
		ends += extent.End
		if size, known := stats.Sizes[p.TopicPartition]; known && r.bytes >= 0 {
			r.bytes += size
		} else {
			r.bytes = -1
		}
	}
	if r.err == nil {
		r.writes.Add(ends, stats.At)
	}
}

func (r *row) problem() error {
	if r.retention != nil {
		return cmp.Or(r.Err, r.err, r.retention.Err)
	}
	return cmp.Or(r.Err, r.err)
}

func (r *row) rate() float64 {
	rate, _ := r.writes.Rate()
	return rate
}

func (r *row) replication() int {
	most := 0
	for _, p := range r.Partitions {
		most = max(most, len(p.Replicas))
	}
	return most
}

func columns() []widget.Column[*row] {
	return []widget.Column[*row]{
		{Title: "NAME", Flex: true, Min: 18, Cell: name},
		{
			Title: countTitle, Right: true, Spare: 1, Compare: func(a, b *row) int { return cmp.Compare(b.offsets, a.offsets) },
			Cell: figure(func(r *row) (draw.Line, bool) { return widget.Estimate(r.offsets, widget.Rounded), r.err == nil }),
		},
		{
			Title: sizeTitle, Right: true, Spare: 5, Compare: func(a, b *row) int { return cmp.Compare(b.bytes, a.bytes) },
			Cell: figure(func(r *row) (draw.Line, bool) { return draw.Text(draw.Plain, format.Bytes(r.bytes)), r.bytes >= 0 }),
		},
		{
			Title: rateTitle, Right: true, Spare: 3, Compare: func(a, b *row) int { return cmp.Compare(b.rate(), a.rate()) },
			Cell: figure(func(r *row) (draw.Line, bool) { return widget.Rate(&r.writes), r.err == nil }),
		},
		{
			Title: "PARTS", Right: true, Spare: 4, Compare: func(a, b *row) int { return len(b.Partitions) - len(a.Partitions) },
			Cell: func(r *row, _ int) draw.Line { return draw.Textf(draw.Plain, "%d", len(r.Partitions)) },
		},
		{Title: "RF", Right: true, Spare: 8, Cell: func(r *row, _ int) draw.Line { return draw.Textf(draw.Plain, "%d", r.replication()) }},
		{Title: "RETENTION", Spare: 7, Cell: retention},
		{Title: "HEALTH", Spare: 6, Cell: health, Compare: func(a, b *row) int {
			offlineA, underA := a.Trouble()
			offlineB, underB := b.Trouble()
			return cmp.Or(offlineB-offlineA, underB-underA)
		}},
	}
}

func figure(cell func(*row) (draw.Line, bool)) func(*row, int) draw.Line {
	return func(r *row, _ int) draw.Line {
		line, known := cell(r)
		switch {
		case time.Since(r.measured) > outdated:
			return draw.Text(draw.Muted, "·")
		case !known:
			return widget.Unknown
		}
		return line
	}
}

func health(r *row, _ int) draw.Line {
	switch offline, under := r.Trouble(); {
	case r.Err != nil:
		return draw.Text(draw.Bad, "error")
	case offline > 0:
		return draw.Textf(draw.Bad, "%d offline", offline)
	case kafka.Unreachable(r.err):
		return draw.Text(draw.Bad, "no reply")
	case under > 0:
		return draw.Textf(draw.Warning|draw.Bold, "%d under-rep.", under)
	}
	return draw.Text(draw.Muted, "ok")
}

func retention(r *row, _ int) draw.Line {
	switch {
	case r.retention == nil:
		return draw.Text(draw.Muted, "·")
	case r.retention.Err != nil:
		return widget.Unknown
	}
	var limits []string
	if r.retention.Compact {
		limits = append(limits, "compact")
	}
	if r.retention.Time > 0 {
		limits = append(limits, format.Duration(r.retention.Time))
	}
	if r.retention.Bytes > 0 {
		limits = append(limits, format.Bytes(r.retention.Bytes))
	}
	return draw.Text(draw.Plain, cmp.Or(strings.Join(limits, ", "), "forever"))
}

// name carries a mark of its own, because a narrow pane has no health column.
func name(r *row, _ int) draw.Line {
	switch offline, under := r.Trouble(); {
	case offline > 0:
		return draw.Text(draw.Bad, "! "+r.Name)
	case under > 0:
		return draw.Text(draw.Warning, "! "+r.Name)
	}
	return draw.Text(draw.Plain, r.Name)
}
