package worker

import (
	"context"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func deliverUntil(w *Worker, done func() bool) {
	for !done() {
		for _, reply := range w.Replies() {
			reply.Deliver()
		}
	}
}

func TestAReplyOfAReplacedJobIsDropped(t *testing.T) {
	w := New(t.Context())
	defer w.Close()
	var slot Slot
	var got []string
	start := func(value string) {
		Get(w, &slot, func(context.Context) (string, error) { return value, nil }, func(value string, _ error) { got = append(got, value) })
	}
	start("old")
	stale := w.Replies()
	start("new")
	stale[0].Deliver()
	deliverUntil(w, func() bool { return !slot.Running() })
	if !slices.Equal(got, []string{"new"}) {
		t.Errorf("got %v", got)
	}
}

func TestAScanLosesNothingAndKeepsItsOrder(t *testing.T) {
	w := New(t.Context())
	defer w.Close()
	var slot Slot
	var got []int
	Scan(w, &slot, func(_ context.Context, send func(int) bool) error {
		for i := range 1000 {
			send(i)
		}
		return nil
	}, func(i int) { got = append(got, i) }, func(error) {})
	deliverUntil(w, func() bool { return !slot.Running() })
	if len(got) != 1000 || !slices.IsSorted(got) {
		t.Errorf("got %d items, sorted: %t", len(got), slices.IsSorted(got))
	}
}

func TestAWatchGoesOnAfterAnErrorAndEndsWithTheWorker(t *testing.T) {
	w := New(t.Context())
	var slot Slot
	failures := 0
	Watch(w, &slot, Pace{Every: time.Millisecond}, func(context.Context) (int, error) { return 0, context.DeadlineExceeded },
		func(_ int, err error, _ time.Duration) {
			if err != nil {
				failures++
			}
		})
	deliverUntil(w, func() bool { return failures >= 3 })
	if w.Close(); w.Replies() != nil {
		t.Error("a reply came after Close")
	}
}
