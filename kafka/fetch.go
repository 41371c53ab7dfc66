package kafka

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kscout/kafka/record"
)

const (
	// MaxBatchBytes bounds one batch, as fetched and as inflated.
	MaxBatchBytes = 256 << 20
	// fetchTimeout is long because it covers the whole reply on a slow link.
	fetchTimeout = 30 * time.Second
	// maxIdleLanes bounds the fetch connections kept open to one broker.
	maxIdleLanes = 4
	// lastFetchByName is the last Fetch version that names a topic without its id.
	lastFetchByName = 12
)

// FetchRequest asks one broker for raw batches.
type FetchRequest struct {
	Leader    int32
	Isolation Isolation
	MaxWait   time.Duration
	MaxBytes  int32
	// Partitions are served in order, and only the first with data may pass its MaxBytes.
	Partitions []FetchPartition
}

// FetchPartition is one log's part in a FetchRequest.
type FetchPartition struct {
	Partition
	TopicID  [16]byte
	Offset   int64
	MaxBytes int32
}

// FetchReply holds the raw answers. A throttled reply may leave partitions out.
type FetchReply struct {
	Partitions map[record.TopicPartition]*kmsg.FetchResponseTopicPartition
	Throttled  bool
}

// Fetch sends one request on a connection that it has to itself, so that it
// neither waits behind another fetch nor delays one. It cannot be cancelled:
// that would kill the connection, and a new one costs several round trips.
func (c *Client) Fetch(req FetchRequest) (FetchReply, error) {
	wire := kmsg.NewPtrFetchRequest()
	wire.MaxWaitMillis, wire.MinBytes, wire.MaxBytes = int32(req.MaxWait.Milliseconds()), 1, req.MaxBytes
	wire.IsolationLevel = req.Isolation.wire()
	route := laneRoute{address: c.address(req.Leader)}
	if route.address == "" {
		return FetchReply{}, ErrOffline
	}
	names := map[[16]byte]string{}
	for _, p := range req.Partitions {
		if n := len(wire.Topics); n == 0 || wire.Topics[n-1].Topic != p.Topic {
			wire.Topics = append(wire.Topics, kmsg.FetchRequestTopic{Topic: p.Topic, TopicID: p.TopicID})
			names[p.TopicID] = p.Topic
			route.byName = route.byName || p.TopicID == [16]byte{}
		}
		asked := kmsg.NewFetchRequestTopicPartition()
		asked.Partition, asked.CurrentLeaderEpoch = p.Partition.Partition, p.LeaderEpoch
		asked.FetchOffset, asked.PartitionMaxBytes = p.Offset, p.MaxBytes
		topic := &wire.Topics[len(wire.Topics)-1]
		topic.Partitions = append(topic.Partitions, asked)
	}

	lane, err := c.lanes.take(route, c.newLane)
	if err != nil {
		return FetchReply{}, err
	}
	response, err := wire.RequestWith(context.Background(), lane.SeedBrokers()[0])
	c.lanes.release(route, lane, err == nil)
	if err != nil {
		return FetchReply{}, c.brokerError(req.Leader, err)
	}
	reply := FetchReply{
		Partitions: make(map[record.TopicPartition]*kmsg.FetchResponseTopicPartition, len(req.Partitions)),
		Throttled:  response.ThrottleMillis > 0,
	}
	for _, t := range response.Topics {
		if response.Version > lastFetchByName {
			t.Topic = names[t.TopicID]
		}
		for i := range t.Partitions {
			reply.Partitions[record.TopicPartition{Topic: t.Topic, Partition: t.Partitions[i].Partition}] = &t.Partitions[i]
		}
	}
	return reply, CodeError(response.ErrorCode)
}

// A lane is a client that talks to one address, because kgo keeps a single
// fetch connection for each broker.
func (c *Client) newLane(route laneRoute) (*kgo.Client, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(route.address),
		kgo.RequestTimeoutOverhead(fetchTimeout),
		kgo.BrokerMaxReadBytes(MaxBatchBytes + 1<<20),
	}
	if route.byName {
		options = append(options, capVersion(kmsg.Fetch, lastFetchByName))
	}
	return c.dial(options...)
}

type laneRoute struct {
	address string
	// byName is for services whose metadata gives no topic ids.
	byName bool
}

type lanePool struct {
	mu     sync.Mutex
	idle   map[laneRoute][]*kgo.Client
	open   map[*kgo.Client]struct{}
	closed bool
}

func (p *lanePool) take(route laneRoute, dial func(laneRoute) (*kgo.Client, error)) (*kgo.Client, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errors.New("the client is closed")
	}
	if idle := p.idle[route]; len(idle) > 0 {
		p.idle[route] = idle[:len(idle)-1]
		return idle[len(idle)-1], nil
	}
	lane, err := dial(route)
	if err != nil {
		return nil, err
	}
	if p.open == nil {
		p.open, p.idle = map[*kgo.Client]struct{}{}, map[laneRoute][]*kgo.Client{}
	}
	p.open[lane] = struct{}{}
	return lane, nil
}

func (p *lanePool) release(route laneRoute, lane *kgo.Client, healthy bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closed:
	case healthy && len(p.idle[route]) < maxIdleLanes:
		p.idle[route] = append(p.idle[route], lane)
	default:
		delete(p.open, lane)
		lane.Close()
	}
}

func (p *lanePool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	for lane := range p.open {
		lane.Close()
	}
	p.open, p.idle = nil, nil
}
