package scan

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pierrec/lz4/v4"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
	"go.uber.org/goleak"

	"kscout/kafka"
	"kscout/kafka/query"
	"kscout/kafka/serde"
	"kscout/test/cluster"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// filled writes batches of ten records to every partition.
func filled(c *cluster.Cluster, partitions int32, batches int) *cluster.Topic {
	topic := c.Topic(partitions)
	for range batches {
		for partition := range partitions {
			topic.Values(partition, time.Now(), strings.Fields("0 1 2 3 4 5 6 7 8 9")...)
		}
	}
	return topic
}

// slowly starts a scan that fetches one batch at a time.
func slowly(t *testing.T, c *cluster.Cluster, topic *cluster.Topic, edit func(*Spec)) *Scan {
	t.Helper()
	client := c.Client()
	plan, err := Range{Topic: topic.Name, Patience: cluster.Patience}.Plan(c.Context(), client)
	cluster.Must(t, err)
	spec := plan.Spec()
	edit(&spec)
	s := Start(c.Context(), client, spec)
	t.Cleanup(s.Close)
	s.limits.depth, s.limits.firstBytes, s.limits.mostBytes = 1, 1, 1
	for _, p := range s.partitions {
		p.fetchBytes, p.window = 1, 10
	}
	return s
}

// read calls midway once, after the first hits.
func read(s *Scan, midway func()) []cluster.Place {
	var places []cluster.Place
	for s.Next() {
		first := len(places) == 0
		for _, hit := range s.Hits() {
			places = append(places, cluster.Place{Partition: hit.Record.Partition, Offset: hit.Record.Offset})
		}
		if first && len(places) > 0 {
			midway()
		}
	}
	if s.spec.Direction == Backward {
		slices.Reverse(places)
	}
	return cluster.ByPartition(places)
}

func inBothDirections(t *testing.T, test func(*testing.T, func(*Spec))) {
	for name, direction := range map[string]Direction{"forward": Forward, "backward": Backward} {
		t.Run(name, func(t *testing.T) { test(t, func(spec *Spec) { spec.Direction = direction }) })
	}
}

func TestLeadersMayMoveInMidRead(t *testing.T) {
	inBothDirections(t, func(t *testing.T, direct func(*Spec)) {
		c := cluster.StartFake(t)
		topic := filled(c, 4, 20)
		s := slowly(t, c, topic, direct)
		got := read(s, func() {
			for partition := range topic.Partitions {
				cluster.Must(t, c.Fake.MoveTopicPartition(topic.Name, partition, (c.Fake.LeaderFor(topic.Name, partition)+1)%3))
			}
			cluster.Must(t, c.Fake.RemoveNode(2))
		})
		if s.Err() != nil || len(got) != 800 || len(slices.Compact(got)) != 800 {
			t.Errorf("got %d records, %v", len(got), s.Err())
		}
	})
}

func TestRetentionInMidReadIsAGapAndTheRestIsRead(t *testing.T) {
	inBothDirections(t, func(t *testing.T, direct func(*Spec)) {
		c := cluster.Start(t)
		topic := filled(c, 1, 30)
		s := slowly(t, c, topic, direct)
		got := read(s, func() { topic.DeleteBefore(0, 155) })
		var from, last int
		if _, err := fmt.Sscanf(fmt.Sprint(s.Err()), "partial read, missing offsets %d to %d", &from, &last); err != nil || !errors.Is(s.Err(), ErrExpired) || last >= 155 {
			t.Fatalf("got %v", s.Err())
		}
		all := cluster.Places(topic.Read())
		if len(got) != 300-(last-from+1) || !slices.Equal(got[len(got)-len(all):], all) {
			t.Errorf("got %d records beside: %v", len(got), s.Err())
		}
	})
}

func TestATopicThatIsMadeAgainEndsTheRead(t *testing.T) {
	c := cluster.StartFake(t)
	topic := filled(c, 1, 30)
	s := slowly(t, c, topic, func(spec *Spec) { spec.Direction, spec.Patience = Follow, Forever })
	read(s, func() {
		cluster.Must(t, c.Fake.DeleteTopic(topic.Name))
		cluster.Must(t, c.Fake.CreateTopic(topic.Name, 1, nil))
	})
	if s.Err() == nil || !strings.Contains(s.Err().Error(), "was deleted") {
		t.Errorf("got %v", s.Err())
	}
}

func TestAPartitionThatKeepsFailingIsNamedAndTheOthersAreRead(t *testing.T) {
	c := cluster.StartFake(t)
	topic := filled(c, 3, 2)
	s := slowly(t, c, topic, func(spec *Spec) { spec.Ordered, spec.Patience = true, 200*time.Millisecond })
	c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Partitions: []int32{1}, Err: kerr.KafkaStorageError, Count: -1})
	got := read(s, func() {})
	if want := "partial read, missing offsets 0 to 19 of partition 1: the broker answered KAFKA_STORAGE_ERROR"; len(got) != 40 || fmt.Sprint(s.Err()) != want {
		t.Errorf("got %d records, %v", len(got), s.Err())
	}
}

func TestASlowBrokerThatHoldsTheOnlyMatchIsWaitedFor(t *testing.T) {
	c := cluster.StartFake(t)
	topic := filled(c, 3, 2)
	for partition := range topic.Partitions {
		cluster.Must(t, c.Fake.MoveTopicPartition(topic.Name, partition, partition))
	}
	topic.Values(2, time.Now(), "the needle")
	needle, err := query.Parse("needle", serde.Formats{})
	cluster.Must(t, err)
	s := slowly(t, c, topic, func(spec *Spec) { spec.Filter = needle })
	thaw := make(chan struct{})
	c.Fake.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		if c.Fake.CurrentNode() == 2 {
			c.Fake.SleepControl(func() { <-thaw })
		}
		return nil, nil, false
	})
	for s.Next() && s.Progress().Waiting == nil {
		if len(s.Hits()) > 0 {
			t.Fatal("a hit came while its broker was frozen")
		}
	}
	if waiting := fmt.Sprint(s.Progress().Waiting); !strings.Contains(waiting, "broker 2") || !strings.HasSuffix(waiting, "is not responding") {
		t.Errorf("waiting for %s", waiting)
	}
	close(thaw)
	if got := read(s, func() {}); s.Err() != nil || !slices.Equal(got, []cluster.Place{{Partition: 2, Offset: 20}}) {
		t.Errorf("got %v, %v", got, s.Err())
	}
}

// answerWith replaces the batches of fetches for as long as reply gives some.
func answerWith(c *cluster.Cluster, end int64, reply func(offset int64) (batches []byte, throttle int32, handled bool)) {
	c.Fake.ControlKey(kmsg.Fetch.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		c.Fake.KeepControl()
		asked := req.(*kmsg.FetchRequest).Topics[0]
		batches, throttle, handled := reply(asked.Partitions[0].FetchOffset)
		response := req.ResponseKind().(*kmsg.FetchResponse)
		partition := kmsg.NewFetchResponseTopicPartition()
		partition.HighWatermark, partition.LastStableOffset, partition.RecordBatches = end, end, batches
		response.ThrottleMillis = throttle
		response.Topics = []kmsg.FetchResponseTopic{{Topic: asked.Topic, TopicID: asked.TopicID, Partitions: []kmsg.FetchResponseTopicPartition{partition}}}
		return response, nil, handled
	})
}

func TestEmptyRepliesAreNotTheEnd(t *testing.T) {
	c := cluster.StartFake(t)
	topic := filled(c, 1, 3)
	var replies atomic.Int32
	answerWith(c, 30, func(int64) ([]byte, int32, bool) {
		// Many that are throttled, then two that give no reason.
		n := replies.Add(1)
		if n <= 6 {
			return nil, 1, true
		}
		return nil, 0, n <= 8
	})
	s := slowly(t, c, topic, func(*Spec) {})
	if got := read(s, func() {}); len(got) != 30 || s.Err() != nil {
		t.Errorf("got %d records, %v", len(got), s.Err())
	}
}

func TestAPartitionLeftOutOfEveryReplyIsGivenUp(t *testing.T) {
	c := cluster.StartFake(t)
	s := slowly(t, c, filled(c, 1, 1), func(spec *Spec) { spec.Patience = 200 * time.Millisecond })
	c.Fake.ControlKey(kmsg.Fetch.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		c.Fake.KeepControl()
		return req.ResponseKind(), nil, true
	})
	if read(s, func() {}); !errors.Is(s.Err(), kafka.ErrNoAnswer) {
		t.Errorf("got %v", s.Err())
	}
}

func TestARangeThatCompactionEmptiedDoesNotHang(t *testing.T) {
	inBothDirections(t, func(t *testing.T, direct func(*Spec)) {
		c := cluster.StartFake(t)
		topic := filled(c, 1, 3)
		answerWith(c, 30, func(offset int64) ([]byte, int32, bool) { return nil, 0, offset >= 20 })
		s := slowly(t, c, topic, direct)
		if got := read(s, func() {}); len(got) != 20 || s.Err() != nil {
			t.Errorf("got %d records, %v", len(got), s.Err())
		}
	})
}

func TestACorruptBatchIsAGapEvenWhereASearchWouldSkipIt(t *testing.T) {
	c := cluster.StartFake(t)
	topic := filled(c, 1, 3)
	corrupt := (&kmsg.RecordBatch{FirstOffset: 10, Length: batchHeaderSize - bodyAt + 4, Magic: 2, LastOffsetDelta: 9, NumRecords: 10, Records: []byte("junk")}).AppendTo(nil)
	answerWith(c, 30, func(offset int64) ([]byte, int32, bool) { return corrupt, 0, offset == 10 })
	absent, err := query.Parse("absent", serde.Formats{})
	cluster.Must(t, err)
	for want, filter := range map[int]Filter{20: nil, 0: absent} {
		s := slowly(t, c, topic, func(spec *Spec) { spec.Filter = filter })
		if got := read(s, func() {}); len(got) != want || !strings.Contains(fmt.Sprint(s.Err()), "offsets 10 to 19 of partition 0: a batch is corrupt") {
			t.Errorf("got %d records, %v", len(got), s.Err())
		}
	}
}

func TestABrokerWithoutTopicIDs(t *testing.T) {
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.Metadata.Int16(), 9)
	c := cluster.StartFake(t, kfake.MaxVersions(versions))
	topic := c.Topic(1)
	topic.ProduceWith(c.Producer(kgo.MaxVersions(kversion.V2_4_0())), cluster.Record(0, "x", time.Now()))
	s := slowly(t, c, topic, func(*Spec) {})
	if got := read(s, func() {}); len(got) != 1 || s.Err() != nil {
		t.Errorf("got %d records, %v", len(got), s.Err())
	}
}

func TestBatchesThatInflateAThousandTimesStayWithinTheBudget(t *testing.T) {
	c := cluster.Start(t)
	topic := c.Topic(2)
	producer := c.Producer(kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	value := make([]byte, 900_000)
	for i := range 300 {
		topic.ProduceWith(producer, &kgo.Record{Partition: int32(i % 2), Value: value})
	}
	client := c.Client()
	plan, err := Range{Topic: topic.Name, Patience: cluster.Patience}.Plan(c.Context(), client)
	cluster.Must(t, err)
	spec := plan.Spec()
	spec.Ordered = true
	s := Start(c.Context(), client, spec)
	defer s.Close()
	hits, most := 0, 0
	for s.Next() {
		hits, most = hits+len(s.Hits()), max(most, s.hitBytes+len(s.Hits())*len(value))
	}
	if hits != 300 || most > hitBudget || s.Err() != nil {
		t.Errorf("%d hits, with up to %d bytes held: %v", hits, most, s.Err())
	}
}

func TestInflateLZ4ReadsWhatTheLibraryWrites(t *testing.T) {
	noise := make([]byte, 200_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, data := range [][]byte{{}, []byte("x"), noise, bytes.Repeat([]byte("abc"), 2<<20), slices.Concat(noise, make([]byte, 300_000))} {
		for _, options := range [][]lz4.Option{
			{}, {lz4.BlockSizeOption(lz4.Block64Kb), lz4.ChecksumOption(false)}, {lz4.BlockChecksumOption(true), lz4.SizeOption(uint64(len(data)))},
		} {
			var frame bytes.Buffer
			writer := lz4.NewWriter(&frame)
			cluster.Must(t, writer.Apply(options...))
			_, err := writer.Write(data)
			cluster.Must(t, errors.Join(err, writer.Close()))
			if got, err := inflateLZ4(nil, frame.Bytes()); err != nil || !bytes.Equal(got, data) {
				t.Errorf("%d bytes came back as %d, %v", len(data), len(got), err)
			}
			if _, err := inflateLZ4(nil, frame.Bytes()[:frame.Len()/2]); err == nil {
				t.Errorf("half a frame of %d bytes was accepted", len(data))
			}
		}
	}
}
