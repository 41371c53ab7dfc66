package scan

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"kscout/kafka"
	"kscout/kafka/format"
)

// answer is what a fetch brought for one partition.
type answer struct {
	batches []batch
	memory  *rawMemory
	// cutShort is the size of a batch that did not fit, where the broker sent its beginning.
	cutShort int
	// end is where the partition can be read to now.
	end int64
	// crowded is set where the broker may have held data back for lack of room or quota.
	crowded bool
	// local is set where the offset is known not to be in remote storage.
	local bool
	// start is the log's start, if it has passed the offset asked for.
	start int64
	err   error
}

// fetch runs on its own goroutine, and touches none of the scan's state.
func (s *Scan) fetch(request kafka.FetchRequest, wants []want) []answer {
	answers := make([]answer, len(wants))
	reply, err := s.client.Fetch(request)
	crowded := reply.Throttled
	memory := &rawMemory{}
	var outOfRange, empty []kafka.Partition
	for i, w := range wants {
		a, raw := &answers[i], reply.Partitions[w.TopicPartition]
		if a.err, a.crowded = err, crowded; err != nil || raw == nil {
			if err == nil && !reply.Throttled {
				a.err = kafka.ErrNoAnswer
			}
			continue
		}
		if a.err = kafka.CodeError(raw.ErrorCode); errors.Is(a.err, kerr.OffsetOutOfRange) {
			outOfRange = append(outOfRange, w.Partition)
		}
		if a.end = raw.HighWatermark; s.spec.Isolation == kafka.ReadCommitted && raw.LastStableOffset >= 0 {
			a.end = raw.LastStableOffset
		}
		if a.err == nil {
			a.batches, a.cutShort, a.err = splitBatches(raw, w.Offset, s.spec.Isolation)
		}
		a.memory = memory
		memory.bytes += len(raw.RecordBatches)
		crowded = crowded || len(raw.RecordBatches) > 0
		if a.crowded = crowded; a.err == nil && !crowded && a.end > w.Offset {
			empty = append(empty, w.Partition)
		}
	}

	extents := s.client.Extents(s.ctx, outOfRange)
	localStarts := s.client.ListOffsets(s.ctx, empty, kafka.LocalLogStart, kafka.ReadUncommitted)
	for i, w := range wants {
		a := &answers[i]
		if local, asked := localStarts[w.TopicPartition]; asked {
			// A broker that does not know the question has no remote storage.
			a.local = local.Err == nil && local.Offset <= w.Offset || local.Err != nil && !kafka.Transient(local.Err)
		}
		switch extent, asked := extents[w.TopicPartition]; {
		case !asked:
		case extent.Err != nil:
			a.err = extent.Err
		case extent.Start > w.Offset:
			a.start, a.err = extent.Start, nil
		case extent.End < w.Offset:
			a.err = fmt.Errorf("the log was truncated to offset %s", format.Number(extent.End))
		default:
			a.err = kafka.CodeError(kerr.OffsetNotAvailable.Code)
		}
	}
	return answers
}

// accept moves a partition on by what a fetch brought.
func (s *Scan) accept(w want, a answer) {
	p := w.partition
	p.fetching = false
	if !slices.Contains(p.segments, w.segment) {
		return
	}
	if a.err != nil {
		// The link may be too slow to bring this much in time.
		p.fetchBytes = s.limits.firstBytes
		s.stumble(p, p.askedAt, a.err)
		return
	}
	if s.spec.Direction == Follow {
		p.end = max(p.end, a.end, a.start)
	}
	switch {
	case a.start > 0:
		s.lose(p, a.start, ErrExpired)
	case len(a.batches) > 0:
		s.acceptBatches(w, a)
	case w.Offset < p.end && !s.acceptNothing(w, a):
		return
	}
	p.trouble, p.emptyReplies = nil, 0
}

// acceptNothing handles a reply with no batch where one was due. That is
// rarely the end of the data. It reports whether the partition moved on.
func (s *Scan) acceptNothing(w want, a answer) bool {
	p := w.partition
	if a.crowded || a.cutShort > 0 {
		p.batchBytes = max(p.batchBytes, a.cutShort, min(s.largestBatch, maxRequestBytes))
		p.fetchBytes = min(p.fetchBytes*growth, s.limits.mostBytes)
		// First in the next request, where a batch of any size is sent.
		p.served = -1
		return false
	}
	if !a.local {
		// A new leader is still catching up, or remote storage is slow.
		s.stumble(p, p.askedAt, kafka.CodeError(kerr.OffsetNotAvailable.Code))
		return false
	}
	if p.emptyReplies++; p.emptyReplies < emptyRepliesForGap {
		p.retryAt = time.Now().Add(minBackoff)
		return false
	}
	// Compaction left nothing between here and the end.
	s.cover(w, &segment{lo: w.Offset, hi: min(a.end, w.segment.hi), memory: a.memory})
	return true
}

func (s *Scan) acceptBatches(w want, a answer) {
	p, seg, batches := w.partition, w.segment, a.batches
	first, next := batches[0].first, batches[len(batches)-1].last+1
	size := 0
	p.batchBytes = 0
	for _, b := range batches {
		size += len(b.raw)
		p.batchBytes = max(p.batchBytes, len(b.raw))
	}
	s.largestBatch = max(s.largestBatch, p.batchBytes)
	s.served++
	p.served = s.served
	p.bytesPerOffset = float64(size) / float64(next-min(first, w.Offset))
	p.fetchBytes = min(p.fetchBytes*growth, s.limits.mostBytes)
	if s.spec.Direction == Follow {
		p.end = max(p.end, next)
	}

	// The first batch may begin below the offset asked for. Using all of it
	// saves a backward scan from fetching it twice.
	lo, hi := max(seg.lo, min(first, w.Offset)), min(seg.hi, next)
	if s.spec.Direction == Backward {
		fits := int64(min(0.75*float64(p.fetchBytes)/p.bytesPerOffset, 1<<40))
		p.window = clamp(fits, 1, 2*growth*(seg.hi-lo))
		if hi < seg.hi && size < int(w.MaxBytes)/2 {
			// Not the size limit but a segment border, so a wider window would not help.
			p.window = min(p.window, max(hi-lo, (seg.hi-lo)/2))
		}
		// These batches have to wait until the offsets above them are read.
		if hi < seg.hi && p.held() > s.limits.depth {
			s.replace(p, seg, &segment{lo: seg.lo, hi: hi}, &segment{lo: hi, hi: seg.hi})
			return
		}
	}
	batches = slices.DeleteFunc(batches, func(b batch) bool { return b.first >= hi })
	if s.spec.Direction == Backward {
		slices.Reverse(batches)
	}
	s.cover(w, &segment{lo: lo, hi: hi, batches: batches, memory: a.memory})
}

// cover marks part of an unread segment as fetched.
func (s *Scan) cover(w want, covered *segment) {
	covered.stage = fetched
	s.retain(covered.memory)
	s.replace(w.partition, w.segment, &segment{lo: w.segment.lo, hi: covered.lo}, covered, &segment{lo: covered.hi, hi: w.segment.hi})
}

// held counts the segments that take up memory.
func (p *partition) held() int {
	held := 0
	for _, seg := range p.segments {
		if seg.stage != unread {
			held++
		}
	}
	return held
}
