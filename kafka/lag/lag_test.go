package lag

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"kscout/kafka"
	"kscout/kafka/record"
)

var epoch = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

// lane is one partition and its consumer, at rates each second.
type lane struct {
	write, read            int64
	start, commit, at, end int64
	owner                  string
}

// series plays a group second by second.
type series struct {
	tracker     Tracker
	name, state string
	lanes       []*lane
	// commitEvery and sampleEvery are in seconds.
	commitEvery, sampleEvery, second int
	// edit may change a sample before it is taken in.
	edit func(*Sample)
	seen map[Verdict]bool
	last *Report
}

func newSeries(commitEvery int, lanes ...*lane) *series {
	for _, l := range lanes {
		l.at = l.commit
	}
	return &series{name: "g", state: "Stable", lanes: lanes, commitEvery: commitEvery, sampleEvery: 1, seen: map[Verdict]bool{}}
}

func tp(partition int) record.TopicPartition {
	return record.TopicPartition{Topic: "t", Partition: int32(partition)}
}

func (s *series) sample() *Report {
	g := GroupSample{
		Group:   kafka.Group{Name: s.name, State: s.state, Type: kafka.ClassicGroup},
		Commits: kafka.Commits{Offsets: map[record.TopicPartition]int64{}}, Description: &kafka.Description{State: s.state},
	}
	sample := Sample{At: epoch.Add(time.Duration(s.second) * time.Second), Extents: kafka.Extents{}}
	topic := kafka.Topic{Name: "t"}
	for i, l := range s.lanes {
		topic.Partitions = append(topic.Partitions, kafka.Partition{TopicPartition: tp(i)})
		g.Commits.Offsets[tp(i)], sample.Extents[tp(i)] = l.commit, kafka.Extent{Start: l.start, Stable: l.end, End: l.end}
		members := &g.Description.Members
		if l.owner != "" && !slices.ContainsFunc(*members, func(m kafka.Member) bool { return m.ID == l.owner }) {
			*members = append(*members, kafka.Member{ID: l.owner, ClientID: l.owner, Host: "h"})
		}
		if m := slices.IndexFunc(*members, func(m kafka.Member) bool { return m.ID == l.owner }); m >= 0 {
			(*members)[m].Assigned = append((*members)[m].Assigned, tp(i))
		}
	}
	if sample.Groups, sample.Topics = []GroupSample{g}, map[string]kafka.Topic{"t": topic}; s.edit != nil {
		s.edit(&sample)
	}
	s.last = s.tracker.Add(sample).Report(s.name)
	s.seen[s.last.Verdict] = true
	return s.last
}

func (s *series) run(seconds int) *Report {
	for range seconds {
		if s.second%s.sampleEvery == 0 {
			s.sample()
		}
		s.second++
		for _, l := range s.lanes {
			l.end += l.write
			if l.at = min(l.at+l.read, l.end); s.second%s.commitEvery == 0 {
				l.commit = l.at
			}
		}
	}
	return s.last
}

func expect(t *testing.T, r *Report, verdict Verdict, explanation string) {
	t.Helper()
	if r.Verdict != verdict || !strings.Contains(r.Explanation(), explanation) {
		t.Errorf("got %s: %s\nwant %s: ...%s...", r.Verdict, r.Explanation(), verdict, explanation)
	}
}

func TestAHealthyConsumerIsOKWhateverItsCommitInterval(t *testing.T) {
	for _, commitEvery := range []int{1, 5, 17, 30} {
		for _, sampleEvery := range []int{1, 2, 3, 7} {
			s := newSeries(commitEvery, &lane{write: 1000, read: 5000, end: 900}, &lane{write: 1, read: 10})
			s.sampleEvery = sampleEvery
			r := s.run(600)
			if delete(s.seen, TooFewSamples); len(s.seen) != 1 || r.Verdict != OK {
				t.Errorf("committing every %d s, sampled every %d s: verdicts %v", commitEvery, sampleEvery, s.seen)
			}
			if r.Read.PerSecond < 850 || r.Read.PerSecond > 1150 || r.Write.PerSecond != 1001 {
				t.Errorf("committing every %d s, sampled every %d s: writes %v, reads %v", commitEvery, sampleEvery, r.Write, r.Read)
			}
		}
	}
}

func TestAQuietTopicDoesNotTeachAShortCommitInterval(t *testing.T) {
	l := &lane{read: 10}
	s := newSeries(30, l)
	for _, wait := range []int{28, 30, 30, 30, 3, 60} {
		s.run(wait)
		l.end++
	}
	if s.seen[Stalled] {
		t.Error("stalled between two normal commits")
	}
}

func TestAConnectorMayTakeAMinute(t *testing.T) {
	s := newSeries(60, &lane{write: 10, read: 100, end: 5})
	s.name = "connect-sink"
	if s.run(300); s.seen[Stalled] {
		t.Error("stalled between two normal commits")
	}
}

func TestTooFewSamples(t *testing.T) {
	s := newSeries(5, &lane{end: 500})
	expect(t, s.run(1), TooFewSamples, "takes a few commits")
	expect(t, s.run(20), TooFewSamples, "no commit in t/0 for 20s; up to 35s can be normal")
}

func TestStalled(t *testing.T) {
	expect(t, newSeries(5, &lane{write: 2, commit: 7, end: 500}).run(40), Stalled, "no commit in t/0 at offset 7 for 39s")

	stuck := &lane{write: 10, read: 100, owner: "a"}
	s := newSeries(5, stuck, &lane{write: 10, read: 100, owner: "a"})
	s.run(30)
	stuck.read = 0
	expect(t, s.run(9), OK, "")
	expect(t, s.run(4), TooFewSamples, "up to 12s can be normal")
	expect(t, s.run(7), Stalled, "its member a@h keeps up elsewhere")
	stuck.read = 1000
	expect(t, s.run(15), OK, "keeping up")
}

func TestAStallDoesNotExcuseTheNext(t *testing.T) {
	l := &lane{write: 10, read: 100, owner: "a"}
	s := newSeries(5, l)
	s.run(30)
	l.read = 0
	expect(t, s.run(600), Stalled, "")
	l.read = 1
	s.run(5)
	l.read = 0
	expect(t, s.run(20), Stalled, "")
}

func TestARareCommitterIsLearnt(t *testing.T) {
	s := newSeries(120, &lane{write: 10, read: 100, end: 5})
	s.run(121)
	clear(s.seen)
	if expect(t, s.run(1200), OK, ""); s.seen[Stalled] {
		t.Error("stalled between two normal commits")
	}
}

func TestARebalanceThatNeverEndsIsAStall(t *testing.T) {
	s := newSeries(5, &lane{write: 10})
	s.state = "Reconciling"
	expect(t, s.run(60), Stalled, "stuck in a rebalance")
}

func TestAPartitionThatNeverGetsItsFirstCommit(t *testing.T) {
	s := newSeries(5, &lane{write: 10, read: 100, owner: "a"}, &lane{write: 10, owner: "b"})
	s.edit = func(s *Sample) { delete(s.Groups[0].Commits.Offsets, tp(1)) }
	expect(t, s.run(60), Stalled, "no first commit in t/1")
	s.edit = func(s *Sample) { clear(s.Groups[0].Commits.Offsets) }
	expect(t, s.run(600), TooFewSamples, "has never committed")
}

func TestAnExpiredMarkerIsNoLostData(t *testing.T) {
	expect(t, newSeries(1, &lane{start: 100, commit: 99, end: 100}).run(1), OK, "perhaps a transaction marker")

	l := &lane{commit: 90, end: 100}
	s := newSeries(1, l)
	s.edit = func(s *Sample) { s.Heads = map[record.ID]Head{{TopicPartition: tp(0), Offset: 90}: {Offset: 100}} }
	s.run(1)
	l.start = 100
	expect(t, s.run(1), OK, "everything is read")
}

func TestFallingBehindPointsAtTheCause(t *testing.T) {
	fine := func(owner string) *lane { return &lane{write: 10, read: 50, owner: owner} }
	expect(t, newSeries(5, fine("a"), &lane{write: 100, read: 50, owner: "a"}, fine("b")).run(40),
		FallingBehind, "t/1: 100/s written, 50/s read; a hot partition, with 10.0x the writes of the others")
	slow := func(owner string) *lane { return &lane{write: 10, read: 4, owner: owner} }
	expect(t, newSeries(5, fine("a"), slow("b"), slow("b")).run(40), FallingBehind, "2 partitions: 20/s written, 8/s read; the slow member is b@h")
	if r := newSeries(5, slow("a"), slow("b")).run(40); r.Verdict != FallingBehind || strings.Contains(r.Evidence, ";") {
		t.Errorf("where all are slow, none is to blame: got %s: %s", r.Verdict, r.Evidence)
	}
}

func TestCatchingUpTakesAsLongAsTheSlowestPartition(t *testing.T) {
	r := newSeries(5, &lane{write: 10, read: 110, end: 8000}, &lane{write: 10, read: 20, end: 1300}).run(31)
	if expect(t, r, CatchingUp, "the slowest is done in about 1m40s"); r.CatchUp != 100*time.Second {
		t.Errorf("catches up in %s", r.CatchUp)
	}
}

func TestABurstIsCaughtUpWith(t *testing.T) {
	l := &lane{write: 10, read: 100}
	s := newSeries(2, l)
	s.run(60)
	l.end += 10_000
	expect(t, s.run(20), CatchingUp, "t/0")
	expect(t, s.run(200), OK, "")
}

func TestASteadyBacklogIsNoTrend(t *testing.T) {
	expect(t, newSeries(5, &lane{write: 100, read: 100, end: 50_000}).run(61), OK, "50,000 behind, and the lag is steady")
}

func TestNoMembers(t *testing.T) {
	s := newSeries(5, &lane{write: 3})
	s.state = "Empty"
	if r := s.run(60); !r.NeedsAttention() || r.Lag != 177 {
		t.Errorf("lag %d, attention %t", r.Lag, r.NeedsAttention())
	}
	expect(t, s.last, NoMembers, "while producers write 3/s")

	assigned := newSeries(5, &lane{write: 3, read: 10})
	assigned.state = "Empty"
	expect(t, assigned.run(60), OK, "")
}

func events(r *Report) string {
	var texts []string
	for _, e := range r.Events {
		texts = append(texts, e.Text)
	}
	return strings.Join(texts, "; ")
}

func TestRebalancingAndItsTimeline(t *testing.T) {
	moved := &lane{write: 1, read: 10, owner: "a"}
	s := newSeries(1, &lane{write: 1, read: 10, owner: "a"}, moved)
	s.run(5)
	s.state = "PreparingRebalance"
	expect(t, s.run(2), Rebalancing, "PreparingRebalance")
	s.state, moved.owner = "Stable", "b"
	s.run(2)
	moved.owner = "a"
	want := "rebalance began; b@h joined; rebalanced: 1 partition moved, 2 members; b@h left; rebalanced: 1 partition moved, 1 member"
	if got := events(s.run(2)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRewound(t *testing.T) {
	l := &lane{read: 10, commit: 5000, end: 5000}
	s := newSeries(1, l)
	s.run(5)
	l.commit, l.at = 1000, 1000
	if expect(t, s.run(2), Rewound, "t/0 moved back"); events(s.last) != "t/0 was rewound from 5,000 to 1,000" {
		t.Errorf("timeline: %s", events(s.last))
	}
	expect(t, s.run(40), CatchingUp, "")
}

func TestLosingData(t *testing.T) {
	r := newSeries(1, &lane{start: 300, commit: 100, end: 500}).run(1)
	if expect(t, r, LosingData, "took 200 offsets of t/0"); r.Lag != 200 || r.Partitions[0].Expired != 200 || r.Partitions[0].Next != 300 {
		t.Errorf("got %+v", r.Partitions[0])
	}
}

func TestHonestNumbers(t *testing.T) {
	at := record.ID{TopicPartition: tp(0), Offset: 90}
	old := map[record.ID]Head{at: {Found: true, Offset: 92, Timestamp: epoch.Add(-55 * time.Minute).UnixMilli()}}
	for note, c := range map[string]struct {
		edit func(*Sample)
		lag  int64
	}{
		"no commit":                     {func(s *Sample) { delete(s.Groups[0].Commits.Offsets, tp(0)) }, 0},
		"commit past the end":           {func(s *Sample) { s.Groups[0].Commits.Offsets[tp(0)] = 500 }, 0},
		"only transaction markers left": {func(s *Sample) { s.Heads = map[record.ID]Head{at: {Offset: 100}} }, 0},
		"open transaction holds 10":     {func(s *Sample) { s.Extents[tp(0)] = kafka.Extent{Stable: 90, End: 100} }, 10},
		"retention may delete unread records in 5m": {func(s *Sample) {
			s.Heads, s.Retentions = old, map[string]kafka.Retention{"t": {Time: time.Hour}}
		}, 10},
		"unread records nearly fill retention.bytes (1.0 KiB)": {func(s *Sample) {
			s.Sizes, s.Retentions = map[record.TopicPartition]int64{tp(0): 9000}, map[string]kafka.Retention{"t": {Bytes: 1024}}
		}, 10},
	} {
		s := newSeries(1, &lane{commit: 90, end: 100}, &lane{})
		s.edit = c.edit
		r := s.run(1)
		if notes := r.Partitions[0].Notes(); r.Lag != c.lag || !slices.Equal(notes, []string{note}) || len(r.Warnings) != 1 {
			t.Errorf("%s: lag %d, notes %q, warnings %q", note, r.Lag, notes, r.Warnings)
		}
	}
}

func TestAnOpenTransactionIsNotTheConsumersFault(t *testing.T) {
	s := newSeries(1, &lane{commit: 90, end: 100})
	s.edit = func(s *Sample) { s.Extents[tp(0)] = kafka.Extent{Stable: 90, End: 100} }
	expect(t, s.run(60), OK, "open transaction in t/0")
	expect(t, s.run(20), Stalled, "an open transaction has held t/0 at offset 90")
}

func TestAFailedSampleKeepsOldFiguresAndStartsNoStall(t *testing.T) {
	s := newSeries(5, &lane{write: 10, read: 100})
	before := s.run(33)
	s.edit = func(s *Sample) { s.Groups[0].Commits = kafka.Commits{Err: errors.New("denied")} }
	r := s.run(120)
	if expect(t, r, Unknown, "denied"); r.Lag != before.Lag || !r.At.Equal(before.At) {
		t.Errorf("lag %d from %s", r.Lag, r.At)
	}
	s.edit = nil
	if s.run(30); s.seen[Stalled] {
		t.Error("the time without figures was taken for a stall")
	}
}

func TestHistoryOutlastsARestartOfTheCluster(t *testing.T) {
	s := newSeries(1, &lane{write: 1, read: 10})
	s.run(20)
	s.second += 30
	s.tracker.Add(Sample{At: epoch.Add(45 * time.Second)})
	if history := s.run(1).History; len(history) != 21 {
		t.Errorf("%d points", len(history))
	}
}

func TestWorstFirst(t *testing.T) {
	var reports []*Report
	for verdict := OK; verdict <= LosingData; verdict++ {
		reports = append(reports, &Report{Verdict: verdict})
	}
	var order []string
	for _, r := range newSnapshot(reports).Reports {
		order = append(order, r.Verdict.String())
	}
	want := "[losing data stalled falling behind unknown rewound rebalancing too few samples catching up ok no members]"
	if fmt.Sprint(order) != want {
		t.Errorf("got %v", order)
	}
}

func TestTheHistorySpansTheWholeWatchInBoundedMemory(t *testing.T) {
	history := newSeries(1, &lane{write: 1}).run(5000).History
	if len(history) > maxPoints || !history[0].At.Equal(epoch) || history[len(history)-1].Lag != 4999 {
		t.Errorf("%d points from %s", len(history), history[0].At)
	}
}
