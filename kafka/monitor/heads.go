package monitor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"kscout/kafka/lag"
	"kscout/kafka/record"
	"kscout/kafka/scan"
)

// Reading an unread record's age costs a batch, so one refresh reads only so many.
const (
	maxProbes = 400
	// probesPerGroup is for a listed group's commits that keep moving, and so are never cached.
	probesPerGroup = 6
	// A scan reads one place in each partition, so groups that share one take turns.
	maxRounds     = 8
	maxRoundsEver = 64
	roundsAtOnce  = 2
	probePatience = time.Second
	// probeTime bounds the wait for ages. What is missing then is read next time.
	probeTime = 2 * time.Second
)

// probe is a place where some group goes on reading.
type probe struct {
	record.ID
	urgency int
	lag     int64
}

// Urgencies, most urgent first.
const (
	inDetail = iota
	onScreen
	// standing is a commit that has not moved. It may be stuck, or have only markers left.
	standing
)

// readHeads finds the first unread record at each commit. They are cached by offset.
func (m *Monitor) readHeads(ctx context.Context, sample *lag.Sample, focus Focus) {
	if !focus.Everything {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, probeTime)
		defer cancel()
	}
	sample.Heads = map[record.ID]lag.Head{}
	var probes []probe
	for _, g := range sample.Groups {
		probes = append(probes, m.probesOf(g, sample, focus)...)
	}
	slices.SortStableFunc(probes, func(a, b probe) int {
		// The smallest lags may be markers only, which changes the lag and not just its age.
		return cmp.Or(a.urgency-b.urgency, cmp.Compare(a.lag, b.lag))
	})

	var rounds []scan.Cut
	planned := map[record.ID]bool{}
	turns := map[record.TopicPartition]int{}
	for _, p := range probes {
		turn := turns[p.TopicPartition]
		if planned[p.ID] || turn == maxRoundsEver || !focus.Everything && (len(planned) == maxProbes || turn == maxRounds) {
			continue
		}
		if turn == len(rounds) {
			rounds = append(rounds, scan.Cut{})
		}
		rounds[turn][p.TopicPartition], planned[p.ID] = p.Offset, true
		turns[p.TopicPartition]++
	}

	var mu sync.Mutex
	var wait sync.WaitGroup
	slots := make(chan struct{}, roundsAtOnce)
	for _, from := range rounds {
		slots <- struct{}{}
		wait.Go(func() {
			defer func() { <-slots }()
			heads := m.firstRecords(ctx, sample, from)
			mu.Lock()
			defer mu.Unlock()
			maps.Copy(sample.Heads, heads)
		})
	}
	wait.Wait()
	m.heads = sample.Heads
}

// probesOf copies a group's cached heads into the sample, and returns those worth reading.
func (m *Monitor) probesOf(g lag.GroupSample, sample *lag.Sample, focus Focus) []probe {
	var probes, moving []probe
	focused := focus.covers(g.Name)
	for tp, commit := range g.Commits.Offsets {
		extent := sample.Extents[tp]
		next, waiting := lag.Unread(commit, extent)
		if !waiting {
			continue
		}
		p := probe{ID: record.ID{TopicPartition: tp, Offset: next}, urgency: onScreen, lag: extent.Stable - next}
		before, sampled := m.commits[g.Name].Offsets[tp]
		switch head, cached := m.heads[p.ID]; {
		case cached && (head.Found || head.Offset >= extent.Stable):
			sample.Heads[p.ID] = head
		case focus.Everything || focus.Detail == g.Name:
			p.urgency = inDetail
			probes = append(probes, p)
		case sampled && before == commit:
			if !focused {
				p.urgency = standing
			}
			probes = append(probes, p)
		case focused:
			moving = append(moving, p)
		}
	}
	slices.SortFunc(moving, func(a, b probe) int { return cmp.Compare(b.lag, a.lag) })
	return append(probes, moving[:min(len(moving), probesPerGroup)]...)
}

// firstRecords leaves out a partition that it could not read.
func (m *Monitor) firstRecords(ctx context.Context, sample *lag.Sample, from scan.Cut) map[record.ID]lag.Head {
	spec := scan.Spec{From: from, To: scan.Cut{}, PerPartition: 1, Clip: 1, Patience: probePatience}
	topics := map[string]bool{}
	for tp := range from {
		if spec.To[tp] = sample.Extents[tp].Stable; !topics[tp.Topic] {
			spec.Topics, topics[tp.Topic] = append(spec.Topics, sample.Topics[tp.Topic]), true
		}
	}
	heads := map[record.ID]lag.Head{}
	at := func(tp record.TopicPartition) record.ID { return record.ID{TopicPartition: tp, Offset: from[tp]} }
	s := scan.Start(ctx, m.client, spec)
	defer s.Close()
	for s.Next() {
		for _, hit := range s.Hits() {
			heads[at(hit.Record.TopicPartition)] = lag.Head{Found: true, Offset: hit.Record.Offset, Timestamp: hit.Record.Timestamp}
		}
	}
	for tp, reached := range s.Rest() {
		if _, found := heads[at(tp)]; !found && reached >= spec.To[tp] {
			heads[at(tp)] = lag.Head{Offset: reached}
		}
	}
	for _, gap := range s.Progress().Gaps {
		delete(heads, at(gap.TopicPartition))
	}
	return heads
}
