package kafka

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"kscout/kafka/record"
)

// Isolation says whether a read sees open and aborted transactions.
type Isolation int8

// ReadCommitted is the zero value, so that it is the default everywhere.
const (
	ReadCommitted Isolation = iota
	ReadUncommitted
)

func (i Isolation) wire() int8 { return int8(1 - i) }

// Timestamps that ListOffsets takes as commands.
const (
	LogEnd   = -1
	LogStart = -2
	// LatestRecord is the one with the highest timestamp.
	LatestRecord = -3
	// LocalLogStart is where the part of a tiered log on the broker's disk begins.
	LocalLogStart = -4
)

// NoOffset is listed where no record is as late as the timestamp.
const NoOffset = -1

// ListedOffset is one partition's answer to ListOffsets.
type ListedOffset struct {
	Offset, Timestamp int64
	Err               error
}

// ListOffsets finds the first offset at or after a timestamp in each
// partition, with one request for each leader. Every partition gets an entry.
func (c *Client) ListOffsets(ctx context.Context, partitions []Partition, timestamp int64, isolation Isolation) map[record.TopicPartition]ListedOffset {
	listed := make(map[record.TopicPartition]ListedOffset, len(partitions))
	for _, p := range partitions {
		listed[p.TopicPartition] = ListedOffset{Err: ErrOffline}
	}
	led := byLeader(partitions)
	eachBroker(ctx, led, func(ctx context.Context, leader int32, partitions []Partition) (*kmsg.ListOffsetsResponse, error) {
		return ask(ctx, c, leader, listOffsetsRequest(partitions, timestamp, isolation))
	}, func(leader int32, response *kmsg.ListOffsetsResponse, err error) {
		for _, p := range led[leader] {
			listed[p.TopicPartition] = ListedOffset{Err: cmp.Or(err, ErrNoAnswer)}
		}
		if err != nil {
			return
		}
		for _, t := range response.Topics {
			for _, p := range t.Partitions {
				listed[record.TopicPartition{Topic: t.Topic, Partition: p.Partition}] = ListedOffset{p.Offset, p.Timestamp, CodeError(p.ErrorCode)}
			}
		}
	})
	return listed
}

func listOffsetsRequest(partitions []Partition, timestamp int64, isolation Isolation) *kmsg.ListOffsetsRequest {
	req := kmsg.NewPtrListOffsetsRequest()
	req.IsolationLevel = isolation.wire()
	for _, p := range partitions {
		if n := len(req.Topics); n == 0 || req.Topics[n-1].Topic != p.Topic {
			req.Topics = append(req.Topics, kmsg.ListOffsetsRequestTopic{Topic: p.Topic})
		}
		asked := kmsg.NewListOffsetsRequestTopicPartition()
		asked.Partition, asked.Timestamp = p.Partition, timestamp
		topic := &req.Topics[len(req.Topics)-1]
		topic.Partitions = append(topic.Partitions, asked)
	}
	return req
}

// Extent is the offsets that a partition holds now.
type Extent struct {
	Start int64
	// Stable is where the oldest open transaction begins, or End where none is open.
	Stable int64
	// End is the high watermark.
	End int64
	Err error
}

// Readable returns the offset at which a read ends.
func (e Extent) Readable(isolation Isolation) int64 {
	if isolation == ReadCommitted {
		return e.Stable
	}
	return e.End
}

// Extents maps partitions to their offsets.
type Extents map[record.TopicPartition]Extent

// Sorted lists the partitions in order.
func (e Extents) Sorted() []record.TopicPartition {
	return slices.SortedFunc(maps.Keys(e), record.TopicPartition.Compare)
}

// Extents finds where each partition starts and ends. Every partition gets an entry.
func (c *Client) Extents(ctx context.Context, partitions []Partition) Extents {
	var starts, stable, ends map[record.TopicPartition]ListedOffset
	var wait sync.WaitGroup
	wait.Go(func() { starts = c.ListOffsets(ctx, partitions, LogStart, ReadUncommitted) })
	wait.Go(func() { ends = c.ListOffsets(ctx, partitions, LogEnd, ReadUncommitted) })
	wait.Go(func() { stable = c.ListOffsets(ctx, partitions, LogEnd, ReadCommitted) })
	wait.Wait()

	// A write between two replies looks like an open transaction. One that is
	// really open still holds the stable offset back when asked again.
	var doubtful []Partition
	for _, p := range partitions {
		if s, e := stable[p.TopicPartition], ends[p.TopicPartition]; s.Err == nil && e.Err == nil && s.Offset < e.Offset {
			doubtful = append(doubtful, p)
		}
	}
	for tp, again := range c.ListOffsets(ctx, doubtful, LogEnd, ReadCommitted) {
		if again.Err == nil {
			stable[tp] = again
		}
	}

	extents := make(Extents, len(partitions))
	for _, p := range partitions {
		start, open, end := starts[p.TopicPartition], stable[p.TopicPartition], ends[p.TopicPartition]
		if err := cmp.Or(start.Err, open.Err, end.Err); err != nil {
			extents[p.TopicPartition] = Extent{Err: err}
			continue
		}
		extent := Extent{Start: start.Offset, Stable: max(start.Offset, open.Offset)}
		extent.End = max(extent.Stable, end.Offset)
		extents[p.TopicPartition] = extent
	}
	return extents
}
