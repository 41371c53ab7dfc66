package browse

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"kscout/kafka"
	"kscout/kafka/record"
	"kscout/kafka/scan"
)

const (
	// frameInterval is how often a tail updates the list. Faster would only flood a slow link.
	frameInterval = 200 * time.Millisecond
	// fetchPause lets records gather, so that a busy tail makes few large fetches.
	fetchPause = 10 * time.Millisecond
	// maxDelay is how far a tail may fall behind before it jumps to the head.
	maxDelay = 600 * time.Millisecond
	// lateness is how far up the list a record that arrives late is moved to its place in time.
	lateness = 2 * time.Second
)

// tail gathers what arrives between two frames.
type tail struct {
	spec scan.Spec
	send func(Page) bool
	keep int

	rows    []*record.Record
	bytes   int
	skipped int64
	// lost is set once the rows no longer join on to the window.
	lost  bool
	shown time.Time
}

// Tail returns a read that follows the log from the window's newer edge.
func (w *Window) Tail() Read {
	t := &tail{spec: w.spec(w.cuts[Newer], w.bounds[Newer]), keep: w.maxRows / 2}
	t.spec.Direction, t.spec.Patience, t.spec.Grow = scan.Follow, scan.Forever, w.Plan.WholeTopic()
	if w.View.Count > 0 {
		t.spec.Limit = w.View.Count - w.End()
	}
	return func(ctx context.Context, client *kafka.Client, send func(Page) bool) error {
		t.send = send
		for {
			if again, err := t.follow(ctx, client); !again {
				return err
			}
		}
	}
}

// follow reads until it ends, or falls behind and sets the spec to start again at the head.
func (t *tail) follow(ctx context.Context, client *kafka.Client) (again bool, err error) {
	s := scan.Start(ctx, client, t.spec)
	defer s.Close()
	var gaps gapFeed
	// The tail keeps up as long as it reaches, within maxDelay, each end that it learns of.
	var target int64
	var deadline time.Time
	for more := true; more; {
		more = s.Next()
		t.gather(s.Hits())
		progress, now := s.Progress(), time.Now()
		if !more || now.Sub(t.shown) >= frameInterval {
			if !t.flush(s.Rest(), progress, gaps.fresh(progress.Gaps)) {
				return false, ctx.Err()
			}
		}
		switch {
		case progress.Done >= target || progress.Waiting != nil:
			if target, deadline = progress.Total, now.Add(maxDelay); progress.Done >= target {
				time.Sleep(fetchPause)
			}
		case now.After(deadline) && target-progress.Done > int64(t.keep) && t.spec.Limit == 0:
			return true, t.jump(ctx, client, s.Rest())
		}
	}
	return false, s.Err()
}

func (t *tail) gather(hits []scan.Hit) {
	for _, hit := range hits {
		t.rows = append(t.rows, hit.Record)
		t.bytes += hit.Record.Footprint()
	}
	if len(t.rows) > 2*t.keep || t.bytes > 2*maxPageBytes {
		t.trim()
	}
}

// trim puts the rows in order and drops the oldest of those that cannot be kept.
func (t *tail) trim() {
	interleave(t.rows)
	drop := 0
	for ; len(t.rows)-drop > t.keep || t.bytes > maxPageBytes && drop < len(t.rows)-1; drop++ {
		t.bytes -= t.rows[drop].Footprint()
	}
	t.rows = slices.Delete(t.rows, 0, drop)
	t.skipped += int64(drop)
	t.lost = t.lost || drop > 0
}

func (t *tail) flush(cut scan.Cut, progress scan.Progress, gaps []scan.Gap) bool {
	t.trim()
	page := Page{Edge: Newer, Progress: progress, Gaps: gaps, live: true}
	// After a jump the old rows stay on screen until there are new ones.
	if t.lost && len(t.rows) == 0 && t.spec.Filter == nil {
		t.shown = time.Now()
		return t.send(page)
	}
	page.Rows, page.Cut, page.Skipped = t.rows, cut, t.skipped
	if t.lost {
		page.Restart = maps.Clone(cut)
		for _, r := range slices.Backward(t.rows) {
			page.Restart[r.TopicPartition] = r.Offset
		}
	}
	// A quiet log shows its next record at once.
	if len(t.rows) > 0 || progress.Waiting != nil {
		t.shown = time.Now()
	}
	t.rows, t.bytes, t.skipped, t.lost = nil, 0, 0, false
	return t.send(page)
}

// jump moves every partition that can be reached to just before its end.
func (t *tail) jump(ctx context.Context, client *kafka.Client, cut scan.Cut) error {
	const backlog = 100
	known := len(t.spec.Topics[0].Partitions)
	topic, err := client.Topic(ctx, t.spec.Topics[0].Name)
	if err == nil && topic.ID == t.spec.Topics[0].ID {
		t.spec.Topics = []kafka.Topic{topic}
		for _, p := range topic.Partitions {
			if _, followed := cut[p.TopicPartition]; !followed && t.spec.Grow && int(p.Partition) >= known {
				cut[p.TopicPartition] = 0
			}
		}
	}
	before := t.skipped
	for tp, end := range client.ListOffsets(ctx, topic.Partitions, kafka.LogEnd, t.spec.Isolation) {
		if from, followed := cut[tp]; followed && end.Err == nil {
			cut[tp] = max(from, end.Offset-int64(1+backlog/len(cut)))
			t.skipped += cut[tp] - from
		}
	}
	if t.skipped > before {
		t.skipped += int64(len(t.rows))
		t.rows, t.bytes, t.lost = nil, 0, true
	}
	t.spec.From, t.spec.To = cut, cut
	return ctx.Err()
}

// interleave sorts rows as a merge would. Each partition's must be in offset order.
func interleave(rows []*record.Record) {
	type ranked struct {
		*record.Record
		rank int64
	}
	latest := map[record.TopicPartition]int64{}
	all := make([]ranked, len(rows))
	for i, r := range rows {
		latest[r.TopicPartition] = max(latest[r.TopicPartition], r.Timestamp)
		all[i] = ranked{r, latest[r.TopicPartition]}
	}
	slices.SortFunc(all, func(a, b ranked) int {
		if a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		return cmp.Or(a.Compare(b.TopicPartition), cmp.Compare(a.Offset, b.Offset))
	})
	for i := range all {
		rows[i] = all[i].Record
	}
}

// settle merges the last added rows with those just before them, because
// brokers answer at different moments. Records with much older timestamps stay
// at the bottom, where someone who tails looks for them.
func settle(rows []*record.Record, added int) {
	if added == 0 {
		return
	}
	from := len(rows) - added
	oldest := rows[from].Timestamp
	for from > 0 && rows[from-1].Timestamp >= oldest && rows[from-1].Timestamp-oldest <= lateness.Milliseconds() {
		from--
	}
	if from < len(rows)-added {
		interleave(rows[from:])
	}
}
