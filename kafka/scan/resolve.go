package scan

import (
	"context"
	"math"

	"kscout/kafka"
	"kscout/kafka/record"
)

func (p *Plan) resolveFrom(ctx context.Context) Cut {
	switch at := p.Range.From; at.Kind {
	case record.Unset:
		return p.Starts()
	case record.AtTime:
		cut, _ := p.firstSince(ctx, at.Time.UnixMilli())
		return cut
	case record.LastRecords:
		return p.lastRecords(ctx, int(at.Offset))
	default:
		return p.offsets(at)
	}
}

func (p *Plan) resolveTo(ctx context.Context) Cut {
	at := p.Range.To
	if at.Kind != record.AtTime {
		return p.offsets(at)
	}
	cut, firsts := p.firstSince(ctx, at.Time.UnixMilli())
	ends := p.Ends()
	for tp, first := range firsts {
		// The broker's own clock does not run backwards, but producers' clocks may.
		if !p.Range.TrustTimestamps && !first.Batch.AppendTime {
			cut[tp] = ends[tp]
		}
	}
	return cut
}

// offsets resolves a position that needs no reading, kept within each log.
func (p *Plan) offsets(at record.Position) Cut {
	return p.cut(func(tp record.TopicPartition, extent kafka.Extent) int64 {
		end := extent.Readable(p.Range.Isolation)
		offset, isOffset := offsetIn(at, tp)
		switch {
		case at.Kind == record.Earliest:
			offset = extent.Start
		case !isOffset:
			offset = end
		case offset < 0:
			offset += end
		}
		return clamp(offset, extent.Start, end)
	})
}

func offsetIn(at record.Position, tp record.TopicPartition) (int64, bool) {
	if at.Kind == record.AtOffsets {
		return at.Offsets[tp.Partition], true
	}
	return at.Offset, at.Kind == record.AtOffset
}

// within tests what offsets cannot: timestamps need not rise with them, and a
// follow may start at an offset that is not written yet.
func within(from, to record.Position) func(*record.Record) bool {
	since, before := int64(math.MinInt64), int64(math.MaxInt64)
	if from.Kind == record.AtTime {
		since = from.Time.UnixMilli()
	}
	if to.Kind == record.AtTime {
		before = to.Time.UnixMilli()
	}
	if _, byOffset := offsetIn(from, record.TopicPartition{}); !byOffset && from.Kind != record.AtTime && to.Kind != record.AtTime {
		return nil
	}
	return func(r *record.Record) bool {
		first, _ := offsetIn(from, r.TopicPartition)
		return r.Timestamp >= since && r.Timestamp < before && r.Offset >= first
	}
}

// firstSince finds each partition's first record at or after a time. The
// broker's answer is only a start: it may be a transaction marker or an
// aborted record, whose time says nothing about the records after it.
func (p *Plan) firstSince(ctx context.Context, milli int64) (Cut, map[record.TopicPartition]*record.Record) {
	cut := p.Ends()
	from := Cut{}
	p.retry(ctx, func(ctx context.Context, partitions []kafka.Partition, failed func(record.TopicPartition, error)) {
		var doubtful []kafka.Partition
		// Negative timestamps are commands.
		listed := p.client.ListOffsets(ctx, partitions, max(milli, 0), kafka.ReadUncommitted)
		for _, partition := range partitions {
			tp := partition.TopicPartition
			switch failed(tp, listed[tp].Err); {
			case listed[tp].Err != nil:
			case listed[tp].Offset != kafka.NoOffset:
				from[tp] = max(listed[tp].Offset, p.Extents[tp].Start)
			case p.Extents[tp].Start > 0:
				doubtful = append(doubtful, partition)
			}
		}
		// Kafka looks only in the first segment that is late enough. If a deletion
		// has hidden that one's records, it answers "none" though later segments have some.
		for tp, latest := range p.client.ListOffsets(ctx, doubtful, kafka.LatestRecord, kafka.ReadUncommitted) {
			if latest.Err == nil && latest.Timestamp >= milli {
				from[tp] = p.Extents[tp].Start
			}
		}
	})
	firsts := map[record.TopicPartition]*record.Record{}
	p.probe(ctx, Spec{
		From: from, To: cut, PerPartition: 1, Clip: 1,
		Within: func(r *record.Record) bool { return r.Timestamp >= milli },
	}, func(r *record.Record) { firsts[r.TopicPartition] = r })
	for tp, first := range firsts {
		cut[tp] = first.Offset
	}
	return cut, firsts
}

func (p *Plan) lastRecords(ctx context.Context, n int) Cut {
	cut := p.Ends()
	p.probe(ctx, Spec{From: p.Starts(), To: p.To, Direction: Backward, PerPartition: n, Clip: 1, Within: p.Until()},
		func(r *record.Record) { cut[r.TopicPartition] = r.Offset })
	return cut
}

// probe runs a scan that helps to place the plan. A partition that it cannot read is given up.
func (p *Plan) probe(ctx context.Context, spec Spec, each func(*record.Record)) {
	spec.Topics, spec.Isolation, spec.Patience = []kafka.Topic{p.Topic}, p.Range.Isolation, p.Range.Patience
	s := Start(ctx, p.client, spec)
	defer s.Close()
	for s.Next() {
		for _, hit := range s.Hits() {
			each(hit.Record)
		}
	}
	for _, gap := range s.Progress().Gaps {
		if gap.Expired() {
			p.Gaps = append(p.Gaps, gap)
		} else {
			p.giveUp(gap)
		}
	}
}
