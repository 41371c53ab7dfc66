package scan

import (
	"cmp"
	"slices"
	"time"

	"kscout/kafka"
)

// brokerLanes counts one broker's fetches under way, and those that only wait for new records.
type brokerLanes struct{ busy, polling int }

// want is one partition's part in a fetch.
type want struct {
	kafka.FetchPartition
	partition *partition
	segment   *segment
	// urgent is set where the partition has nothing else to hand out.
	urgent bool
	// polls is set where a follow knows of no records to fetch.
	polls bool
}

func (s *Scan) startFetches(now time.Time) {
	byLeader := map[int32][]want{}
	for _, p := range s.partitions {
		seg, place := p.nextUnread()
		if seg == nil || p.fetching || place >= s.limits.depth || now.Before(p.retryAt) {
			continue
		}
		route, online := s.routes.find(p.TopicPartition)
		if !online {
			s.stumble(p, now, kafka.ErrOffline)
			continue
		}
		if lanes := s.lanes[route.Leader]; lanes != nil && lanes.busy == lanesPerBroker {
			continue
		}
		w := want{FetchPartition: route, partition: p, segment: seg, urgent: place == 0, polls: seg.lo >= p.end}
		w.Offset, w.MaxBytes = s.aim(p, seg)
		byLeader[route.Leader] = append(byLeader[route.Leader], w)
	}
	for _, wants := range byLeader {
		slices.SortStableFunc(wants, func(a, b want) int { return cmp.Compare(a.partition.served, b.partition.served) })
	}
	// One request to each broker in turn, so that none takes the whole budget.
	for len(byLeader) > 0 {
		for leader, wants := range byLeader {
			if byLeader[leader] = s.startFetch(leader, wants, now); len(byLeader[leader]) == 0 {
				delete(byLeader, leader)
			}
		}
	}
}

// aim chooses where a fetch starts and how much it may bring. Kafka reads only
// forwards, so a backward scan reads a window below its position.
func (s *Scan) aim(p *partition, seg *segment) (offset int64, maxBytes int32) {
	offset = seg.lo
	if s.spec.Direction == Backward {
		offset = max(seg.lo, seg.hi-p.window)
	}
	size := p.fetchBytes
	if p.bytesPerOffset > 0 {
		// The broker would fill the rest with records past the segment's end.
		needed := 1.2*p.bytesPerOffset*float64(seg.hi-offset) + float64(p.batchBytes)
		size = int(min(float64(size), max(needed, minPartitionBytes)))
	}
	return offset, int32(max(size, p.batchBytes+p.batchBytes/8))
}

// startFetch sends one request, and returns the wants that need another.
func (s *Scan) startFetch(leader int32, wants []want, now time.Time) []want {
	if s.lanes[leader] == nil {
		s.lanes[leader] = &brokerLanes{}
	}
	lanes := s.lanes[leader]
	if s.rawBytes >= rawBudget {
		// Over budget, fetch only what the scan would otherwise wait for without end.
		wants = slices.DeleteFunc(wants, func(w want) bool { return !w.urgent })
		if s.decodes > 0 || lanes.busy > 0 {
			return nil
		}
	}
	size, taken := 0, 0
	for ; taken < len(wants) && size < maxRequestBytes; taken++ {
		if !wants[taken].polls {
			size += int(wants[taken].MaxBytes)
		}
	}
	// One lane stays free of long polls, for partitions that have data waiting.
	polls := size == 0
	if taken == 0 || lanes.busy == lanesPerBroker || polls && lanes.polling == lanesPerBroker-1 {
		return nil
	}

	wants, rest := wants[:taken], wants[taken:]
	request := kafka.FetchRequest{Leader: leader, Isolation: s.spec.Isolation, MaxWait: fetchWait, MaxBytes: int32(max(size, maxRequestBytes))}
	if polls {
		request.MaxWait = followWait
		lanes.polling++
	}
	for _, w := range wants {
		w.partition.fetching, w.partition.askedAt, w.partition.askedOf = true, now, leader
		request.Partitions = append(request.Partitions, w.FetchPartition)
	}
	lanes.busy++
	s.rawBytes += size
	go func() {
		answers := s.fetch(request, wants)
		s.post(func() {
			lanes.busy--
			if polls {
				lanes.polling--
			}
			s.rawBytes -= size
			for i, w := range wants {
				s.accept(w, answers[i])
			}
		})
	}()
	return rest
}
