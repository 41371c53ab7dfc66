package browse

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"pgregory.net/rapid"

	"kscout/kafka"
	"kscout/kafka/query"
	"kscout/kafka/record"
	"kscout/kafka/serde"
	"kscout/test/cluster"
)

// model is the list as it should be, split at the place where the view began.
type model struct {
	before, after []*kgo.Record
	// whole is the one sorted list, where the place is a moment in it.
	whole []cluster.Place
}

func drawPosition(t *rapid.T, log *cluster.Log) record.Position {
	switch rapid.IntRange(0, 6).Draw(t, "kind of position") {
	case 0:
		return record.Position{}
	case 1:
		return record.Position{Kind: record.Earliest}
	case 2:
		return record.Position{Kind: record.AtOffset, Offset: rapid.Int64Range(-300, 600).Draw(t, "offset")}
	case 3:
		partition := rapid.Int32Range(0, log.Partitions-1).Draw(t, "partition")
		return record.Position{Kind: record.AtOffsets, Offsets: map[int32]int64{partition: rapid.Int64Range(0, 300).Draw(t, "offset")}}
	case 4:
		return record.Position{Kind: record.LastRecords, Offset: rapid.Int64Range(1, 40).Draw(t, "records")}
	}
	milli := rapid.Int64Range(-50, log.Ended.Sub(log.Began).Milliseconds()+50).Draw(t, "milliseconds")
	return record.Position{Kind: record.AtTime, Time: log.Began.Add(time.Duration(milli) * time.Millisecond)}
}

// expect works the list out from the records alone.
func expect(log *cluster.Log, view View, ends map[int32]int64) model {
	var m model
	for partition := range log.Partitions {
		offset, named := view.From.Offsets[partition]
		if view.From.Kind == record.AtOffsets && !named {
			continue
		}
		if view.From.Kind == record.AtOffset {
			if offset = view.From.Offset; offset < 0 {
				offset += ends[partition]
			}
		}
		records := cluster.Where(log.Records, func(r *kgo.Record) bool { return r.Partition == partition })
		split := slices.IndexFunc(records, func(r *kgo.Record) bool {
			if view.From.Kind == record.AtTime {
				return !r.Timestamp.Before(view.From.Time)
			}
			return r.Offset >= offset
		})
		if view.From.Kind == record.LastRecords {
			split = max(len(records)-int(view.From.Offset), 0)
		} else if split < 0 || view.FromNewest() {
			split = len(records)
		}
		m.before, m.after = append(m.before, records[:split]...), append(m.after, records[split:]...)
	}
	matches := func(r *kgo.Record) bool { return view.Query == nil || bytes.Contains(r.Value, []byte(cluster.Needle)) }
	m.before, m.after = cluster.Where(m.before, matches), cluster.Where(m.after, matches)
	if kind := view.From.Kind; kind != record.AtOffset && kind != record.LastRecords {
		m.whole = cluster.Places(cluster.Sorted(slices.Concat(m.before, m.after)))
	}
	return m
}

func places(rows []*record.Record) []cluster.Place {
	out := make([]cluster.Place, len(rows))
	for i, r := range rows {
		out[i] = cluster.Place{Partition: r.Partition, Offset: r.Offset}
	}
	return out
}

// check compares the window with the model after any page.
func (m model) check(t *rapid.T, w *Window, rising bool) {
	got := places(w.Rows(w.First(), w.End()))
	inside := cluster.Where(slices.Concat(m.before, m.after), func(r *kgo.Record) bool {
		tp := record.TopicPartition{Topic: r.Topic, Partition: r.Partition}
		return r.Offset >= w.cuts[Older][tp] && r.Offset < w.cuts[Newer][tp]
	})
	if want := cluster.ByPartition(cluster.Places(inside)); !slices.Equal(cluster.ByPartition(got), want) {
		t.Fatalf("the rows are not the records between the edges:\ngot  %v\nwant %v", cluster.ByPartition(got), want)
	}
	if !rising {
		return
	}
	list := m.whole
	if list == nil {
		list = cluster.Places(slices.Concat(cluster.Sorted(m.before), cluster.Sorted(m.after)))
	}
	if want := list[len(m.before)+w.First() : len(m.before)+w.End()]; !slices.Equal(got, want) {
		t.Fatalf("rows %d to %d are not those of the sorted list:\ngot  %v\nwant %v", w.First(), w.End(), got, want)
	}
}

// walk goes to one end, then pages to the other and returns every row that passed, oldest first.
func walk(t *rapid.T, c *cluster.Cluster, client *kafka.Client, w *Window, towards Edge, check func()) []cluster.Place {
	fill := func(edge Edge) {
		if err := w.Fill(c.Context(), client, edge); err != nil {
			t.Fatal(err)
		}
		check()
	}
	for w.More(1 - towards) {
		fill(1 - towards)
	}
	seen := places(w.Rows(w.First(), w.End()))
	for w.More(towards) {
		first, end := w.First(), w.End()
		if fill(towards); towards == Older {
			seen = append(places(w.Rows(w.First(), first)), seen...)
		} else {
			seen = append(seen, places(w.Rows(end, w.End()))...)
		}
	}
	return seen
}

func TestNoSequenceOfSeeksAndPagesSkipsOrRepeatsARecord(t *testing.T) {
	cluster.Seed(t, 10)
	c := cluster.Start(t)
	client := c.Client()
	needle, err := query.Parse(cluster.Needle, serde.Formats{})
	cluster.Must(t, err)
	edges := rapid.SampledFrom([]Edge{Older, Newer})
	for seed := uint64(8); seed < 16; seed++ {
		log := c.RandomLog(seed)
		t.Run(fmt.Sprint("seed", seed), rapid.MakeCheck(func(t *rapid.T) {
			t.Log(log.Shape)
			for range rapid.IntRange(1, 3).Draw(t, "seeks") {
				view := View{PageSize: rapid.IntRange(1, 60).Draw(t, "page size")}
				view.Topic, view.Patience, view.From = log.Name, cluster.Patience, drawPosition(t, log)
				if rapid.IntRange(0, 3).Draw(t, "search") == 3 {
					view.Query = needle
				}
				w, err := Open(c.Context(), client, view)
				if err != nil {
					t.Fatal(err)
				}
				w.maxRows = 60 + rapid.IntRange(0, 100).Draw(t, "spare rows")
				ends := map[int32]int64{}
				for tp, extent := range w.Plan.Extents {
					ends[tp.Partition] = extent.Stable
				}
				m := expect(log, view, ends)
				check := func() { m.check(t, w, log.Rising) }
				for _, edge := range rapid.SliceOfN(edges, 0, 12).Draw(t, "pages") {
					if err := w.Fill(c.Context(), client, edge); err != nil {
						t.Fatal(err)
					}
					check()
				}

				w.View.PageSize = 60
				seen := walk(t, c, client, w, edges.Draw(t, "towards"), check)
				if want := cluster.ByPartition(cluster.Places(slices.Concat(m.before, m.after))); !slices.Equal(cluster.ByPartition(seen), want) {
					t.Fatalf("from end to end:\ngot  %v\nwant %v", cluster.ByPartition(seen), want)
				}
				if len(w.Gaps) > 0 {
					t.Fatalf("gaps: %v", w.Gaps)
				}
			}
		}))
	}
}
