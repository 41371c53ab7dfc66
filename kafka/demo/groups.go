package demo

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

const pollInterval = 500 * time.Millisecond

// group is one of the demo's consumer groups.
type group struct {
	name, topic string
	members     int
	// behind is how far from the end of each partition it starts.
	behind int64
	// perSecond is how much one member can read from one partition. Zero is no limit.
	perSecond float64
	// chokes makes it stop for good at the poison order.
	chokes bool
	// modern is the protocol of KIP-848.
	modern bool
}

var groups = []group{
	{name: "shipping", topic: "orders", members: 3, modern: true},
	{name: "billing", topic: "orders", members: 2, chokes: true},
	{name: "log-indexer", topic: "app-logs", members: 2, behind: 20, perSecond: 12},
	{name: "sensor-archiver", topic: "sensors", members: 1, behind: 1800, perSecond: 8},
	{name: "ledger", topic: "payments", members: 1},
	{name: "review-digest", topic: "reviews-ko", behind: 20},
}

func (c *Cluster) startGroups() error {
	client, err := c.client("demo-setup", kgo.ConsumeTopics("orders"))
	if err != nil {
		return err
	}
	poison, err := findPoison(c.ctx, client)
	if err != nil {
		return err
	}
	client.PurgeTopicsFromConsuming("orders")
	for _, g := range groups {
		offsets := kadm.Offsets{}
		for _, p := range c.fake.PartitionInfos(g.topic) {
			at := max(p.HighWatermark-g.behind, 0)
			if g.chokes && p.Partition == poison.Partition {
				at = poison.Offset
			}
			offsets.AddOffset(g.topic, p.Partition, at, -1)
		}
		committed, err := kadm.NewClient(client).CommitOffsets(c.ctx, g.name, offsets)
		if err := cmp.Or(err, committed.Error()); err != nil {
			return err
		}
		for member := range g.members {
			if err := c.startMember(g, member+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func isPoison(r *kgo.Record) bool { return bytes.Contains(r.Value, []byte(poisonMark)) }

func findPoison(ctx context.Context, client *kgo.Client) (*kgo.Record, error) {
	for {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return nil, err
		}
		for r := range fetches.RecordsAll() {
			if isPoison(r) {
				return r, nil
			}
		}
	}
}

// member works through a queue for each partition, as a consumer with a thread for each would.
type member struct {
	group
	client *kgo.Client
	queues map[int32][]*kgo.Record
	// lost gets partitions that were taken away, whose queues are then void.
	lost chan []int32
}

func (c *Cluster) startMember(g group, number int) (err error) {
	m := &member{group: g, queues: map[int32][]*kgo.Record{}, lost: make(chan []int32, 16)}
	options := []kgo.Opt{
		kgo.ConsumerGroup(g.name), kgo.ConsumeTopics(g.topic), kgo.DisableAutoCommit(),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(pollInterval), kgo.HeartbeatInterval(pollInterval),
		kgo.OnPartitionsRevoked(func(ctx context.Context, _ *kgo.Client, revoked map[string][]int32) {
			select {
			case m.lost <- revoked[g.topic]:
			case <-ctx.Done():
			}
		}),
	}
	if g.modern {
		options = append(options, kgo.ServerSideBalancer())
	}
	if m.client, err = c.client(fmt.Sprintf("%s-%d", g.name, number), options...); err == nil {
		c.every(pollInterval, func() { m.work(c.ctx) })
	}
	return err
}

func (m *member) work(ctx context.Context) {
	const maxQueue = 500
	poll, cancel := context.WithTimeout(ctx, time.Millisecond)
	defer cancel()
	for len(m.lost) > 0 {
		for _, partition := range <-m.lost {
			delete(m.queues, partition)
			m.client.ResumeFetchPartitions(map[string][]int32{m.topic: {partition}})
		}
	}
	m.client.PollFetches(poll).EachRecord(func(r *kgo.Record) { m.queues[r.Partition] = append(m.queues[r.Partition], r) })

	var done []*kgo.Record
	for partition, queue := range m.queues {
		n := 0
		for n < len(queue) && (m.perSecond == 0 || float64(n) < m.perSecond*pollInterval.Seconds()) && (!m.chokes || !isPoison(queue[n])) {
			n++
		}
		done, m.queues[partition] = append(done, queue[:n]...), queue[n:]
		if one := map[string][]int32{m.topic: {partition}}; len(queue) > maxQueue {
			m.client.PauseFetchPartitions(one)
		} else {
			m.client.ResumeFetchPartitions(one)
		}
	}
	// A commit that a rebalance refuses is made up for by the next.
	_ = m.client.CommitRecords(ctx, done...)
}
