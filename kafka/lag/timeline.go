package lag

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/kafka/record"
)

const maxEvents = 50

type rewind struct {
	record.TopicPartition
	from, to int64
}

// timeline notes what changes between one report and the next.
type timeline struct {
	// events are oldest first. Reports share the slice, so it is only added to.
	events []Event
	// rewinds are those of the present sample.
	rewinds []rewind
	// members is the last description, which may be older than the last report.
	members *kafka.Description
	// owners is the last assignment that was seen complete.
	owners map[record.TopicPartition]string
}

func (t *timeline) add(at time.Time, layout string, args ...any) {
	t.events = append(t.events[max(len(t.events)-maxEvents+1, 0):], Event{at, fmt.Sprintf(layout, args...)})
}

func (t *timeline) observe(before, now *Report) {
	if before != nil && rebalancing(now.State) && !rebalancing(before.State) {
		t.add(now.At, "rebalance began")
	}
	if d := now.Description; d != nil && d.Err == nil {
		t.observeMembers(now.At, d)
	}
	if len(t.rewinds) == 1 {
		r := t.rewinds[0]
		t.add(now.At, "%s was rewound from %s to %s", r.TopicPartition, format.Number(r.from), format.Number(r.to))
	} else if len(t.rewinds) > 1 {
		var back int64
		for _, r := range t.rewinds {
			back += r.from - r.to
		}
		t.add(now.At, "%d partitions were rewound by %s", len(t.rewinds), format.Plural(back, "offset"))
	}
	t.rewinds = nil
	told := []Verdict{TooFewSamples, Rebalancing, Rewound}
	if before != nil && now.Verdict != before.Verdict && !slices.Contains(told, now.Verdict) && (now.Verdict != OK || !slices.Contains(told, before.Verdict)) {
		t.add(now.At, "now %s", now.Verdict)
	}
}

func (t *timeline) observeMembers(at time.Time, d *kafka.Description) {
	if t.members != nil {
		t.addMembers(at, missing(t.members.Members, d.Members), "left")
		t.addMembers(at, missing(d.Members, t.members.Members), "joined")
	}
	wasRebalancing := t.members != nil && rebalancing(t.members.State)
	if t.members = d; rebalancing(d.State) {
		return
	}
	// Most rebalances are over between two samples, and show only in who owns what.
	owners, moved := map[record.TopicPartition]string{}, 0
	for _, m := range d.Members {
		for _, tp := range m.Assigned {
			owners[tp] = m.ID
		}
	}
	for tp, owner := range owners {
		if t.owners != nil && t.owners[tp] != owner {
			moved++
		}
	}
	if t.owners = owners; moved > 0 || wasRebalancing {
		t.add(at, "rebalanced: %s moved, %s", format.Plural(moved, "partition"), format.Plural(len(d.Members), "member"))
	}
}

func (t *timeline) addMembers(at time.Time, names []string, verb string) {
	if len(names) > 3 {
		t.add(at, "%d members %s", len(names), verb)
	} else if len(names) > 0 {
		t.add(at, "%s %s", strings.Join(names, ", "), verb)
	}
}

// missing names the members of one list that the other lacks.
func missing(members, from []kafka.Member) []string {
	present := map[string]bool{}
	for _, m := range from {
		present[m.ID] = true
	}
	var names []string
	for _, m := range members {
		if !present[m.ID] {
			names = append(names, m.Name())
		}
	}
	return names
}
