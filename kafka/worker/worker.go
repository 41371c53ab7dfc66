// Package worker runs the panes' jobs in the background and hands their
// results back over one channel.
//
// A job's callbacks run only in Reply.Deliver, on the goroutine that draws, so
// they need no locks. Starting and stopping jobs belongs to that goroutine too.
package worker

import (
	"context"
	"sync"
	"time"
)

// Worker owns the running jobs.
type Worker struct {
	ctx     context.Context
	cancel  context.CancelFunc
	jobs    sync.WaitGroup
	replies chan Reply
}

// New returns a worker whose jobs all end with ctx.
func New(ctx context.Context) *Worker {
	// With no buffer a job waits for the screen, and nothing piles up behind it.
	w := &Worker{replies: make(chan Reply)}
	w.ctx, w.cancel = context.WithCancel(ctx)
	return w
}

// Close ends every job and waits for it.
func (w *Worker) Close() {
	w.cancel()
	w.jobs.Wait()
}

// Replies waits for a reply, and returns it with any others that are waiting.
// It returns nil once the worker is closed.
func (w *Worker) Replies() []Reply {
	const most = 32
	var replies []Reply
	select {
	case reply := <-w.replies:
		replies = append(replies, reply)
	case <-w.ctx.Done():
		return nil
	}
	for len(replies) < most {
		select {
		case reply := <-w.replies:
			replies = append(replies, reply)
		default:
			return replies
		}
	}
	return replies
}

// Reply is a result on its way to the pane that asked.
type Reply struct {
	job     context.Context
	deliver func()
}

// Deliver runs the callback. This is the one place that drops stale replies.
func (r Reply) Deliver() {
	if r.job.Err() == nil {
		r.deliver()
	}
}

// Slot holds at most one job: starting another ends the first. The zero value is empty.
type Slot struct {
	cancel context.CancelFunc
	began  time.Time
}

// Stop ends the job. None of its callbacks runs afterwards.
func (s *Slot) Stop() {
	if s.cancel != nil {
		s.cancel()
		s.cancel = nil
	}
}

// Running reports whether the slot has a job.
func (s *Slot) Running() bool { return s.cancel != nil }

// Age is how long the job has run, or zero if there is none.
func (s *Slot) Age() time.Duration {
	if !s.Running() {
		return 0
	}
	return time.Since(s.began)
}

func (w *Worker) start(slot *Slot, job func(ctx context.Context, reply func(func()) bool)) {
	slot.Stop()
	ctx, cancel := context.WithCancel(w.ctx)
	slot.cancel, slot.began = cancel, time.Now()
	w.jobs.Go(func() {
		job(ctx, func(deliver func()) bool {
			select {
			case w.replies <- Reply{ctx, deliver}:
				return true
			case <-ctx.Done():
				return false
			}
		})
	})
}

// Get fetches one value.
func Get[T any](w *Worker, slot *Slot, fetch func(context.Context) (T, error), done func(T, error)) {
	w.start(slot, func(ctx context.Context, reply func(func()) bool) {
		value, err := fetch(ctx)
		reply(func() {
			slot.Stop()
			done(value, err)
		})
	})
}

// Scan passes on everything that read sends, in order. A send waits for the
// screen, and reports false once the job is stopped.
func Scan[T any](w *Worker, slot *Slot, read func(ctx context.Context, send func(T) bool) error, each func(T), done func(error)) {
	w.start(slot, func(ctx context.Context, reply func(func()) bool) {
		err := read(ctx, func(item T) bool { return reply(func() { each(item) }) })
		reply(func() {
			slot.Stop()
			done(err)
		})
	})
}

// Pace says when a watch fetches.
type Pace struct {
	// Delay comes before the first fetch, so that a moving cursor starts none.
	Delay time.Duration
	// Every is the pause between fetches. A slow fetch stretches it, up to
	// Slowest, so that watching a large cluster stays a small part of the time.
	Every, Slowest time.Duration
}

// Watch fetches a value again and again. Each call of update says how long it is until the next fetch.
func Watch[T any](w *Worker, slot *Slot, pace Pace, fetch func(context.Context) (T, error), update func(T, error, time.Duration)) {
	const idleShare = 5
	w.start(slot, func(ctx context.Context, reply func(func()) bool) {
		for pause := pace.Delay; Sleep(ctx, pause); {
			began := time.Now()
			value, err := fetch(ctx)
			next := pace.Every
			if err == nil {
				next = max(next, min(idleShare*time.Since(began), pace.Slowest))
			}
			reply(func() { update(value, err, next) })
			pause = next
		}
	})
}

// Sleep waits, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
