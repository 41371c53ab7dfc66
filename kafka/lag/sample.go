// Package lag turns samples of groups and logs into rates, verdicts and the
// evidence for them. It does no I/O and reads no clock.
package lag

import (
	"time"

	"kscout/kafka"
	"kscout/kafka/record"
)

// Sample is the groups and their logs at one moment. Commits are read before
// ends, so a commit past the end is real.
type Sample struct {
	At     time.Time
	Groups []GroupSample
	// Topics holds those that any group reads, and Extents their partitions.
	Topics  map[string]kafka.Topic
	Extents kafka.Extents
	// The rest is known only for groups that are looked at closely.
	Heads      map[record.ID]Head
	Retentions map[string]kafka.Retention
	Sizes      map[record.TopicPartition]int64
}

// GroupSample is what the cluster said of one group.
type GroupSample struct {
	kafka.Group
	Commits kafka.Commits
	// Description is nil where the members were not asked for.
	Description *kafka.Description
}

// Head is the first record at or after some offset.
type Head struct {
	// Found is false where there was none before the stable end, which was then at Offset.
	Found     bool
	Offset    int64
	Timestamp int64
}

// Unread returns the offset at which a group goes on, and whether anything stable lies there.
func Unread(commit int64, extent kafka.Extent) (int64, bool) {
	next := max(commit, extent.Start)
	return next, extent.Err == nil && next < extent.Stable
}

// TopicsOf lists the topics that a group has commits in or has members for. Names may repeat.
func (g GroupSample) TopicsOf(yield func(string) bool) {
	for tp := range g.Commits.Offsets {
		if !yield(tp.Topic) {
			return
		}
	}
	if g.Description == nil {
		return
	}
	for _, m := range g.Description.Members {
		for _, topic := range m.Subscribed {
			if !yield(topic) {
				return
			}
		}
		for _, tp := range m.Assigned {
			if !yield(tp.Topic) {
				return
			}
		}
	}
}
