package scan

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"kscout/kafka"
	"kscout/kafka/record"
)

// routes is a scan's copy of the metadata, refreshed when a fetch fails.
type routes struct {
	topics            map[string]kafka.Topic
	stale, refreshing bool
	refreshed         time.Time
	// missing holds topics that the last refresh did not find. One broker may
	// be behind the others, so it takes two in a row to count.
	missing map[string]bool
}

func newRoutes(topics []kafka.Topic) routes {
	r := routes{topics: map[string]kafka.Topic{}, missing: map[string]bool{}, refreshed: time.Now()}
	for _, topic := range topics {
		r.topics[topic.Name] = topic
	}
	return r
}

func (r *routes) find(tp record.TopicPartition) (kafka.FetchPartition, bool) {
	topic := r.topics[tp.Topic]
	p, found := topic.Partition(tp.Partition)
	return kafka.FetchPartition{Partition: p, TopicID: topic.ID}, found && !p.Offline()
}

func (s *Scan) refreshRoutes(now time.Time) {
	r := &s.routes
	age := now.Sub(r.refreshed)
	if due := r.stale && age >= minBackoff || s.spec.Grow && age >= growthCheck; r.refreshing || !due {
		return
	}
	r.stale, r.refreshing = false, true
	names := slices.Collect(maps.Keys(r.topics))
	go func() {
		cluster, err := s.client.Topics(s.ctx, names...)
		s.post(func() {
			r.refreshing, r.refreshed = false, time.Now()
			// The partitions that wanted this refresh report their own trouble.
			if err == nil {
				for _, topic := range cluster.Topics {
					s.reroute(topic)
				}
			}
		})
	}()
}

func (s *Scan) reroute(topic kafka.Topic) {
	old := s.routes.topics[topic.Name]
	missing := topic.Missing()
	var gone error
	switch {
	case missing && s.routes.missing[topic.Name]:
		gone = fmt.Errorf("topic %q was deleted", topic.Name)
	case topic.Err == nil && topic.ID != old.ID:
		gone = fmt.Errorf("topic %q was deleted and created again", topic.Name)
	case topic.Updates(old):
		s.routes.topics[topic.Name] = topic
		if s.spec.Grow {
			for _, added := range topic.Partitions[len(old.Partitions):] {
				// A follow may begin with partitions that its metadata did not have yet.
				if _, followed := s.spec.From[added.TopicPartition]; !followed {
					s.addPartition(added.TopicPartition, 0, 0)
				}
			}
		}
	}
	s.routes.missing[topic.Name] = missing
	for _, p := range s.partitions {
		if p.Topic != topic.Name {
			continue
		}
		before, _ := old.Partition(p.Partition)
		if after, _ := topic.Partition(p.Partition); after.LeaderEpoch > before.LeaderEpoch {
			p.retryAt = time.Time{}
		}
		if gone != nil {
			s.lose(p, endless, gone)
		}
	}
}
