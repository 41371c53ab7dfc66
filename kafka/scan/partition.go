package scan

import (
	"math"
	"slices"
	"time"

	"kscout/kafka"
	"kscout/kafka/record"
)

// endless is the upper bound of a follow.
const endless = math.MaxInt64

type stage int

const (
	unread stage = iota
	fetched
	decoding
	// ready holds hits, or the reason why there are none.
	ready
)

// segment is the offsets from lo up to hi, at one stage of being read.
type segment struct {
	lo, hi int64
	stage  stage

	// batches are in reading order, and point into memory.
	batches []batch
	memory  *rawMemory
	// leftover is set for what an earlier decode had no room for.
	leftover bool

	buffer *hitBuffer
	hits   []Hit
	// mark is a rank that no later hit of the partition is before.
	mark int64
	err  error
}

// rawMemory is a reply, or a copy of part of one. It counts against the budget
// in full for as long as any segment points into it.
type rawMemory struct{ bytes, users int }

func (s *Scan) retain(memory *rawMemory) {
	if memory.users++; memory.users == 1 {
		s.rawBytes += memory.bytes
	}
}

func (s *Scan) release(memory *rawMemory) {
	if memory.users--; memory.users == 0 {
		s.rawBytes -= memory.bytes
	}
}

// partition is one log's part in a scan.
type partition struct {
	record.TopicPartition
	// start and end are the bounds, of which a follow moves the end.
	start, end int64
	// segments cover exactly the offsets not yet handed out, in reading order.
	segments []*segment
	cut      int64
	// rank is the highest so far, which makes the merge keep offset order.
	rank int64
	hits int

	fetching bool
	askedAt  time.Time
	askedOf  int32
	// served orders partitions by who has waited longest for data.
	served int64
	// fetchBytes and window size the next fetch from what the last one showed.
	fetchBytes     int
	window         int64
	bytesPerOffset float64
	batchBytes     int
	emptyReplies   int

	trouble      error
	troubleSince time.Time
	retryAt      time.Time
}

func (s *Scan) addPartition(tp record.TopicPartition, from, to int64) {
	p := &partition{
		TopicPartition: tp, start: from, end: max(from, to), cut: from, rank: math.MinInt64,
		fetchBytes: s.limits.firstBytes, window: s.limits.firstWindow,
	}
	switch s.spec.Direction {
	case Follow:
		to = endless
	case Backward:
		p.cut = to
	case Forward:
	}
	if from < to {
		p.segments = []*segment{{lo: from, hi: to}}
	}
	s.partitions = append(s.partitions, p)
}

// replace puts parts, given in offset order, in a segment's place. Empty parts are dropped.
func (s *Scan) replace(p *partition, old *segment, parts ...*segment) {
	parts = slices.DeleteFunc(parts, func(part *segment) bool { return part.lo >= part.hi })
	if s.spec.Direction == Backward {
		slices.Reverse(parts)
	}
	if i := slices.Index(p.segments, old); i >= 0 {
		p.segments = slices.Replace(p.segments, i, i+1, parts...)
	}
}

// nextUnread returns the first segment to fetch and its place, or -1.
func (p *partition) nextUnread() (*segment, int) {
	for i, seg := range p.segments {
		if seg.stage == unread {
			return seg, i
		}
	}
	return nil, -1
}

// caughtUp reports whether a follow has handed out all that is known to exist.
func (p *partition) caughtUp() bool {
	return p.segments[0].stage == unread && p.segments[0].lo >= p.end
}

// lose gives up on everything unread below an offset.
func (s *Scan) lose(p *partition, below int64, cause error) {
	for _, seg := range slices.Clone(p.segments) {
		if seg.stage == unread && seg.lo < below {
			split := min(seg.hi, below)
			s.replace(p, seg,
				&segment{lo: seg.lo, hi: split, stage: ready, mark: math.MinInt64, err: cause},
				&segment{lo: split, hi: seg.hi})
		}
	}
}

// stumble records a failed attempt, and gives up when trying again cannot help.
func (s *Scan) stumble(p *partition, since time.Time, err error) {
	if p.trouble == nil {
		p.troubleSince = since
	}
	p.trouble = err
	if !kafka.Transient(err) || time.Since(p.troubleSince) > s.spec.Patience {
		s.lose(p, endless, err)
		return
	}
	p.retryAt = time.Now().Add(backoff(p.troubleSince))
	s.routes.stale = true
}

// drop forgets the rest of a partition that has given all the hits wanted of it.
func (s *Scan) drop(p *partition) {
	for _, seg := range p.segments {
		if seg.stage == fetched {
			s.release(seg.memory)
		}
		s.retire(seg)
	}
	p.segments = nil
}
