package scan

import (
	"container/heap"
)

// rank maps a timestamp to a number that rises along the scan. A hit is merged
// by the highest rank that its partition has reached, so a timestamp that runs
// backwards cannot move it ahead of an earlier offset.
func (s *Scan) rank(timestamp int64) int64 {
	if s.spec.Direction == Backward {
		return ^timestamp
	}
	return timestamp
}

// collect moves the hits that can be handed out now into s.hits.
func (s *Scan) collect() {
	if s.spec.Ordered {
		s.merge()
		return
	}
	for _, p := range s.partitions {
		for s.hasRoom() && s.settle(p) {
			s.take(p)
		}
	}
	// Start from another partition next time, so that a busy one starves none.
	if len(s.hits) >= maxHitsPerCall {
		s.partitions = append(s.partitions[1:], s.partitions[0])
	}
}

func (s *Scan) hasRoom() bool { return len(s.hits) < maxHitsPerCall && !s.limitReached() }

func (s *Scan) merge() {
	queue := mergeQueue{backward: s.spec.Direction == Backward}
	for _, p := range s.partitions {
		if !s.limitReached() && (s.settle(p) || s.awaited(p)) {
			queue.partitions = append(queue.partitions, p)
		}
	}
	heap.Init(&queue)
	for queue.Len() > 0 && s.hasRoom() {
		// The first in line may have nothing yet, and then no other may pass it.
		p := queue.partitions[0]
		if len(p.segments[0].hits) == 0 {
			return
		}
		if s.take(p); !s.limitReached() && (s.settle(p) || s.awaited(p)) {
			heap.Fix(&queue, 0)
		} else {
			heap.Pop(&queue)
		}
	}
}

// awaited reports whether a partition has records that are still to be read.
func (s *Scan) awaited(p *partition) bool { return len(p.segments) > 0 && !p.caughtUp() }

// settle passes over finished segments, and reports whether a hit is next.
func (s *Scan) settle(p *partition) bool {
	for len(p.segments) > 0 && p.segments[0].stage == ready {
		seg := p.segments[0]
		if len(seg.hits) > 0 {
			p.rank = max(p.rank, seg.hits[0].rank)
			return true
		}
		p.rank = max(p.rank, seg.mark)
		if seg.hi == endless {
			seg.hi = max(seg.lo, p.end)
		}
		if p.cut = seg.hi; s.spec.Direction == Backward {
			p.cut = seg.lo
		}
		if seg.err != nil {
			s.progress.Done += seg.hi - seg.lo
			s.progress.Gaps = append(s.progress.Gaps, Gap{p.TopicPartition, seg.lo, seg.hi, seg.err})
		}
		s.retire(seg)
		p.segments[0], p.segments = nil, p.segments[1:]
	}
	return false
}

func (s *Scan) take(p *partition) {
	seg := p.segments[0]
	hit := &seg.hits[0]
	seg.hits = seg.hits[1:]
	s.hits = append(s.hits, *hit)
	s.progress.Hits++
	if p.cut = hit.offset + 1; s.spec.Direction == Backward {
		p.cut = hit.offset
	}
	if p.hits++; p.hits == s.spec.PerPartition {
		s.drop(p)
	}
}

// retire frees a segment's hits once the caller has seen them.
func (s *Scan) retire(seg *segment) {
	if seg.buffer != nil {
		s.hitBytes -= seg.buffer.size
		s.spent = append(s.spent, seg.buffer)
	}
}

type mergeQueue struct {
	partitions []*partition
	backward   bool
}

func (q *mergeQueue) Len() int { return len(q.partitions) }

func (q *mergeQueue) Less(i, j int) bool {
	a, b := q.partitions[i], q.partitions[j]
	if a.rank != b.rank {
		return a.rank < b.rank
	}
	return a.Compare(b.TopicPartition) < 0 != q.backward
}

func (q *mergeQueue) Swap(i, j int) {
	q.partitions[i], q.partitions[j] = q.partitions[j], q.partitions[i]
}

func (q *mergeQueue) Push(p any) { q.partitions = append(q.partitions, p.(*partition)) }

func (q *mergeQueue) Pop() any {
	last := q.partitions[len(q.partitions)-1]
	q.partitions = q.partitions[:len(q.partitions)-1]
	return last
}
