// Package scan is the one read engine. Browsing, searching, tailing and -C are
// all a Scan with different bounds.
//
// A scan sends its own Fetch requests, several to each broker at once, and
// decodes the replies on all cores. Only the goroutine that calls Next touches
// its state: fetches and decodes report back as events.
package scan

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"kscout/kafka"
	"kscout/kafka/record"
)

// Cut is one offset in each partition. It lies just before those records.
type Cut map[record.TopicPartition]int64

// Direction is the way that a scan moves.
type Direction int

// Follow is Forward without an end.
const (
	Forward Direction = iota
	Backward
	Follow
)

// Forever is a Patience that never runs out.
const Forever = time.Duration(math.MaxInt64)

// Filter picks records. It is called from many goroutines.
type Filter interface {
	Match(*record.Record) bool
	// MayMatch may report false only if no record in the inflated batch can match.
	MayMatch(batch []byte) bool
}

// Spec says what to read.
type Spec struct {
	// Topics is the metadata to start from.
	Topics []kafka.Topic
	// From is inclusive and To exclusive, in either direction. The keys of From
	// are the partitions to read. A follow takes To as the ends known so far.
	From, To  Cut
	Direction Direction
	// Grow makes a follow read partitions that are added while it runs.
	Grow      bool
	Isolation kafka.Isolation
	// Ordered merges partitions by timestamp, then partition. Each partition
	// keeps its offset order whatever its timestamps do.
	Ordered bool
	// Within and Filter must both accept a record. Nil accepts all.
	Within func(*record.Record) bool
	Filter Filter
	// Limit and PerPartition bound the hits. Zero is no bound.
	Limit, PerPartition int
	// Render, if set, appends a hit's Text, on the decoding goroutines.
	// Otherwise a hit carries a Record, clipped to Clip bytes if that is set.
	Render func(dst []byte, r *record.Record) ([]byte, error)
	Clip   int
	// Patience is how long a partition may keep failing before it becomes a Gap.
	Patience time.Duration
}

// Hit is one record that a scan hands out.
type Hit struct {
	Record *record.Record
	// Text and Err come from Render. Text is valid until the next call to Next.
	Text []byte
	Err  error

	offset int64
	// rank is the hit's place in the merge: see Scan.rank.
	rank int64
}

// Scan is a read under way. It is for one goroutine.
type Scan struct {
	client *kafka.Client
	spec   Spec
	limits limits

	ctx    context.Context
	cancel context.CancelFunc
	// events are the results of fetches and decodes, to be run by Next.
	events chan func()
	ticker *time.Ticker

	partitions []*partition
	routes     routes
	lanes      map[int32]*brokerLanes
	// rawBytes counts against rawBudget, and hitBytes against hitBudget.
	rawBytes, hitBytes int
	decodes            int
	served             int64
	largestBatch       int

	hits     []Hit
	spent    []*hitBuffer
	progress Progress
	err      error
	done     bool
}

// Start prepares a scan. Nothing is fetched until Next, and Close must be called.
func Start(ctx context.Context, client *kafka.Client, spec Spec) *Scan {
	s := &Scan{
		client: client, spec: spec, limits: newLimits(spec),
		events: make(chan func(), 64), ticker: time.NewTicker(tick),
		routes: newRoutes(spec.Topics), lanes: map[int32]*brokerLanes{},
	}
	s.ctx, s.cancel = context.WithCancel(ctx)
	for _, tp := range slices.SortedFunc(maps.Keys(spec.From), record.TopicPartition.Compare) {
		s.addPartition(tp, spec.From[tp], spec.To[tp])
	}
	return s
}

// Close ends the scan. Fetches under way finish in the background.
func (s *Scan) Close() {
	s.cancel()
	s.ticker.Stop()
}

// Next moves the scan on, and reports false when it is over. It returns
// several times a second even with no hits, so that the caller can show progress.
func (s *Scan) Next() bool {
	s.recycle()
	for !s.done {
		if s.err = s.ctx.Err(); s.err != nil {
			s.done = true
			break
		}
		s.runEvents()
		s.collect()
		if s.done = s.finished(); !s.done {
			s.schedule()
		}
		if len(s.hits) > 0 {
			return true
		}
		if !s.done {
			select {
			case event := <-s.events:
				event()
			case <-s.ticker.C:
				return true
			case <-s.ctx.Done():
			}
		}
	}
	return false
}

// Hits returns what the last Next found, in the order of the scan.
func (s *Scan) Hits() []Hit { return s.hits }

// Err says why the scan ended early, or what it could not read: see PartialError.
func (s *Scan) Err() error {
	if s.err == nil {
		return Partial(s.progress.Gaps)
	}
	return s.err
}

// Rest is where a later scan goes on without skipping or repeating a hit.
func (s *Scan) Rest() Cut {
	rest := make(Cut, len(s.partitions))
	for _, p := range s.partitions {
		rest[p.TopicPartition] = p.cut
	}
	return rest
}

func (s *Scan) runEvents() {
	for len(s.events) > 0 {
		(<-s.events)()
	}
}

func (s *Scan) post(event func()) {
	select {
	case s.events <- event:
	case <-s.ctx.Done():
	}
}

func (s *Scan) schedule() {
	now := time.Now()
	s.refreshRoutes(now)
	s.startDecodes()
	s.startFetches(now)
}

func (s *Scan) limitReached() bool {
	return s.spec.Limit > 0 && s.progress.Hits >= int64(s.spec.Limit)
}

func (s *Scan) finished() bool {
	isOver := func(p *partition) bool { return len(p.segments) == 0 }
	// A follow that has lost a partition would otherwise never say so.
	if s.spec.Direction == Follow && slices.ContainsFunc(s.partitions, isOver) {
		return true
	}
	return s.limitReached() || !slices.ContainsFunc(s.partitions, func(p *partition) bool { return !isOver(p) })
}

func (s *Scan) recycle() {
	clear(s.hits)
	s.hits = s.hits[:0]
	for _, buffer := range s.spent {
		buffer.release()
	}
	s.spent = s.spent[:0]
}
