package browse

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kscout/kafka"
	"kscout/test/cluster"
)

func write(topic *cluster.Topic, n int) {
	records := make([]*kgo.Record, n)
	for i := range records {
		records[i] = &kgo.Record{Partition: int32(i) % topic.Partitions, Value: []byte("some value that takes a little room")}
	}
	topic.Produce(records...)
}

func openNewest(t *testing.T, c *cluster.Cluster, topic *cluster.Topic) (*Window, *kafka.Client) {
	t.Helper()
	var view View
	view.Topic, view.Patience = topic.Name, cluster.Patience
	client := c.Client()
	w, err := Open(c.Context(), client, view)
	cluster.Must(t, err)
	return w, client
}

// tailUntil follows until the window has reached the log's present end.
func tailUntil(ctx context.Context, t *testing.T, client *kafka.Client, w *Window, ends []int64) {
	t.Helper()
	reached := false
	cluster.Must(t, w.Tail()(ctx, client, func(page Page) bool {
		w.Add(page)
		at := make([]int64, len(ends))
		for tp, offset := range w.cuts[Newer] {
			at[tp.Partition] = offset
		}
		reached = slices.Equal(at, ends)
		return !reached
	}))
	if !reached {
		t.Fatal("the tail ended short of the end")
	}
}

func pageBack(ctx context.Context, t *testing.T, client *kafka.Client, w *Window) []cluster.Place {
	t.Helper()
	w.View.PageSize = w.maxRows / 2
	seen := places(w.Rows(w.First(), w.End()))
	for w.More(Older) {
		first := w.First()
		cluster.Must(t, w.Fill(ctx, client, Older))
		seen = append(places(w.Rows(w.First(), first)), seen...)
	}
	return cluster.ByPartition(seen)
}

func TestATailCountsWhatItCannotKeepAndPagingBackFindsIt(t *testing.T) {
	c := cluster.Start(t)
	topic := c.Topic(3)
	w, client := openNewest(t, c, topic)
	w.maxRows = 400
	write(topic, 6000)
	tailUntil(c.Context(), t, client, w, topic.Ends())
	if w.Skipped == 0 || w.End() != 6000 {
		t.Errorf("skipped %d, and accounted for %d of 6000", w.Skipped, w.End())
	}
	if w.Covered() == 1 {
		t.Error("what was skipped counts as searched")
	}
	if got := pageBack(c.Context(), t, client, w); !slices.Equal(got, cluster.Places(topic.Read())) {
		t.Errorf("paging back gave %d records", len(got))
	}
	if w.Covered() != 1 || w.Found() != 6000 {
		t.Errorf("%d found in %f of the log", w.Found(), w.Covered())
	}
}

func TestATailThatCannotKeepUpJumpsToTheHead(t *testing.T) {
	c := cluster.StartFake(t)
	topic := c.Topic(1)
	w, client := openNewest(t, c, topic)
	w.maxRows = 400
	for range 200 {
		write(topic, 200)
	}
	// A slow link, on which the backlog would take 200 fetches.
	var fetches atomic.Int32
	c.Fake.ControlKey(kmsg.Fetch.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		req.(*kmsg.FetchRequest).Topics[0].Partitions[0].PartitionMaxBytes = 1
		fetches.Add(1)
		time.Sleep(50 * time.Millisecond)
		return nil, nil, false
	})
	tailUntil(c.Context(), t, client, w, topic.Ends())
	if last := w.Row(w.End() - 1); last == nil || last.Offset != 39_999 || w.End() != 40_000 || fetches.Load() > 100 {
		t.Errorf("after %d fetches the last row is %v, and %d are accounted for", fetches.Load(), last, w.End())
	}
}

func TestATailFollowsAPartitionThatIsAdded(t *testing.T) {
	c := cluster.Start(t)
	topic := c.Topic(1)
	w, client := openNewest(t, c, topic)
	_, err := c.Admin.UpdatePartitions(c.Context(), 2, topic.Name)
	cluster.Must(t, err)
	topic.Partitions = 2
	cluster.Eventually(t, "the new partition", func() bool {
		grown, err := client.Topic(c.Context(), topic.Name)
		return err == nil && len(grown.Partitions) == 2
	})
	write(topic, 10)
	tailUntil(c.Context(), t, client, w, []int64{5, 5})
	if w.End() != 10 || w.Skipped != 0 {
		t.Errorf("%d rows, %d skipped", w.End(), w.Skipped)
	}
	write(topic, 10)
	tailUntil(c.Context(), t, client, w, []int64{10, 10})
	if got := cluster.ByPartition(places(w.Rows(0, w.End()))); !slices.Equal(got, cluster.Places(topic.Read())) {
		t.Errorf("after a second tail the rows are %v", got)
	}
}
