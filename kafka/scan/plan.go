package scan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/kafka/record"
	"kscout/kafka/worker"
)

// Range is a read as the user words it.
type Range struct {
	Topic      string
	Partitions record.Partitions
	// An unset From is the start, and an unset To the end.
	From, To  record.Position
	Isolation kafka.Isolation
	// TrustTimestamps lets a time in To end each partition at its first later
	// record. Otherwise the rest is read too, since earlier ones may follow.
	TrustTimestamps bool
	Patience        time.Duration
}

// Plan is a Range in offsets, as they were at one moment.
type Plan struct {
	Range Range
	Topic kafka.Topic
	// Extents holds the partitions to read, and the cuts have the same keys.
	Extents  kafka.Extents
	From, To Cut
	// Gaps are chosen partitions that could not be reached.
	Gaps []Gap

	client *kafka.Client
	// uncommitted are chosen partitions that were left out because a group has no commit there.
	uncommitted record.Partitions
}

// Plan asks the cluster where the range lies. It fails only if no chosen partition can be read.
func (r Range) Plan(ctx context.Context, client *kafka.Client) (*Plan, error) {
	topic, err := client.Topic(ctx, r.Topic)
	if err != nil {
		return nil, err
	}
	p := &Plan{Range: r, Topic: topic, client: client, Extents: kafka.Extents{}}
	if err := p.checkPartitions(r.Partitions, ""); err != nil {
		return nil, err
	}
	for _, partition := range topic.Partitions {
		if r.Partitions.Has(partition.Partition) {
			p.Extents[partition.TopicPartition] = kafka.Extent{}
		}
	}
	from, err := p.narrow(ctx, r.From)
	if err != nil {
		return nil, err
	}
	to, err := p.narrow(ctx, r.To)
	if err != nil {
		return nil, err
	}
	p.Range.From, p.Range.To = from, to

	p.retry(ctx, func(ctx context.Context, partitions []kafka.Partition, failed func(record.TopicPartition, error)) {
		for tp, extent := range client.Extents(ctx, partitions) {
			p.Extents[tp] = extent
			failed(tp, extent.Err)
		}
	})
	p.To = p.resolveTo(ctx)
	p.From = p.resolveFrom(ctx)
	for _, cut := range []Cut{p.From, p.To} {
		maps.DeleteFunc(cut, func(tp record.TopicPartition, _ int64) bool { _, kept := p.Extents[tp]; return !kept })
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(p.Extents) == 0 && len(p.Gaps) > 0:
		return nil, fmt.Errorf("cannot read %s: %w", r.Topic, p.Gaps[0].Err)
	}
	return p, nil
}

// Spec is the forward scan of the whole range.
func (p *Plan) Spec() Spec {
	return Spec{
		Topics: []kafka.Topic{p.Topic}, From: p.From, To: p.To, Within: within(p.Range.From, p.Range.To),
		Isolation: p.Range.Isolation, Patience: p.Range.Patience,
	}
}

// Until is the part of Spec's Within that comes from To.
func (p *Plan) Until() func(*record.Record) bool { return within(record.Position{}, p.Range.To) }

// WholeTopic reports whether every partition was chosen, so that new ones are too.
func (p *Plan) WholeTopic() bool {
	return p.Range.Partitions == nil && p.Range.From.Kind != record.AtOffsets && p.Range.To.Kind != record.AtOffsets
}

// Starts is the cut before the oldest records.
func (p *Plan) Starts() Cut {
	return p.cut(func(_ record.TopicPartition, e kafka.Extent) int64 { return e.Start })
}

// Ends is the cut after the newest records that can be read.
func (p *Plan) Ends() Cut {
	return p.cut(func(_ record.TopicPartition, e kafka.Extent) int64 { return e.Readable(p.Range.Isolation) })
}

func (p *Plan) cut(at func(record.TopicPartition, kafka.Extent) int64) Cut {
	cut := make(Cut, len(p.Extents))
	for tp, extent := range p.Extents {
		cut[tp] = at(tp, extent)
	}
	return cut
}

// Remark says why the read ends sooner, or holds less, than one would
// expect. It is empty where there is nothing to explain.
func (p *Plan) Remark() string {
	var open record.Partitions
	// An offset this large is more likely milliseconds since 1970.
	const leastTimestamp = 1e12
	var withheld, held, removed, highest int64
	for _, tp := range p.Extents.Sorted() {
		extent := p.Extents[tp]
		if end := extent.Readable(p.Range.Isolation); end < extent.End {
			open = append(open, tp.Partition)
			withheld += extent.End - end
		}
		held += extent.End - extent.Start
		removed += extent.Start
		highest = max(highest, extent.End)
	}
	switch {
	case open != nil:
		return fmt.Sprintf("an open transaction holds back %s in %s", format.Plural(withheld, "offset"), open.Label())
	case held == 0 && removed > 0:
		return "retention or a deletion removed every record"
	case p.Range.From.Kind == record.AtOffset && p.Range.From.Offset > highest && p.Range.From.Offset >= leastTimestamp:
		return fmt.Sprintf("that offset is past the end; for a time write @%d", p.Range.From.Offset)
	case p.uncommitted != nil:
		return "the group has no commit in " + p.uncommitted.Label()
	}
	return ""
}

func (p *Plan) checkPartitions(numbers []int32, hint string) error {
	for _, number := range numbers {
		if _, exists := p.Topic.Partition(number); !exists {
			return fmt.Errorf("topic %q has no partition %d: it has %s, counted from 0%s",
				p.Topic.Name, number, format.Plural(len(p.Topic.Partitions), "partition"), hint)
		}
	}
	return nil
}

// narrow leaves out the partitions that a position does not name, and turns a
// group into its offsets.
func (p *Plan) narrow(ctx context.Context, at record.Position) (record.Position, error) {
	none := errors.New("the position names none of the chosen partitions")
	if at.Topic != "" && at.Topic != p.Topic.Name {
		return at, fmt.Errorf("that record is in topic %q, and this is %q", at.Topic, p.Topic.Name)
	}
	if at.Kind == record.AtGroup {
		commits := p.client.GroupCommits(ctx, at.Group)
		// A coordinator that has just been chosen takes a moment to load.
		for began := time.Now(); kafka.Transient(commits.Err) && time.Since(began) < p.Range.Patience && worker.Sleep(ctx, backoff(began)); {
			commits = p.client.GroupCommits(ctx, at.Group)
		}
		if commits.Err != nil {
			return at, fmt.Errorf("group %q: %w", at.Group, commits.Err)
		}
		none = fmt.Errorf("group %q has no commit in %s of topic %q", at.Group, p.Range.Partitions.Label(), p.Topic.Name)
		if p.Range.Partitions == nil {
			none = fmt.Errorf("group %q has no commit in topic %q", at.Group, p.Topic.Name)
		}
		at = record.Position{Kind: record.AtOffsets, Offsets: map[int32]int64{}}
		for _, tp := range p.Extents.Sorted() {
			if offset, committed := commits.Offsets[tp]; committed {
				at.Offsets[tp.Partition] = offset
			} else {
				p.uncommitted = append(p.uncommitted, tp.Partition)
			}
		}
		slices.Sort(p.uncommitted)
	}
	if at.Kind != record.AtOffsets {
		return at, nil
	}
	hint := ""
	for hour, minute := range at.Offsets {
		if len(at.Offsets) == 1 && hour < 24 && minute >= 0 && minute < 60 {
			hint = fmt.Sprintf("; for a time write @%d:%02d", hour, minute)
		}
	}
	if err := p.checkPartitions(slices.Sorted(maps.Keys(at.Offsets)), hint); err != nil {
		return at, err
	}
	maps.DeleteFunc(p.Extents, func(tp record.TopicPartition, _ kafka.Extent) bool {
		_, named := at.Offsets[tp.Partition]
		return !named
	})
	if len(p.Extents) == 0 {
		return at, none
	}
	return at, nil
}

// retry calls ask for the plan's partitions, then with fresh metadata for
// those that failed, until patience ends. Those that still fail become gaps.
func (p *Plan) retry(ctx context.Context, ask func(ctx context.Context, partitions []kafka.Partition, failed func(record.TopicPartition, error))) {
	began := time.Now()
	for pending := p.Extents.Sorted(); len(pending) > 0; {
		partitions := make([]kafka.Partition, len(pending))
		for i, tp := range pending {
			partitions[i], _ = p.Topic.Partition(tp.Partition)
		}
		pending = nil
		attempt, cancel := context.WithTimeout(ctx, max(p.Range.Patience, silence))
		ask(attempt, partitions, func(tp record.TopicPartition, err error) {
			switch {
			case err == nil:
			case kafka.Transient(err) && time.Since(began) < p.Range.Patience && ctx.Err() == nil:
				pending = append(pending, tp)
			default:
				p.giveUp(Gap{TopicPartition: tp, Err: err})
			}
		})
		if cancel(); len(pending) == 0 {
			return
		}
		worker.Sleep(ctx, backoff(began))
		if topic, err := p.client.Topic(ctx, p.Topic.Name); err == nil && topic.Updates(p.Topic) {
			p.Topic = topic
		}
	}
}

func (p *Plan) giveUp(gap Gap) {
	delete(p.Extents, gap.TopicPartition)
	p.Gaps = append(p.Gaps, gap)
}
