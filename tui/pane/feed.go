package pane

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"kscout/kafka"
	"kscout/kafka/lag"
	"kscout/kafka/monitor"
	"kscout/kafka/worker"
)

var (
	watchedPace = worker.Pace{Delay: Settle, Every: time.Second, Slowest: 2 * time.Second}
	// Out of sight the groups are still sampled, for the header and so that verdicts are ready.
	backgroundPace = worker.Pace{Delay: 300 * time.Millisecond, Every: 3 * time.Second, Slowest: time.Minute}
)

// LagFeed is the groups' lag, sampled once for all the panes that show it.
type LagFeed struct {
	Live[*lag.Snapshot]
	// Wanted is filled in during each Sync by the panes that are on screen.
	Wanted  monitor.Focus
	Watched bool

	monitor *monitor.Monitor
	focus   atomic.Pointer[monitor.Focus]
}

// Sync follows what the panes have just asked for, and clears their wishes for the next time.
func (f *LagFeed) Sync(w *worker.Worker, client *kafka.Client) {
	if f.monitor == nil {
		f.monitor = monitor.New(client)
	}
	focus, pace := f.Wanted, backgroundPace
	if f.focus.Store(&focus); f.Watched {
		pace = watchedPace
	}
	// Moving in the list waits for the next refresh, but opening it starts one.
	subject := fmt.Sprint(f.Watched, len(focus.Groups) > 0)
	f.Watch(w, subject, pace, func(ctx context.Context) (*lag.Snapshot, error) { return f.monitor.Sample(ctx, *f.focus.Load()) }, nil)
	f.Wanted, f.Watched = monitor.Focus{}, false
}

// Readers lists the groups that read a topic, worst first.
func (f *LagFeed) Readers(topic string) []*lag.Report {
	if f.Value == nil {
		return nil
	}
	return f.Value.Readers[topic]
}
