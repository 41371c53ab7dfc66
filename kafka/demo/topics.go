package demo

import (
	"cmp"
	"math/rand/v2"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const writeInterval = 100 * time.Millisecond

// topic is one of the demo's topics and its traffic.
type topic struct {
	name       string
	partitions int32
	configs    map[string]string
	// history is how many records the topic starts with, spread over past.
	history int
	past    time.Duration
	// perSecond is its live rate.
	perSecond     float64
	transactional bool
	record        func(random *rand.Rand, n int, at time.Time) *kgo.Record
}

func retention(milli string) map[string]string {
	return map[string]string{"retention.ms": milli, "retention.bytes": "16777216"}
}

var topics = []topic{
	{name: "orders", partitions: 6, configs: retention("604800000"), history: 30_000, past: 30 * time.Minute, perSecond: 20, record: order},
	{name: "payments", partitions: 3, configs: retention("604800000"), history: 3000, past: 10 * time.Minute, perSecond: 5, transactional: true, record: payment},
	{name: "app-logs", partitions: 4, configs: retention("21600000"), history: 20_000, past: 10 * time.Minute, perSecond: 40, record: logLine},
	{name: "customers", partitions: 3, configs: map[string]string{"cleanup.policy": "compact"}, history: 4000, past: 72 * time.Hour, perSecond: 1, record: customer},
	{name: "reviews-ko", partitions: 2, configs: retention("2592000000"), history: 600, past: 48 * time.Hour, perSecond: 0.5, record: review},
	{name: "sensors", partitions: 4, configs: retention("86400000"), history: 8000, past: 10 * time.Minute, perSecond: 12, record: reading},
	{name: "orders.dlq", partitions: 1, history: 12, past: 5 * time.Hour, record: deadLetter},
	{name: "refunds", partitions: 2},
	{name: "_schemas", partitions: 1, configs: map[string]string{"cleanup.policy": "compact"}},
}

func (c *Cluster) startTopics() error {
	for i, t := range topics {
		if err := c.fake.CreateTopic(t.name, t.partitions, t.configs); err != nil {
			return err
		}
		for partition := range t.partitions {
			if err := c.fake.MoveTopicPartition(t.name, partition, (partition+int32(i))%3); err != nil {
				return err
			}
		}
	}
	for i, t := range topics {
		if t.record != nil {
			if err := c.startWriter(t, rand.New(rand.NewPCG(1, uint64(i)))); err != nil {
				return err
			}
		}
	}
	c.fake.Compact()
	return nil
}

// writer produces one topic's records.
type writer struct {
	topic
	cluster *Cluster
	client  *kgo.Client
	random  *rand.Rand
	written int
}

func (c *Cluster) startWriter(t topic, random *rand.Rand) error {
	options := []kgo.Opt{kgo.DefaultProduceTopic(t.name), kgo.ProducerBatchCompression(kgo.Lz4Compression()), kgo.ProducerBatchMaxBytes(64 << 10), kgo.ProducerLinger(0)}
	if t.transactional {
		options = append(options, kgo.TransactionalID(t.name+"-writer"))
	}
	client, err := c.client(t.name+"-writer", options...)
	if err != nil {
		return err
	}
	w := &writer{topic: t, cluster: c, client: client, random: random}
	const parts = 20
	began, step := time.Now().Add(-t.past), t.past/time.Duration(t.history)
	for w.written < t.history {
		if err := w.write(min(t.history/parts+1, t.history-w.written), began.Add(time.Duration(w.written)*step), step); err != nil {
			return err
		}
	}
	var due float64
	c.every(writeInterval, func() {
		if due += t.perSecond * writeInterval.Seconds() * 2 * random.Float64(); due >= 1 {
			n := int(due)
			due -= float64(n)
			// It fails only when the demo is closing.
			_ = w.write(n, time.Now().Add(-time.Duration(n)*time.Millisecond), time.Millisecond)
		}
	})
	return nil
}

// write sends n records. In a transactional topic they are one transaction, and some of those abort.
func (w *writer) write(n int, from time.Time, step time.Duration) error {
	records := make([]*kgo.Record, n)
	for i := range records {
		at := from.Add(time.Duration((float64(i) + w.random.Float64()) * float64(step)))
		records[i] = w.record(w.random, w.written, at)
		records[i].Timestamp = at
		w.written++
	}
	ctx := w.cluster.ctx
	if !w.transactional {
		return w.client.ProduceSync(ctx, records...).FirstErr()
	}
	if err := w.client.BeginTransaction(); err != nil {
		return err
	}
	err := w.client.ProduceSync(ctx, records...).FirstErr()
	return cmp.Or(err, w.client.EndTransaction(ctx, err == nil && w.random.IntN(8) > 0))
}
