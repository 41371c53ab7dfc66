package groups

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/kafka/lag"
	"kscout/kafka/record"
	"kscout/tui/draw"
	"kscout/tui/widget"
)

func (d *Detail) defineTables() {
	d.partitions.Key = func(p lag.Partition) record.TopicPartition { return p.TopicPartition }
	d.partitions.Text = func(p lag.Partition) string {
		return p.String() + " " + owner(p, 0).String() + " " + note(p, 0).String()
	}
	d.partitions.Columns = []widget.Column[lag.Partition]{
		{
			Title: "PARTITION", Flex: true, Min: 12, Cell: partitionName,
			Compare: func(a, b lag.Partition) int { return a.Compare(b.TopicPartition) },
		},
		{Title: "COMMIT", Right: true, Spare: 2, Cell: number(func(p lag.Partition) (int64, bool) { return p.Committed, p.HasCommit })},
		{Title: "END", Right: true, Spare: 3, Cell: number(func(p lag.Partition) (int64, bool) { return p.End, p.Err == nil })},
		{
			Title: "LAG", Right: true, Cell: number(func(p lag.Partition) (int64, bool) { return p.Lag, p.Measured() }),
			Compare: func(a, b lag.Partition) int { return cmp.Compare(b.Lag, a.Lag) },
		},
		{Title: "AGE", Right: true, Cell: partitionAge, Compare: func(a, b lag.Partition) int { return cmp.Compare(b.Age, a.Age) }},
		{Title: "WRITE", Right: true, Spare: 5, Cell: func(p lag.Partition, _ int) draw.Line { return rate(p.Write) }},
		{Title: "READ", Right: true, Spare: 5, Cell: func(p lag.Partition, _ int) draw.Line { return rate(p.Read) }},
		{Title: "OWNER", Flex: true, Min: 20, Spare: 4, Cell: owner},
		{Title: "NOTE", Flex: true, Min: 14, Spare: 1, Cell: note},
	}

	d.members.Key = func(m kafka.Member) string { return m.ID }
	d.members.Text = func(m kafka.Member) string { return m.Name() + " " + assignment(m) }
	d.members.Columns = []widget.Column[kafka.Member]{
		{Title: "MEMBER", Flex: true, Min: 12, Cell: func(m kafka.Member, _ int) draw.Line { return draw.Text(draw.Plain, m.ClientID) }},
		{Title: "HOST", Spare: 1, Cell: func(m kafka.Member, _ int) draw.Line { return draw.Text(draw.Plain, m.Host) }},
		{Title: "LAG", Right: true, Cell: d.memberLag},
		{Title: "ASSIGNED", Flex: true, Min: 20, Cell: func(m kafka.Member, _ int) draw.Line { return draw.Text(draw.Plain, assignment(m)) }},
		{Title: "MEMBER ID", Flex: true, Min: 46, Spare: 2, Cell: func(m kafka.Member, _ int) draw.Line { return draw.Text(draw.Muted, m.ID) }},
	}

	d.events.Key = func(e lag.Event) lag.Event { return e }
	d.events.Columns = []widget.Column[lag.Event]{
		{Title: "TIME", Cell: func(e lag.Event, _ int) draw.Line {
			return draw.Text(draw.Muted, e.At.In(d.env.Zone).Format(time.TimeOnly))
		}},
		{Title: "WHILE WATCHING", Flex: true, Min: 20, Cell: func(e lag.Event, _ int) draw.Line { return draw.Text(draw.Plain, e.Text) }},
	}
}

func (d *Detail) setRows() {
	r := d.report
	d.partitions.SetRows(r.WorstFirst())
	if r.Description != nil {
		d.members.SetRows(r.Description.Members)
	}
	newestFirst := slices.Clone(r.Events)
	slices.Reverse(newestFirst)
	d.events.SetRows(newestFirst)
}

func number(of func(lag.Partition) (int64, bool)) func(lag.Partition, int) draw.Line {
	return func(p lag.Partition, _ int) draw.Line {
		if n, known := of(p); known {
			return draw.Text(draw.Plain, format.Number(n))
		}
		return draw.Text(draw.Muted, "-")
	}
}

func partitionName(p lag.Partition, _ int) draw.Line {
	if p.Verdict >= lag.Unknown {
		return draw.Text(verdictStyle(p.Verdict), p.String())
	}
	return draw.Text(draw.Plain, p.String())
}

func partitionAge(p lag.Partition, _ int) draw.Line {
	if !p.Aged {
		return nil
	}
	return draw.Text(draw.Plain, age(p.Age))
}

func owner(p lag.Partition, _ int) draw.Line {
	if p.Owner == nil {
		return nil
	}
	return draw.Text(draw.Plain, p.Owner.Name())
}

func note(p lag.Partition, _ int) draw.Line {
	var judged draw.Line
	if p.Verdict == lag.CatchingUp || p.Verdict == lag.Rewound || p.Verdict == lag.FallingBehind || p.Verdict == lag.Stalled {
		judged = draw.Text(verdictStyle(p.Verdict), p.Verdict.String())
	}
	return draw.Dotted(judged, draw.Text(draw.Warning, strings.Join(p.Notes(), ", ")))
}

func (d *Detail) memberLag(m kafka.Member, _ int) draw.Line {
	var sum int64
	for _, tp := range m.Assigned {
		if p := d.report.Partition(tp); p != nil {
			sum += p.Lag
		}
	}
	return draw.Text(draw.Plain, format.Number(sum))
}

// assignment is short: "orders 0-2, payments 1".
func assignment(m kafka.Member) string {
	var items []string
	var partitions record.Partitions
	for i, tp := range m.Assigned {
		if partitions = append(partitions, tp.Partition); i+1 == len(m.Assigned) || m.Assigned[i+1].Topic != tp.Topic {
			items, partitions = append(items, tp.Topic+" "+partitions.String()), nil
		}
	}
	return cmp.Or(strings.Join(items, ", "), "nothing")
}
