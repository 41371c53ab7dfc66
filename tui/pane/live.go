package pane

import (
	"context"
	"time"

	"kscout/kafka/format"
	"kscout/kafka/worker"
	"kscout/tui/draw"
)

// Silence is how late a reply may be before the screen says so.
const Silence = 3 * time.Second

// Settle is how long a job waits for a moving cursor to come to rest.
const Settle = 40 * time.Millisecond

// Live is a value that a job keeps fresh. It knows its age, and keeps the last
// good value while the cluster fails.
type Live[T any] struct {
	Value T
	// At is when Value arrived, and zero until one has.
	At  time.Time
	Err error

	slot    worker.Slot
	subject string
	due     time.Time
}

// Watch keeps the value fresh, and calls changed, if set, for each new one.
// Calling it again for the same subject does nothing.
func (l *Live[T]) Watch(w *worker.Worker, subject string, pace worker.Pace, fetch func(context.Context) (T, error), changed func()) {
	if l.Watching(subject) {
		return
	}
	l.subject, l.due = subject, time.Now().Add(pace.Delay)
	worker.Watch(w, &l.slot, pace, fetch, func(value T, err error, next time.Duration) {
		if l.Err, l.due = err, time.Now().Add(next); err != nil {
			return
		}
		if l.Value, l.At = value, time.Now(); changed != nil {
			changed()
		}
	})
}

// Watching reports whether a job for the subject is running.
func (l *Live[T]) Watching(subject string) bool { return l.slot.Running() && l.subject == subject }

// Stop ends the job and keeps the value.
func (l *Live[T]) Stop() { l.slot.Stop() }

// Clear ends the job and forgets the value.
func (l *Live[T]) Clear() {
	l.Stop()
	*l = Live[T]{}
}

// Loaded reports whether there is a value.
func (l *Live[T]) Loaded() bool { return !l.At.IsZero() }

// Problem says why the value is not fresh, or is empty.
func (l *Live[T]) Problem() string {
	switch {
	case l.Err != nil:
		return l.Err.Error()
	case l.slot.Running() && time.Since(l.due) > Silence:
		return "not responding"
	}
	return ""
}

// Staleness is the status of a value that is not fresh: its age and the reason.
func (l *Live[T]) Staleness() draw.Line {
	problem := l.Problem()
	if problem == "" || !l.Loaded() {
		return nil
	}
	return draw.Text(draw.Bad, format.Duration(time.Since(l.At))+" old: "+problem)
}

// Placeholder is a pane's body until there is a value.
func (l *Live[T]) Placeholder(size draw.Size) []draw.Line {
	if problem := l.Problem(); problem != "" {
		return draw.Notice(draw.Bad, problem, size)
	}
	return draw.Notice(draw.Muted, "loading…", size)
}
