package lag

import (
	"slices"
	"time"

	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/kafka/record"
)

const (
	maxPoints = 120
	// rememberFor keeps a group's history while a restarted cluster does not list it yet.
	rememberFor = time.Hour
	// riskShare is how much of the retention unread records may use up before a warning.
	riskShare = 0.8
)

// Tracker remembers earlier samples. The zero value has seen none.
type Tracker struct {
	groups map[string]*group
	writes map[record.TopicPartition]*kafka.Meter
}

// group is what is remembered of one group.
type group struct {
	listed   time.Time
	last     *Report
	courses  map[record.TopicPartition]*course
	history  []Point
	timeline timeline
}

// Add takes the next sample and judges every group in it.
func (t *Tracker) Add(sample Sample) *Snapshot {
	writes := make(map[record.TopicPartition]*kafka.Meter, len(sample.Extents))
	for tp, extent := range sample.Extents {
		if writes[tp] = t.writes[tp]; writes[tp] == nil {
			writes[tp] = &kafka.Meter{}
		}
		if extent.Err == nil {
			writes[tp].Add(extent.End, sample.At)
		}
	}
	t.writes = writes

	if t.groups == nil {
		t.groups = map[string]*group{}
	}
	reports := make([]*Report, len(sample.Groups))
	for i, sampled := range sample.Groups {
		g := t.groups[sampled.Name]
		if g == nil {
			g = &group{courses: map[record.TopicPartition]*course{}}
		}
		t.groups[sampled.Name], g.listed, reports[i] = g, sample.At, t.report(g, sampled, &sample)
	}
	for name, g := range t.groups {
		if absent := sample.At.Sub(g.listed); absent > rememberFor {
			delete(t.groups, name)
		} else if absent > 0 {
			clear(g.courses)
		}
	}
	return newSnapshot(reports)
}

func (t *Tracker) report(g *group, sampled GroupSample, sample *Sample) *Report {
	if err := sampled.Commits.Err; err != nil {
		r := Report{Group: sampled.Group}
		if g.last != nil {
			r = *g.last
		}
		r.Err, r.Verdict, r.Evidence, r.Warnings = err, Unknown, err.Error(), nil
		// What happened meanwhile is not known, so no wait or trend may span the gap.
		clear(g.courses)
		return &r
	}
	r := &Report{Group: sampled.Group, Description: sampled.Description, At: sample.At}
	r.Topics = slices.Compact(slices.Sorted(sampled.TopicsOf))
	owners := map[record.TopicPartition]*kafka.Member{}
	if d := sampled.Description; d != nil && d.Err == nil {
		r.State = d.State
		for i, m := range d.Members {
			for _, tp := range m.Assigned {
				owners[tp] = &d.Members[i]
			}
		}
	}
	for _, name := range r.Topics {
		for _, tp := range partitionsOf(sample.Topics[name], sampled) {
			p := measure(tp, sampled.Commits, sample)
			if p.Owner = owners[tp]; t.writes[tp] != nil {
				p.Write.PerSecond, p.Write.Known = t.writes[tp].Rate()
			}
			r.Partitions = append(r.Partitions, p)
		}
	}
	g.follow(r, sample.At)
	r.total()
	r.judge()
	if r.Failed == 0 && r.Measured > 0 {
		g.record(Point{sample.At, r.Lag})
	}
	g.timeline.observe(g.last, r)
	r.History, r.Events, g.last = g.history, g.timeline.events, r
	return r
}

// partitionsOf is every partition of a topic, or those with a commit where the topic cannot be described.
func partitionsOf(topic kafka.Topic, sampled GroupSample) []record.TopicPartition {
	var all []record.TopicPartition
	for _, p := range topic.Partitions {
		all = append(all, p.TopicPartition)
	}
	if topic.Err == nil || topic.Missing() {
		return all
	}
	for tp := range sampled.Commits.Offsets {
		if tp.Topic == topic.Name {
			all = append(all, tp)
		}
	}
	slices.SortFunc(all, record.TopicPartition.Compare)
	return slices.Compact(all)
}

// measure works out what one sample says of one partition.
func measure(tp record.TopicPartition, commits kafka.Commits, sample *Sample) Partition {
	extent, listed := sample.Extents[tp]
	if !listed {
		extent.Err = sample.Topics[tp.Topic].Err
	}
	p := Partition{TopicPartition: tp, Extent: extent}
	if p.Committed, p.HasCommit = commits.Offsets[tp]; !p.Measured() {
		return p
	}
	next, waiting := Unread(p.Committed, extent)
	p.Next, p.Expired, p.Lag = next, next-p.Committed, max(p.End-next, 0)
	// A consumer beyond the stable offset reads uncommitted, and nothing is withheld from it.
	if next <= p.Stable {
		p.Withheld = p.End - p.Stable
	}
	if counted, given := commits.Lags[tp]; given {
		p.Lag, p.Withheld = counted, min(p.Withheld, counted)
	}
	switch head, probed := sample.Heads[record.ID{TopicPartition: tp, Offset: next}]; {
	case !waiting || !probed || p.Lag == 0:
	case head.Found:
		p.Next, p.Aged = head.Offset, head.Timestamp >= 0
		if p.Aged {
			p.Age = max(sample.At.Sub(time.UnixMilli(head.Timestamp)), 0)
		}
	case head.Offset >= p.Stable:
		p.MarkersOnly, p.Lag = true, p.Withheld
	}
	p.AtRisk = risk(&p, sample.Retentions[tp.Topic], sample.Sizes[tp])
	return p
}

func risk(p *Partition, retention kafka.Retention, size int64) string {
	if p.Lag == 0 {
		return ""
	}
	if left := retention.Time - p.Age; retention.Time > 0 && p.Aged && float64(p.Age) >= riskShare*float64(retention.Time) {
		if left < time.Second {
			return "retention may delete unread records at any moment"
		}
		return "retention may delete unread records in " + format.Duration(left)
	}
	unread := float64(size) * float64(p.Lag) / float64(max(p.End-p.Start, 1))
	if retention.Bytes > 0 && unread >= riskShare*float64(retention.Bytes) {
		return "unread records nearly fill retention.bytes (" + format.Bytes(retention.Bytes) + ")"
	}
	return ""
}

// follow moves each partition's course on, and gives each its verdict.
func (g *group) follow(r *Report, now time.Time) {
	courses := make(map[record.TopicPartition]*course, len(r.Partitions))
	var pace commitPace
	commits := false
	for i := range r.Partitions {
		p := &r.Partitions[i]
		if p.Err != nil {
			continue
		}
		c := g.courses[p.TopicPartition]
		if c == nil {
			c = &course{}
		}
		if courses[p.TopicPartition] = c; !p.HasCommit {
			continue
		}
		if from, rewound := c.add(p, now); rewound {
			g.timeline.rewinds = append(g.timeline.rewinds, rewind{p.TopicPartition, from, p.Committed})
		}
		pace.include(c)
		commits = true
	}
	g.courses = courses
	for i := range r.Partitions {
		switch p := &r.Partitions[i]; {
		case p.Err != nil:
			p.Verdict = Unknown
		case p.HasCommit:
			courses[p.TopicPartition].judge(p, pace.grace(r.Name), now)
		case !empty(r.State):
			courses[p.TopicPartition].awaitFirstCommit(p, commits, pace.grace(r.Name), now)
		}
	}
}

// record adds a point. A full history drops every other one of its older half,
// so it spans the whole watch. Reports share the slice, so it is never written over.
func (g *group) record(point Point) {
	if len(g.history) == maxPoints {
		thinned := make([]Point, 0, maxPoints)
		for i, old := range g.history {
			if i%2 == 0 || i >= maxPoints/2 {
				thinned = append(thinned, old)
			}
		}
		g.history = thinned
	}
	g.history = append(g.history, point)
}

func (r *Report) total() {
	r.Write.Known, r.Read.Known = true, true
	for i := range r.Partitions {
		p := &r.Partitions[i]
		if p.Err != nil {
			r.Failed++
			continue
		}
		r.Write = Rate{r.Write.PerSecond + p.Write.PerSecond, r.Write.Known && p.Write.Known}
		if !p.HasCommit {
			continue
		}
		r.Measured++
		r.Lag += p.Lag
		r.Read = Rate{r.Read.PerSecond + p.Read.PerSecond, r.Read.Known && p.Read.Known}
		r.Age, r.Aged = max(r.Age, p.Age), r.Aged || p.Aged
		r.AgePartial = r.AgePartial || !p.Aged && p.Lag > p.Withheld
		r.atRisk = r.atRisk || p.AtRisk != ""
	}
	r.Write.Known = r.Write.Known && r.Failed < len(r.Partitions)
	r.Read.Known = r.Read.Known && r.Measured > 0
}
