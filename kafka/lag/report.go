package lag

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/kafka/record"
)

// Verdict says how a group or a partition is doing. A higher one is worse.
type Verdict int

// TooFewSamples is said instead of guessing, and Unknown where the cluster gave no figures.
const (
	OK Verdict = iota
	CatchingUp
	TooFewSamples
	NoMembers
	Rebalancing
	Rewound
	Unknown
	FallingBehind
	Stalled
	LosingData
)

func (v Verdict) String() string {
	return [...]string{
		"ok", "catching up", "too few samples", "no members", "rebalancing", "rewound", "unknown", "falling behind", "stalled", "losing data",
	}[v]
}

// Rate is a count each second, where enough samples give one.
type Rate struct {
	PerSecond float64
	Known     bool
}

// Partition is where a group stands in one log.
type Partition struct {
	record.TopicPartition
	kafka.Extent
	// Committed, Lag and Expired count only if HasCommit, and the last two only without an Err.
	HasCommit bool
	Committed int64
	// Lag counts offsets that can still be read. Of those, Withheld wait for a transaction to end.
	Lag, Withheld int64
	// Expired counts offsets that retention took before they were read.
	Expired int64
	// MarkersOnly is set where the offsets that are left hold no record.
	MarkersOnly bool
	// Next is the offset of the first unread record, as exactly as it is known.
	Next int64
	// Age is that of the first unread record, if Aged.
	Age  time.Duration
	Aged bool
	// AtRisk says why retention is about to delete unread records, or is empty.
	AtRisk string
	Owner  *kafka.Member

	Verdict       Verdict
	Write, Read   Rate
	waited, grace time.Duration
	backlog       bool
}

// Notes names whatever makes the numbers mean less than they seem to.
func (p *Partition) Notes() []string {
	var notes []string
	add := func(applies bool, note func() string) {
		if applies {
			notes = append(notes, note())
		}
	}
	add(p.Err != nil, func() string { return p.Err.Error() })
	add(!p.HasCommit, func() string { return "no commit" })
	add(p.pastEnd(), func() string { return "commit past the end" })
	add(p.Expired > 0, func() string { return format.Number(p.Expired) + " expired unread" })
	add(p.MarkersOnly, func() string { return "only transaction markers left" })
	add(p.Withheld > 0, func() string { return "open transaction holds " + format.Number(p.Withheld) })
	add(p.AtRisk != "", func() string { return p.AtRisk })
	return notes
}

func (p *Partition) pastEnd() bool { return p.HasCommit && p.Err == nil && p.Committed > p.End }

// Measured reports whether the partition has a lag.
func (p *Partition) Measured() bool { return p.HasCommit && p.Err == nil }

// Point is a group's lag at one moment.
type Point struct {
	At  time.Time
	Lag int64
}

// Event is something that happened to a group while it was watched.
type Event struct {
	At   time.Time
	Text string
}

// Report is all that is known of one group. It does not change once it is made.
type Report struct {
	kafka.Group
	// Description is nil where the members were not asked for.
	Description *kafka.Description
	// Err is why the group's offsets could not be read. The figures are then old, from At, or absent.
	Err error
	At  time.Time

	Verdict  Verdict
	Evidence string
	// Warnings name what the verdict does not cover.
	Warnings []string
	// Partitions are in order of topic and number.
	Partitions []Partition
	Topics     []string
	// Lag sums the partitions that have one. Measured counts those, and Failed those that could not be read.
	Lag              int64
	Measured, Failed int
	// Age is that of the oldest unread record that was looked at. It may be higher if AgePartial.
	Age              time.Duration
	Aged, AgePartial bool
	Write, Read      Rate
	// CatchUp is how long the slowest partition needs. It is set only for CatchingUp.
	CatchUp time.Duration
	History []Point
	Events  []Event

	atRisk bool
}

// NeedsAttention reports whether someone should look at the group.
func (r *Report) NeedsAttention() bool {
	abandoned := r.Verdict == NoMembers && r.Lag > 0 && r.Write.PerSecond > 0
	return r.Verdict >= FallingBehind || r.atRisk || abandoned
}

// rank puts an idle group with nothing to read below the healthy ones.
func (r *Report) rank() int {
	switch {
	case r.Verdict == NoMembers && r.Lag == 0:
		return -1
	case r.Verdict == NoMembers && !r.NeedsAttention():
		return int(CatchingUp)
	case r.NeedsAttention():
		return int(max(r.Verdict, Unknown))
	}
	return int(r.Verdict)
}

// worstFirst orders by lag only roughly, so that rows do not swap at every refresh.
func worstFirst(a, b *Report) int {
	magnitude := func(r *Report) int {
		if r.Verdict == OK {
			return 0
		}
		return len(format.Number(r.Lag))
	}
	return cmp.Or(b.rank()-a.rank(), b.stillness()-a.stillness(), magnitude(b)-magnitude(a), strings.Compare(a.Name, b.Name))
}

// stillness puts, among groups not yet judged, the one that has waited longest first.
func (r *Report) stillness() int {
	if r.Verdict != TooFewSamples {
		return 0
	}
	return int(r.Age / time.Minute)
}

// Partition finds one of the group's partitions, or returns nil.
func (r *Report) Partition(tp record.TopicPartition) *Partition {
	i, found := slices.BinarySearchFunc(r.Partitions, tp, func(p Partition, tp record.TopicPartition) int { return p.Compare(tp) })
	if !found {
		return nil
	}
	return &r.Partitions[i]
}

// WorstFirst returns the partitions with the one that is most in the way first.
func (r *Report) WorstFirst() []Partition {
	return slices.SortedStableFunc(slices.Values(r.Partitions), func(a, b Partition) int {
		if a.Verdict == OK && b.Verdict == OK {
			return 0
		}
		return cmp.Or(cmp.Compare(b.Verdict, a.Verdict), cmp.Compare(b.Age/time.Minute, a.Age/time.Minute), cmp.Compare(b.Lag, a.Lag))
	})
}

// Snapshot is every group's report at one moment, worst first.
type Snapshot struct {
	Reports []*Report
	// Readers lists each topic's groups.
	Readers map[string][]*Report
	// Attention counts the groups that need it.
	Attention int
	// Err is why the list may lack groups.
	Err error

	byName map[string]*Report
}

// Report finds a group, or returns nil.
func (s *Snapshot) Report(name string) *Report { return s.byName[name] }

func newSnapshot(reports []*Report) *Snapshot {
	slices.SortFunc(reports, worstFirst)
	s := &Snapshot{Reports: reports, Readers: map[string][]*Report{}, byName: make(map[string]*Report, len(reports))}
	for _, r := range reports {
		if s.byName[r.Name] = r; r.NeedsAttention() {
			s.Attention++
		}
		for _, topic := range r.Topics {
			s.Readers[topic] = append(s.Readers[topic], r)
		}
	}
	return s
}
