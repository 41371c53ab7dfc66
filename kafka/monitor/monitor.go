// Package monitor samples groups for package lag. One refresh makes a bounded
// number of requests to each broker, however many groups there are.
package monitor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"kscout/kafka"
	"kscout/kafka/lag"
	"kscout/kafka/record"
)

const (
	// retentionAge is how long a topic's retention is taken to stay the same.
	retentionAge = time.Minute
	// commandPatience is longer than the screen's, because a command gets no second try.
	commandPatience = 3 * time.Second
)

// Focus says which groups are looked at closely: their members, and how old their unread records are.
type Focus struct {
	// Groups have the age of their most lagging partitions read, and Detail of all.
	Groups []string
	Detail string
	// Everything looks closely at every group.
	Everything bool
}

// Monitor takes samples and keeps what came of them. It is safe for concurrent use.
type Monitor struct {
	client *kafka.Client
	// only limits the monitor to some groups, if set.
	only []string

	mu      sync.Mutex
	tracker lag.Tracker
	known   []kafka.Group
	heads   map[record.ID]lag.Head
	topics  map[string]kafka.Topic
	// commits is from the last sample, to tell which have not moved.
	commits    map[string]kafka.Commits
	retentions map[string]kafka.Retention
	retained   time.Time
}

// New returns a monitor of the named groups, or with no names of all.
func New(client *kafka.Client, only ...string) *Monitor { return &Monitor{client: client, only: only} }

// Sample reads the cluster once. A broker that fails marks only its own groups and partitions.
func (m *Monitor) Sample(ctx context.Context, focus Focus) (*lag.Snapshot, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	cluster, err := m.client.Topics(ctx)
	if err != nil {
		return nil, err
	}
	var sample lag.Sample
	// The list is cheap, so it shows which brokers are silent. The rest may take long on any broker.
	patience := kafka.ScreenPatience
	if focus.Everything {
		patience = commandPatience
	}
	groups, failed := m.client.Groups(kafka.Impatient(ctx, patience), cluster.Brokers)
	var listErr error
	sample.Groups, listErr = m.list(groups, failed, cluster.Brokers)
	m.readGroups(ctx, sample.Groups, focus)
	partitions, err := m.readTopics(ctx, &sample)
	if err != nil {
		return nil, err
	}
	sample.At = time.Now()
	sample.Extents = m.extents(ctx, partitions, failed)
	var wait sync.WaitGroup
	wait.Go(func() { m.readRetention(ctx, &sample, focus) })
	m.readHeads(ctx, &sample, focus)
	wait.Wait()
	// Half a sample would look like a cluster that failed.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m.known, m.commits = nil, make(map[string]kafka.Commits, len(sample.Groups))
	for _, g := range sample.Groups {
		m.known, m.commits[g.Name] = append(m.known, g.Group), g.Commits
	}
	snapshot := m.tracker.Add(sample)
	snapshot.Err = listErr
	return snapshot, nil
}

// list keeps a group that has dropped out of sight along with its coordinator, marked with the reason.
func (m *Monitor) list(groups []kafka.Group, failed map[int32]error, brokers []kafka.Broker) ([]lag.GroupSample, error) {
	var listErr error
	if len(failed) > 0 {
		listErr = fmt.Errorf("some groups may be missing: %w", failed[slices.Min(slices.Collect(maps.Keys(failed)))])
	}
	var samples []lag.GroupSample
	listed := map[string]bool{}
	for _, g := range groups {
		if m.only == nil || slices.Contains(m.only, g.Name) {
			samples, listed[g.Name] = append(samples, lag.GroupSample{Group: g}), true
		}
	}
	for _, g := range m.known {
		err := failed[g.Coordinator]
		if !slices.ContainsFunc(brokers, func(b kafka.Broker) bool { return b.ID == g.Coordinator }) {
			err = fmt.Errorf("its coordinator, broker %d, is down", g.Coordinator)
		}
		if err != nil && !listed[g.Name] {
			samples = append(samples, lag.GroupSample{Group: g, Commits: kafka.Commits{Err: err}})
		}
	}
	if m.only != nil && len(listed) == len(m.only) {
		listErr = nil
	}
	return samples, listErr
}

// extents does not wait again for a broker that has just been silent.
func (m *Monitor) extents(ctx context.Context, partitions []kafka.Partition, failed map[int32]error) kafka.Extents {
	silent := func(p kafka.Partition) bool { return kafka.Unreachable(failed[p.Leader]) }
	extents := m.client.Extents(ctx, slices.DeleteFunc(slices.Clone(partitions), silent))
	for _, p := range partitions {
		if silent(p) {
			extents[p.TopicPartition] = kafka.Extent{Err: failed[p.Leader]}
		}
	}
	return extents
}

func (f Focus) covers(group string) bool {
	return f.Everything || f.Detail == group || slices.Contains(f.Groups, group)
}

func (m *Monitor) readGroups(ctx context.Context, samples []lag.GroupSample, focus Focus) {
	var reachable, focused []kafka.Group
	for _, g := range samples {
		if g.Commits.Err != nil {
			continue
		}
		if reachable = append(reachable, g.Group); focus.covers(g.Name) {
			focused = append(focused, g.Group)
		}
	}
	var descriptions map[string]kafka.Description
	var wait sync.WaitGroup
	wait.Go(func() { descriptions = m.client.Describe(ctx, focused) })
	commits := m.client.Commits(ctx, reachable)
	wait.Wait()
	for i := range samples {
		if fetched, asked := commits[samples[i].Name]; asked {
			samples[i].Commits = fetched
		}
		if description, asked := descriptions[samples[i].Name]; asked {
			samples[i].Description = &description
		}
	}
}

func (m *Monitor) readTopics(ctx context.Context, sample *lag.Sample) ([]kafka.Partition, error) {
	sample.Topics = map[string]kafka.Topic{}
	for _, g := range sample.Groups {
		for name := range g.TopicsOf {
			sample.Topics[name] = kafka.Topic{}
		}
	}
	if len(sample.Topics) == 0 {
		return nil, nil
	}
	cluster, err := m.client.Topics(ctx, slices.Collect(maps.Keys(sample.Topics))...)
	if err != nil {
		return nil, err
	}
	var partitions []kafka.Partition
	for _, topic := range cluster.Topics {
		// Offsets mean other records in a topic that was made again.
		if old, seen := m.topics[topic.Name]; seen && old.ID != topic.ID {
			clear(m.heads)
		}
		sample.Topics[topic.Name], partitions = topic, append(partitions, topic.Partitions...)
	}
	m.topics = sample.Topics
	return partitions, nil
}

// readRetention covers the topics in which a focused group has unread records.
func (m *Monitor) readRetention(ctx context.Context, sample *lag.Sample, focus Focus) {
	if time.Since(m.retained) > retentionAge {
		m.retentions, m.retained = map[string]kafka.Retention{}, time.Now()
	}
	lagging, unknown := map[record.TopicPartition]bool{}, map[string]bool{}
	for _, g := range sample.Groups {
		if !focus.covers(g.Name) {
			continue
		}
		for tp, commit := range g.Commits.Offsets {
			if _, waiting := lag.Unread(commit, sample.Extents[tp]); waiting {
				if _, cached := m.retentions[tp.Topic]; !cached {
					unknown[tp.Topic] = true
				}
				lagging[tp] = true
			}
		}
	}
	for topic, retention := range m.client.Retentions(ctx, slices.Collect(maps.Keys(unknown))) {
		if !kafka.Transient(retention.Err) && ctx.Err() == nil {
			m.retentions[topic] = retention
		}
	}
	var bounded []kafka.Partition
	for tp := range lagging {
		if p, found := sample.Topics[tp.Topic].Partition(tp.Partition); found && m.retentions[tp.Topic].Bytes > 0 {
			bounded = append(bounded, p)
		}
	}
	slices.SortFunc(bounded, func(a, b kafka.Partition) int { return cmp.Compare(a.Topic, b.Topic) })
	sample.Retentions, sample.Sizes = m.retentions, m.client.Sizes(ctx, bounded)
}
