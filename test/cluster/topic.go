package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"kscout/kafka"
)

// Compacted are the configs under which Topic.Compact works.
var Compacted = []string{"cleanup.policy=compact,delete", "segment.ms=60000", "min.cleanable.dirty.ratio=0"}

// Topic is a topic that one test has to itself.
type Topic struct {
	Name       string
	Partitions int32
	c          *Cluster
}

// Topic creates a topic that keeps records of any age. Configs are "name=value",
// and "replicas=all" puts it on every broker.
func (c *Cluster) Topic(partitions int32, configs ...string) *Topic {
	c.t.Helper()
	return c.NamedTopic(Name("t"), partitions, configs...)
}

// NamedTopic is Topic with a name of the caller's choice.
func (c *Cluster) NamedTopic(name string, partitions int32, configs ...string) *Topic {
	c.t.Helper()
	replicas := int16(1)
	settings := map[string]*string{"retention.ms": new("-1")}
	for _, config := range configs {
		if key, value, _ := strings.Cut(config, "="); key == "replicas" {
			replicas = int16(len(c.Brokers))
		} else if key != "segment.ms" || c.Fake == nil {
			settings[key] = &value
		}
	}
	_, err := c.Admin.CreateTopic(c.Context(), partitions, replicas, settings, name)
	Must(c.t, err)
	topic := &Topic{Name: name, Partitions: partitions, c: c}
	if c.Fake == nil {
		// The next test should not have to look at it.
		c.t.Cleanup(func() { _, _ = c.Admin.DeleteTopic(context.Background(), name) })
		topic.awaitLeaders()
	}
	return topic
}

// awaitLeaders waits until every broker knows the topic, since they learn of it one by one.
func (t *Topic) awaitLeaders() {
	client, err := kafka.Connect(kafka.Config{Brokers: t.c.Brokers})
	Must(t.c.t, err)
	defer client.Close()
	good := 0
	Eventually(t.c.t, "the topic's leaders", func() bool {
		topic, err := client.Topic(t.c.Context(), t.Name)
		for _, extent := range client.Extents(t.c.Context(), topic.Partitions) {
			err = cmp.Or(err, extent.Err)
		}
		if good++; err != nil {
			good = 0
		}
		return good > len(t.c.Brokers)
	})
}

// Record is a record with a text value and a timestamp.
func Record(partition int32, value string, at time.Time) *kgo.Record {
	return &kgo.Record{Partition: partition, Value: []byte(value), Timestamp: at}
}

// Produce writes records to the partitions that they name.
func (t *Topic) Produce(records ...*kgo.Record) {
	t.c.t.Helper()
	t.ProduceWith(t.c.producer, records...)
}

// ProduceWith is Produce through another client.
func (t *Topic) ProduceWith(client *kgo.Client, records ...*kgo.Record) {
	t.c.t.Helper()
	for _, r := range records {
		r.Topic = t.Name
	}
	Must(t.c.t, client.ProduceSync(t.c.Context(), records...).FirstErr())
}

// Values writes one record for each value, a millisecond apart.
func (t *Topic) Values(partition int32, from time.Time, values ...string) {
	t.c.t.Helper()
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = Record(partition, value, from.Add(time.Duration(i)*time.Millisecond))
	}
	t.Produce(records...)
}

// Transactor writes transactions to a topic.
type Transactor struct {
	topic  *Topic
	client *kgo.Client
	open   bool
}

// Transactor returns a new transactional producer.
func (t *Topic) Transactor(options ...kgo.Opt) *Transactor {
	options = append(options, kgo.TransactionalID(Name("txn")), kgo.TransactionTimeout(5*time.Minute))
	return &Transactor{topic: t, client: t.c.Producer(options...)}
}

// Produce writes records in the open transaction, or in a new one.
func (x *Transactor) Produce(records ...*kgo.Record) *Transactor {
	x.topic.c.t.Helper()
	if !x.open {
		Must(x.topic.c.t, x.client.BeginTransaction())
		x.open = true
	}
	x.topic.ProduceWith(x.client, records...)
	return x
}

// End commits or aborts the open transaction, if there is one.
func (x *Transactor) End(commit bool) {
	x.topic.c.t.Helper()
	if x.open {
		Must(x.topic.c.t, x.client.EndTransaction(x.topic.c.Context(), kgo.TransactionEndTry(commit)))
		x.open = false
	}
}

// Settle waits for the markers of ended transactions, which brokers write later.
func (t *Topic) Settle() {
	t.c.t.Helper()
	Eventually(t.c.t, "transaction markers", func() bool {
		return slices.Equal(t.offsets(t.c.Admin.ListEndOffsets), t.offsets(t.c.Admin.ListCommittedOffsets))
	})
}

func (t *Topic) offsets(list func(context.Context, ...string) (kadm.ListedOffsets, error)) []int64 {
	t.c.t.Helper()
	var listed kadm.ListedOffsets
	Eventually(t.c.t, "offsets", func() bool {
		var err error
		listed, err = list(t.c.Context(), t.Name)
		return cmp.Or(err, listed.Error()) == nil
	})
	offsets := make([]int64, t.Partitions)
	listed.Each(func(o kadm.ListedOffset) { offsets[o.Partition] = o.Offset })
	return offsets
}

// Starts lists each partition's first offset.
func (t *Topic) Starts() []int64 { return t.offsets(t.c.Admin.ListStartOffsets) }

// Ends lists each partition's high watermark.
func (t *Topic) Ends() []int64 { return t.offsets(t.c.Admin.ListEndOffsets) }

// DeleteBefore moves a partition's start up.
func (t *Topic) DeleteBefore(partition int32, offset int64) {
	t.c.t.Helper()
	deleted, err := t.c.Admin.DeleteRecords(t.c.Context(), kadm.Offsets{t.Name: {partition: {Topic: t.Name, Partition: partition, At: offset}}})
	Must(t.c.t, cmp.Or(err, deleted.Error()))
}

// Commit sets a group's offsets, by partition.
func (t *Topic) Commit(group string, offsets map[int32]int64) {
	t.c.t.Helper()
	wanted := kadm.Offsets{}
	for partition, offset := range offsets {
		wanted.AddOffset(t.Name, partition, offset, -1)
	}
	Eventually(t.c.t, "the commit", func() bool {
		committed, err := t.c.Admin.CommitOffsets(t.c.Context(), group, wanted)
		return cmp.Or(err, committed.Error()) == nil
	})
}

// Compact leaves one record for each key. A broker never compacts the active
// segment, so this first writes a record with the value "roll" to each partition.
func (t *Topic) Compact() {
	t.c.t.Helper()
	for partition := range t.Partitions {
		t.Produce(&kgo.Record{Partition: partition, Key: []byte("roll"), Value: []byte("roll"), Timestamp: time.Now().Add(10 * time.Minute)})
	}
	if t.c.Fake != nil {
		t.c.Fake.Compact()
	}
	Eventually(t.c.t, "compaction", func() bool {
		type place struct {
			partition int32
			key       string
		}
		records, seen := t.Read(), map[place]bool{}
		for _, r := range records {
			seen[place{r.Partition, string(r.Key)}] = true
		}
		return len(seen) == len(records)
	})
}

// Read is the truth to compare with: what franz-go's own consumer reads, committed, by partition and offset.
func (t *Topic) Read() []*kgo.Record {
	t.c.t.Helper()
	starts, ends := t.Starts(), t.offsets(t.c.Admin.ListCommittedOffsets)
	pending := map[int32]kgo.Offset{}
	for partition := range t.Partitions {
		if starts[partition] < ends[partition] {
			pending[partition] = kgo.NewOffset().At(starts[partition])
		}
	}
	if len(pending) == 0 {
		return nil
	}
	client := t.c.Kgo(kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{t.Name: pending}), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	defer client.Close()
	var records []*kgo.Record
	for ctx, left := t.c.Context(), len(pending); left > 0; {
		fetches := client.PollFetches(ctx)
		Must(t.c.t, fetches.Err())
		for r := range fetches.RecordsAll() {
			if r.Offset == ends[r.Partition]-1 {
				left--
			}
			if !r.Attrs.IsControl() {
				records = append(records, r)
			}
		}
	}
	slices.SortStableFunc(records, func(a, b *kgo.Record) int { return cmp.Compare(a.Partition, b.Partition) })
	return records
}
