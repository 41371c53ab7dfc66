package scan

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"pgregory.net/rapid"

	"kscout/kafka/query"
	"kscout/kafka/record"
	"kscout/kafka/serde"
	"kscout/test/cluster"
)

// everyBatch is a filter without its shortcut.
type everyBatch struct{ Filter }

func (everyBatch) MayMatch([]byte) bool { return true }

// squeeze shrinks every budget, so that small logs take the paths of large ones.
func squeeze(t *rapid.T, s *Scan) {
	l := &s.limits
	l.depth = rapid.IntRange(1, 4).Draw(t, "depth")
	l.decoders = rapid.IntRange(1, 4).Draw(t, "decoders")
	l.firstBytes = rapid.SampledFrom([]int{1, 300, 5000, 100_000}).Draw(t, "first bytes")
	l.mostBytes = l.firstBytes * rapid.SampledFrom([]int{1, 16}).Draw(t, "growth")
	l.hardBytes = rapid.SampledFrom([]int{1, 3000, 1 << 20}).Draw(t, "hard bytes")
	l.softBytes = l.hardBytes / 2
	window := rapid.SampledFrom([]int64{1, 7, 1000}).Draw(t, "window")
	for _, p := range s.partitions {
		p.fetchBytes, p.window = l.firstBytes, window
	}
	// As if other partitions had used up the budgets.
	if rapid.Bool().Draw(t, "over budget") {
		s.rawBytes, s.hitBytes = rawBudget, hitBudget
	}
}

func drain(t rapid.TB, s *Scan) []cluster.Place {
	defer s.Close()
	places := []cluster.Place{}
	for s.Next() {
		for _, hit := range s.Hits() {
			places = append(places, cluster.Place{Partition: hit.Record.Partition, Offset: hit.Record.Offset})
		}
	}
	if err := s.Err(); err != nil {
		t.Fatalf("scan: %v", err)
	}
	return places
}

func TestAnyScanReadsEachRecordOnceAndInOrder(t *testing.T) {
	cluster.Seed(t, 25)
	c := cluster.Start(t)
	client := c.Client()
	needle, err := query.Parse(cluster.Needle, serde.Formats{})
	cluster.Must(t, err)
	for seed := range uint64(8) {
		log := c.RandomLog(seed)
		plan, err := Range{Topic: log.Name, Patience: cluster.Patience}.Plan(t.Context(), client)
		cluster.Must(t, err)
		t.Run(fmt.Sprint("seed", seed), rapid.MakeCheck(func(t *rapid.T) {
			t.Log(log.Shape)
			spec := plan.Spec()
			spec.From, spec.To = maps.Clone(spec.From), maps.Clone(spec.To)
			for _, tp := range plan.Extents.Sorted() {
				if rapid.Bool().Draw(t, "narrow") {
					spec.From[tp] = rapid.Int64Range(spec.From[tp], spec.To[tp]).Draw(t, "from")
					spec.To[tp] -= rapid.Int64Range(0, spec.To[tp]-spec.From[tp]).Draw(t, "short of the end")
				}
			}
			spec.Direction = rapid.SampledFrom([]Direction{Forward, Backward}).Draw(t, "direction")
			spec.Ordered = rapid.Bool().Draw(t, "ordered")
			searches := rapid.Bool().Draw(t, "search")
			if searches {
				spec.Filter = needle
			}
			want := cluster.Where(log.Records, func(r *kgo.Record) bool {
				tp := record.TopicPartition{Topic: r.Topic, Partition: r.Partition}
				return r.Offset >= spec.From[tp] && r.Offset < spec.To[tp] && (!searches || bytes.Contains(r.Value, []byte(cluster.Needle)))
			})

			// The first scan stops at a limit, and a second goes on from its Rest.
			first, second := spec, spec
			first.Limit = rapid.IntRange(0, len(want)).Draw(t, "limit")
			s := Start(c.Context(), client, first)
			squeeze(t, s)
			got := drain(t, s)
			if first.Limit > 0 && len(got) != first.Limit {
				t.Fatalf("got %d hits under a limit of %d", len(got), first.Limit)
			}
			if spec.Direction == Forward {
				second.From = s.Rest()
			} else {
				second.To = s.Rest()
			}
			got = append(got, drain(t, Start(c.Context(), client, second))...)

			if spec.Ordered && (first.Limit == 0 || !searches) {
				plain := spec
				if searches {
					plain.Filter = everyBatch{needle}
				}
				if again := drain(t, Start(c.Context(), client, plain)); !slices.Equal(got, again) {
					t.Fatalf("the order depends on how the log was read:\n%v\n%v", got, again)
				}
			}
			if spec.Direction == Backward {
				slices.Reverse(got)
			}
			if !slices.Equal(cluster.ByPartition(got), cluster.Places(want)) {
				t.Fatalf("got  %v\nwant %v", cluster.ByPartition(got), cluster.Places(want))
			}
			if sorted := cluster.Places(cluster.Sorted(want)); spec.Ordered && log.Rising && !slices.Equal(got, sorted) {
				t.Fatalf("not the sorted order:\ngot  %v\nwant %v", got, sorted)
			}
		}))
	}
}
