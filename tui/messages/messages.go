// Package messages is the pane that shows a topic's records as one endless list.
package messages

import (
	"context"
	"slices"
	"time"

	"kscout/kafka"
	"kscout/kafka/browse"
	"kscout/kafka/record"
	"kscout/kafka/scan"
	"kscout/kafka/worker"
	"kscout/tui/detail"
	"kscout/tui/draw"
	"kscout/tui/pane"
)

const (
	// patience is short because the other partitions wait for one that is failing.
	patience = 3 * time.Second
	// retryPause is how long a failed view stays before it is tried again.
	retryPause = 2 * time.Second
	// noticeable is how long a read runs before the screen mentions it.
	noticeable = 200 * time.Millisecond
)

var statsPace = worker.Pace{Delay: 300 * time.Millisecond, Every: 1500 * time.Millisecond, Slowest: 10 * time.Second}

type tailState int

const (
	tailOff tailState = iota
	tailOn
	tailPaused
)

// Pane is the message list.
type Pane struct {
	env  *pane.Env
	size draw.Size

	// view is what the pane shows, or will once it is visible and has a window.
	view browse.View
	// unsearched is the view that a search replaced.
	unsearched browse.View
	window     *browse.Window
	opened     time.Time
	// opening finds a new window, and reading loads into the present one or tails it.
	opening, reading worker.Slot
	following        bool
	progress         scan.Progress
	err              error
	failed           time.Time
	// stopped is set when the user ended a read, so that it does not start again by itself.
	stopped  bool
	tail     tailState
	arrivals kafka.Meter
	stats    pane.Live[kafka.Stats]

	cursor cursor
	rows   rowTable
	detail *detail.Pane
}

// New returns the pane, which shows view first if that has a topic.
func New(env *pane.Env, view browse.View) *Pane {
	p := &Pane{env: env, view: view}
	p.rows.init(env)
	p.detail = detail.New(env, p.move)
	return p
}

// Browse starts again with another view.
func (p *Pane) Browse(view browse.View) {
	p.opening.Stop()
	p.stopReading()
	if view.Topic != p.view.Topic {
		p.stats.Clear()
	}
	p.view, p.unsearched, p.window, p.err, p.tail, p.stopped = view, browse.View{}, nil, nil, tailOff, false
	p.env.Topic = view.Topic
}

// Sync implements pane.Pane.
func (p *Pane) Sync(size draw.Size) {
	if p.view.Topic != p.env.Topic {
		p.Browse(p.env.ViewOf(p.env.Topic))
	}
	if !size.Empty() {
		p.size = size
	}
	if size.Empty() && !p.detail.Visible() || p.view.Topic == "" {
		// An opening runs on, because a dialog may be waiting for it.
		p.stopReading()
		p.stats.Stop()
		return
	}
	client, topic := p.env.Client, p.view.Topic
	p.stats.Watch(p.env.Worker, topic, statsPace, func(ctx context.Context) (kafka.Stats, error) { return client.Stats(ctx, topic) }, nil)

	switch {
	case p.opening.Running() || p.stopped:
	case p.err != nil && time.Since(p.failed) < retryPause:
	case p.window != nil && p.err == nil && p.latest().ID != p.window.Plan.Topic.ID:
		p.env.Notify(draw.Text(draw.Warning, "the topic was deleted and created again"))
		p.window = nil
		p.reopen()
	case p.window == nil || p.err != nil || p.mendable() || p.grown() && !p.cursor.moved:
		p.reopen()
	case !p.reading.Running():
		p.read()
	}
	if p.window == nil {
		p.detail.Show(detail.Subject{})
		return
	}
	p.cursor.place(p.window, p.page(), p.tail == tailOn)
	p.detail.Show(detail.Subject{Record: p.window.Row(p.cursor.row), Formats: p.view.Formats, Query: p.view.Query, Whole: p.window.Whole})
}

// page is the number of rows that fit under the heading.
func (p *Pane) page() int { return max(p.size.Height-1, 1) }

// latest is the topic as last seen, which may be later than the window saw it.
func (p *Pane) latest() kafka.Topic {
	if stats := p.stats.Value; stats.At.After(p.opened) && len(stats.Topics) == 1 && stats.Topics[0].Err == nil {
		return stats.Topics[0]
	}
	return p.window.Plan.Topic
}

// grown reports whether the topic has partitions that the list should read and does not.
func (p *Pane) grown() bool {
	return p.tail != tailOn && p.window.Plan.WholeTopic() && len(p.latest().Partitions) > p.window.Partitions()
}

// mendable reports whether partitions that the list lacks are back, and it can
// be read again without moving the user.
func (p *Pane) mendable() bool {
	lost := slices.DeleteFunc(slices.Clone(p.window.Gaps), func(gap scan.Gap) bool { return !kafka.Transient(gap.Err) })
	if len(lost) == 0 || p.cursor.moved && p.tail != tailOn || p.reading.Running() && !p.following || p.stats.Value.At.Sub(p.opened) < retryPause {
		return false
	}
	return slices.ContainsFunc(lost, func(gap scan.Gap) bool {
		extent, known := p.stats.Value.Extents[gap.TopicPartition]
		return known && extent.Err == nil
	})
}

func (p *Pane) reopen() {
	p.open(p.view, p.tail, func(err error) {
		if err != nil {
			p.err, p.failed = err, time.Now()
		}
	})
}

// open replaces the list once the new one has its first page. If that fails
// the old list stays, and done gets the reason.
func (p *Pane) open(view browse.View, tail tailState, done func(error)) {
	view.Patience = patience
	client, first := p.env.Client, p.window == nil
	worker.Get(p.env.Worker, &p.opening, func(ctx context.Context) (*browse.Window, error) {
		if first {
			worker.Sleep(ctx, pane.Settle)
		}
		window, err := browse.Open(ctx, client, view)
		if err == nil && !view.Scans() {
			err = window.Fill(ctx, client, view.Heading())
		}
		return window, err
	}, func(window *browse.Window, err error) {
		if err == nil {
			p.stopReading()
			p.view, p.window, p.opened, p.tail = window.View, window, time.Now(), tail
			p.err, p.stopped, p.cursor = nil, false, cursor{heading: view.Heading()}
			p.rows.reset(view)
		}
		done(err)
	})
}

// jump is open for a key that has no dialog to show an error in.
func (p *Pane) jump(view browse.View, tail tailState) {
	p.open(view, tail, func(err error) {
		if err != nil {
			p.env.Notify(draw.Text(draw.Bad, err.Error()))
		}
	})
}

// read starts whichever read the list needs next, if any.
func (p *Pane) read() {
	w, c := p.window, &p.cursor
	if p.tail != tailOn {
		if edge, needed := c.needs(w, p.page()); needed {
			p.start(w.Load(edge), false)
		}
		return
	}
	switch {
	case !c.moved && c.heading == browse.Older && w.End()-w.First() < p.page() && w.More(browse.Older):
		p.start(w.Load(browse.Older), false)
	case w.CountReached(browse.Newer):
		p.tail = tailOff
	default:
		p.arrivals = kafka.Meter{}
		p.start(w.Tail(), true)
	}
}

func (p *Pane) start(read browse.Read, follows bool) {
	client := p.env.Client
	p.following, p.progress = follows, scan.Progress{}
	var metered time.Time
	worker.Scan(p.env.Worker, &p.reading, func(ctx context.Context, send func(browse.Page) bool) error {
		return read(ctx, client, send)
	}, func(page browse.Page) {
		p.window.Add(page)
		if p.progress = page.Progress; follows && time.Since(metered) >= time.Second {
			metered = time.Now()
			p.arrivals.Add(int64(p.window.End()), metered)
		}
	}, func(err error) {
		if p.following, p.progress = false, (scan.Progress{}); err != nil {
			p.err, p.failed = err, time.Now()
		}
	})
}

func (p *Pane) stopReading() {
	p.reading.Stop()
	p.following, p.progress = false, scan.Progress{}
}

// busy reports whether the user is waiting for a read.
func (p *Pane) busy() bool {
	return p.opening.Age() > noticeable || p.reading.Running() && !p.following && (p.view.Scans() || p.reading.Age() > noticeable)
}

// from is the present view begun somewhere else. It keeps to the partitions
// that the last position named, and drops a count.
func (p *Pane) from(kind record.PositionKind) browse.View {
	view := p.view
	view.Partitions, view.From, view.Count = p.partitions(), record.Position{Kind: kind}, 0
	return view
}

// partitions are those that the list is reading.
func (p *Pane) partitions() record.Partitions {
	if p.window == nil || p.window.Plan.WholeTopic() {
		return p.view.Partitions
	}
	var read record.Partitions
	for tp := range p.window.Plan.Extents {
		read = append(read, tp.Partition)
	}
	for _, gap := range p.window.Plan.Gaps {
		read = append(read, gap.Partition)
	}
	slices.Sort(read)
	if read = slices.Compact(read); len(read) == len(p.window.Plan.Topic.Partitions) {
		return nil
	}
	return read
}

// Preview implements pane.Previewer. A tail has no use for it, and it would double what is sent.
func (p *Pane) Preview(height int) (pane.Pane, int) {
	if p.tail == tailOn {
		return nil, 0
	}
	return p.detail, height * 2 / 5
}

// View implements pane.Pane.
func (p *Pane) View(focused bool) []draw.Line {
	var rows []*record.Record
	var top int
	if p.window != nil {
		top = max(p.cursor.top, p.window.First())
		rows = p.window.Rows(top, top+p.page())
	}
	if len(rows) == 0 {
		style, text := p.whyNoRows()
		return draw.Notice(style, text, p.size)
	}
	p.rows.marks = p.marks(top)
	return p.rows.render(rows, p.cursor.row-top, focused, p.size.Width)
}
