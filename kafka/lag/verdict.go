package lag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"kscout/kafka"
	"kscout/kafka/format"
)

// hotFactor times the mean write rate of the other partitions makes one hot.
const hotFactor = 2

func rebalancing(state string) bool {
	return slices.Contains([]string{"PreparingRebalance", "CompletingRebalance", "AwaitingSync", "Assigning", "Reconciling"}, state)
}

func empty(state string) bool { return state == "Empty" || state == "Dead" }

// judge gives the group the verdict of its worst partitions, unless its membership explains them.
func (r *Report) judge() {
	for i := range r.Partitions {
		r.Verdict = max(r.Verdict, r.Partitions[i].Verdict)
	}
	// Flink, Spark and others commit without joining.
	consuming := r.Read.PerSecond > 0
	switch {
	case r.Verdict == LosingData:
	case r.Verdict == Unknown && r.Measured == 0:
	case rebalancing(r.State) && r.Verdict != Stalled:
		r.Verdict = Rebalancing
	case empty(r.State) && !consuming && r.Verdict != Rewound:
		r.Verdict, r.Read.Known = NoMembers, r.Write.Known
		for _, p := range r.where(func(p *Partition) bool { return p.Verdict == Stalled || p.Verdict == TooFewSamples }) {
			p.Verdict = NoMembers
		}
	}
	culprits := r.where(func(p *Partition) bool { return p.Verdict == r.Verdict })
	if r.Verdict == CatchingUp {
		for _, p := range culprits {
			if gain := p.Read.PerSecond - p.Write.PerSecond; gain > 0 {
				r.CatchUp = max(r.CatchUp, time.Duration(min(float64(p.Lag)/gain, 1e9)*float64(time.Second)).Round(time.Second), time.Second)
			}
		}
	}
	r.Evidence = r.evidence(culprits)
	r.warn()
}

// where returns the partitions that pass a test, with the largest lag first.
func (r *Report) where(test func(*Partition) bool) []*Partition {
	var found []*Partition
	for i := range r.Partitions {
		if test(&r.Partitions[i]) {
			found = append(found, &r.Partitions[i])
		}
	}
	slices.SortStableFunc(found, func(a, b *Partition) int { return cmp.Compare(b.Lag, a.Lag) })
	return found
}

func name(partitions []*Partition) string {
	if len(partitions) == 1 {
		return partitions[0].String()
	}
	return format.Plural(len(partitions), "partition")
}

type totals struct {
	lag, expired int64
	write, read  float64
}

func sum(partitions []*Partition) totals {
	var t totals
	for _, p := range partitions {
		t = totals{t.lag + p.Lag, t.expired + p.Expired, t.write + p.Write.PerSecond, t.read + p.Read.PerSecond}
	}
	return t
}

func (r *Report) evidence(culprits []*Partition) string {
	t := sum(culprits)
	rates := fmt.Sprintf("%s written, %s read", format.Rate(t.write), format.Rate(t.read))
	switch r.Verdict {
	case LosingData:
		return fmt.Sprintf("retention or a deletion took %s of %s before the group read them", format.Plural(t.expired, "offset"), name(culprits))
	case Stalled:
		worst := culprits[0]
		if !worst.HasCommit {
			return fmt.Sprintf("no first commit in %s, though records have arrived for %s%s", name(culprits), format.Duration(worst.waited), r.cause(culprits))
		}
		if worst.Lag == worst.Withheld {
			return fmt.Sprintf("an open transaction has held %s at offset %s for %s", worst, format.Number(worst.Stable), format.Duration(worst.waited))
		}
		at := ""
		if len(culprits) == 1 {
			at = " at offset " + format.Number(worst.Next)
		}
		return fmt.Sprintf("no commit in %s%s for %s, with %s waiting%s", name(culprits), at, format.Duration(worst.waited), format.Number(t.lag), r.cause(culprits))
	case FallingBehind:
		return fmt.Sprintf("%s: %s%s", name(culprits), rates, r.cause(culprits))
	case CatchingUp:
		if r.CatchUp == 0 {
			return fmt.Sprintf("%s: the lag is shrinking slowly", name(culprits))
		}
		return fmt.Sprintf("%s: %s; the slowest is done in about %s", name(culprits), rates, format.Duration(r.CatchUp))
	case Rewound:
		return fmt.Sprintf("the commit of %s moved back, so records are read again", name(culprits))
	case Unknown:
		return fmt.Sprintf("%s: %v", name(culprits), culprits[0].Err)
	case Rebalancing:
		return "partitions are being reassigned (" + r.State + ")"
	case NoMembers:
		return r.idleEvidence()
	case TooFewSamples:
		if r.Measured == 0 {
			return "records arrive, but the group has never committed; it may keep its offsets elsewhere"
		}
		if worst := slices.MaxFunc(culprits, func(a, b *Partition) int { return cmp.Compare(a.waited, b.waited) }); worst.waited >= time.Second {
			return fmt.Sprintf("no commit in %s for %s; up to %s can be normal", worst, format.Duration(worst.waited), format.Duration(worst.grace))
		}
		return "a trend takes a few commits to show"
	case OK:
	}
	return r.okEvidence()
}

func (r *Report) idleEvidence() string {
	switch {
	case r.Measured == 0:
		return "no consumer is connected, and there is no commit"
	case r.Write.PerSecond > 0:
		return "no consumer is connected while producers write " + format.Rate(r.Write.PerSecond)
	case r.Lag > 0:
		return "no consumer is connected, with " + format.Number(r.Lag) + " waiting"
	}
	return "no consumer is connected, and nothing is waiting"
}

func (r *Report) okEvidence() string {
	behind := r.where(func(p *Partition) bool { return p.backlog })
	switch {
	case r.Measured == 0 && r.Protocol != "" && r.Protocol != "consumer" && r.Type == kafka.ClassicGroup:
		return "a " + r.Protocol + " group, which commits no offsets"
	case r.Measured == 0:
		return "no commit yet"
	case len(behind) > 0:
		return fmt.Sprintf("%s: %s behind, and the lag is steady", name(behind), format.Number(sum(behind).lag))
	case r.Lag == 0:
		return "everything is read"
	}
	return "keeping up, with " + format.Number(r.Lag) + " written since the last commit"
}

// cause points at one hot partition or one slow member, where the others are fine.
func (r *Report) cause(culprits []*Partition) string {
	described := r.Description != nil && r.Description.Err == nil
	switch {
	case rebalancing(r.State):
		return "; the group is stuck in a rebalance (" + r.State + ")"
	case described && !empty(r.State) && !slices.ContainsFunc(culprits, func(p *Partition) bool { return p.Owner != nil }):
		return "; no member is assigned there"
	}
	others := r.where(func(p *Partition) bool { return p.Measured() && !slices.Contains(culprits, p) })
	if len(others) == 0 {
		return ""
	}
	worst := culprits[0]
	if mean := sum(others).write / float64(len(others)); len(culprits) == 1 && r.Verdict == FallingBehind && worst.Write.PerSecond > hotFactor*mean {
		if mean == 0 {
			return "; a hot partition, which gets all the writes"
		}
		return fmt.Sprintf("; a hot partition, with %.1fx the writes of the others", worst.Write.PerSecond/mean)
	}
	owner := worst.Owner
	owned := func(p *Partition) bool { return p.Owner == owner }
	switch {
	case owner == nil || slices.ContainsFunc(culprits, func(p *Partition) bool { return !owned(p) }):
		return ""
	case slices.ContainsFunc(others, func(p *Partition) bool { return owned(p) && p.Read.PerSecond > 0 && !p.backlog }):
		return "; its member " + owner.Name() + " keeps up elsewhere"
	case slices.ContainsFunc(others, func(p *Partition) bool { return !owned(p) }):
		return "; the slow member is " + owner.Name()
	}
	return ""
}

func (r *Report) warn() {
	add := func(test func(*Partition) bool, text func([]*Partition) string) {
		if found := r.where(test); len(found) > 0 {
			r.Warnings = append(r.Warnings, text(found))
		}
	}
	in := func(what string) func([]*Partition) string {
		return func(found []*Partition) string { return what + " in " + name(found) }
	}
	add(func(p *Partition) bool { return p.AtRisk != "" }, func(found []*Partition) string {
		return name(found) + ": " + slices.MaxFunc(found, func(a, b *Partition) int { return cmp.Compare(a.Age, b.Age) }).AtRisk
	})
	add(func(p *Partition) bool { return p.Err != nil && r.Verdict != Unknown }, func(found []*Partition) string {
		return "no figures for " + name(found) + ": " + found[0].Err.Error()
	})
	add(func(p *Partition) bool { return p.Expired == 1 && r.Verdict != LosingData }, in("one offset, perhaps a transaction marker, expired unread"))
	add((*Partition).pastEnd, in("commit past the end"))
	add(func(p *Partition) bool { return !p.HasCommit && r.Measured > 0 }, in("no commit"))
	add(func(p *Partition) bool { return p.Withheld > 0 }, in("open transaction"))
	add(func(p *Partition) bool { return p.MarkersOnly }, in("only transaction markers left"))
}

// Explanation is the evidence followed by the warnings.
func (r *Report) Explanation() string {
	return strings.Join(append([]string{r.Evidence}, r.Warnings...), "; ")
}
