package lag

import (
	"math"
	"slices"
	"strings"
	"time"
)

// How long a commit may be awaited comes from the group's own habit. These are
// floors under it, from the commit intervals that Kafka's clients have by default.
const (
	// graceFactor times the longest recent wait is still normal.
	graceFactor = 3
	// leastGrace is two auto-commit intervals.
	leastGrace = 10 * time.Second
	// unknownGrace is for a group not yet seen to commit steadily. Kafka Streams commits every 30 s.
	unknownGrace = 35 * time.Second
	// connectGrace is the same for a sink connector, which commits every minute.
	connectGrace = 70 * time.Second
	// hangingAfter is past the default transaction timeout, by which a broker ends one.
	hangingAfter = 70 * time.Second

	// A trend is read from at least minTroughs commits, first over shortTrend and then over all that are kept.
	minTroughs = 3
	maxTroughs = 40
	shortTrend = 8 * time.Second
	// rewoundFor is how long a rewind stays the verdict.
	rewoundFor = 30 * time.Second
)

// trough is a sample at which the commit had just moved. Lag climbs between
// commits and drops at each, so only troughs show where it is going.
type trough struct {
	at          time.Time
	commit, end int64
	// blur is how long before at the commit may have been made.
	blur time.Duration
}

// course is what is remembered of one group in one partition.
type course struct {
	sampled      time.Time
	first        trough
	commit       int64
	troughs      []trough
	waitingSince time.Time
	// waits are the last few times that unread records waited for a commit.
	waits [3]time.Duration
	// steady is set once two commits were seen with records waiting all the time between.
	steady bool
	// grace is the one last judged by, and overdue is set if the last wait was longer.
	grace   time.Duration
	overdue bool
	// uncommitted is set while there is no commit to follow.
	uncommitted bool
	// markersTo is where the markers ended that were last seen to be all that is left.
	markersTo int64
	// keptUp is set once the group was seen to keep up, after which it takes a trend to say otherwise.
	keptUp bool

	rewoundAt   time.Time
	rewoundFrom int64
	stable      int64
	heldSince   time.Time
}

// add takes a sample, and reports a commit that went back.
func (c *course) add(p *Partition, now time.Time) (from int64, rewound bool) {
	here := trough{now, p.Committed, p.End - p.Withheld, now.Sub(c.sampled)}
	switch from, rewound = c.commit, p.Committed < c.commit; {
	case c.sampled.IsZero():
		*c = course{first: here}
	case rewound:
		*c = course{first: here, waits: c.waits, steady: c.steady, rewoundAt: now, rewoundFrom: from}
	case p.Committed > c.commit:
		if !c.waitingSince.IsZero() {
			c.learn(now.Sub(c.waitingSince), here.blur)
		}
		c.troughs, c.waitingSince = append(c.troughs[max(len(c.troughs)-maxTroughs+1, 0):], here), time.Time{}
	}
	if p.MarkersOnly {
		c.markersTo = p.Stable
	} else if p.Start <= c.markersTo {
		p.Expired = 0
	}
	c.sampled, c.commit = now, p.Committed
	if p.Lag == p.Withheld {
		c.waitingSince = time.Time{}
	} else if c.waitingSince.IsZero() {
		c.waitingSince = now
	}
	if p.Withheld == 0 || p.Stable != c.stable || c.heldSince.IsZero() {
		c.stable, c.heldSince = p.Stable, now
	}
	return from, rewound
}

// learn takes a wait for a commit as the group's habit, unless it was a stall.
// Two long waits in a row are a habit after all.
func (c *course) learn(wait, blur time.Duration) {
	unusual := wait > c.grace && !c.overdue
	c.overdue = wait > c.grace
	if unusual && c.steady {
		return
	}
	c.waits = [...]time.Duration{wait, c.waits[0], c.waits[1]}
	// Records that were there by the sample after the last commit waited the whole interval.
	whole := len(c.troughs) > 0 && c.waitingSince.Sub(c.troughs[len(c.troughs)-1].at) <= 3*blur/2
	c.steady = c.steady || whole && !unusual
}

// awaitFirstCommit judges a partition of a live group that has no commit in it.
// A group that commits nowhere may keep its offsets elsewhere, so it is never called stalled.
func (c *course) awaitFirstCommit(p *Partition, commitsElsewhere bool, grace time.Duration, now time.Time) {
	if !c.uncommitted {
		*c = course{uncommitted: true, stable: p.Stable}
	}
	if p.Stable <= c.stable {
		return
	}
	if c.waitingSince.IsZero() {
		c.waitingSince = now
	}
	if p.Verdict, p.waited, p.grace = TooFewSamples, now.Sub(c.waitingSince), grace; p.waited > grace && commitsElsewhere {
		p.Verdict = Stalled
	}
}

func (c *course) judge(p *Partition, grace time.Duration, now time.Time) {
	if p.grace, c.grace = grace, grace; !c.waitingSince.IsZero() {
		p.waited = now.Sub(c.waitingSince)
	}
	p.Read = c.readRate(p, now)
	switch {
	// A group that has read a transactional log to its end stands one marker short of it.
	case p.Expired > 1:
		p.Verdict = LosingData
	case p.waited > grace:
		p.Verdict = Stalled
	case p.Lag > 0 && p.Lag == p.Withheld && now.Sub(c.heldSince) > hangingAfter:
		p.Verdict, p.waited = Stalled, now.Sub(c.heldSince)
	case p.Committed < c.rewoundFrom && now.Sub(c.rewoundAt) < rewoundFor:
		p.Verdict = Rewound
	case p.Lag == p.Withheld:
		p.Verdict, c.keptUp = OK, true
	case p.waited > leastGrace && (!c.steady || p.waited > grace/2):
		p.Verdict = TooFewSamples
	case c.keepsUp(p):
		p.Verdict, c.keptUp = OK, true
	default:
		p.Verdict, p.backlog = c.trend(), true
	}
}

// keepsUp reports whether the last commit covered all that the log held at the commit before.
func (c *course) keepsUp(p *Partition) bool {
	before := c.first
	if n := len(c.troughs); n > 1 {
		before = c.troughs[n-2]
	}
	// No commit covers a transaction marker at the end.
	return p.Next >= before.end-1 && (p.Next >= before.end || len(c.troughs) > 0)
}

// recent is the troughs of the short trend.
func (c *course) recent() []trough {
	last := c.troughs[len(c.troughs)-1]
	// Sparse samples blur when each commit was made, and a longer span evens that out.
	span := max(shortTrend, 8*last.blur)
	from := slices.IndexFunc(c.troughs, func(t trough) bool { return last.at.Sub(t.at) <= span })
	return c.troughs[max(min(from, len(c.troughs)-minTroughs), 0):]
}

func (c *course) trend() Verdict {
	if len(c.troughs) < minTroughs && c.keptUp {
		return OK
	}
	if len(c.troughs) < minTroughs {
		return TooFewSamples
	}
	for _, troughs := range [][]trough{c.recent(), c.troughs} {
		first, last := troughs[0], troughs[len(troughs)-1]
		written, read := float64(last.end-first.end), float64(last.commit-first.commit)
		// What was written between a commit and its sample, and one uneven commit, are no trend.
		noise := written*max(first.blur, last.blur).Seconds()/last.at.Sub(first.at).Seconds() + min(written, read)/float64(2*len(troughs))
		switch change := written - read; {
		case math.Abs(change) <= noise:
		case change > 0:
			return FallingBehind
		default:
			return CatchingUp
		}
	}
	if c.troughs[len(c.troughs)-1].at.Sub(c.troughs[0].at) < 2*shortTrend && !c.keptUp {
		return TooFewSamples
	}
	return OK
}

// readRate is measured from commit to commit, so that it does not swing between them.
func (c *course) readRate(p *Partition, now time.Time) Rate {
	if p.waited > p.grace {
		return Rate{Known: true}
	}
	if len(c.troughs) < 2 {
		elapsed := now.Sub(c.first.at)
		if elapsed <= 0 || p.Lag > p.Withheld && !c.keepsUp(p) {
			return Rate{}
		}
		return Rate{float64(c.commit-c.first.commit) / elapsed.Seconds(), true}
	}
	troughs := c.recent()
	first, last := troughs[0], troughs[len(troughs)-1]
	span := last.at.Sub(first.at)
	if idle := now.Sub(last.at); idle > span {
		return Rate{Known: p.waited == 0}
	}
	return Rate{float64(last.commit-first.commit) / span.Seconds(), true}
}

// commitPace is how a group is used to committing, over all its partitions.
type commitPace struct {
	longest time.Duration
	steady  bool
}

func (p *commitPace) include(c *course) {
	p.longest, p.steady = max(p.longest, slices.Max(c.waits[:])), p.steady || c.steady
}

// grace is how long unread records may wait for a commit before that is a stall.
func (p commitPace) grace(group string) time.Duration {
	floor := unknownGrace
	if p.steady {
		floor = leastGrace
	} else if strings.HasPrefix(group, "connect-") {
		floor = connectGrace
	}
	return max(floor, graceFactor*p.longest)
}
