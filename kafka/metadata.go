package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kscout/kafka/record"
)

// NoLeader is the leader of an offline partition.
const NoLeader = -1

// Cluster is one metadata reply. Brokers are sorted by id and topics by name.
type Cluster struct {
	Brokers []Broker
	// Controller is what metadata claims. Under KRaft it is any live broker.
	Controller int32
	Topics     []Topic

	// The rest is set only where every topic was asked for.

	// UserTopics counts those that are not Hidden, and the other two count partitions.
	UserTopics, Offline, UnderReplicated int
	// Down holds the brokers that have replicas but are not alive.
	Down map[int32]bool
}

func (c *Cluster) count() {
	live := map[int32]bool{}
	for _, b := range c.Brokers {
		live[b.ID] = true
	}
	c.Down = map[int32]bool{}
	for _, topic := range c.Topics {
		if !topic.Hidden() {
			c.UserTopics++
		}
		offline, under := topic.Trouble()
		c.Offline += offline
		c.UnderReplicated += under
		for _, p := range topic.Partitions {
			for _, replica := range p.Replicas {
				if !live[replica] {
					c.Down[replica] = true
				}
			}
		}
	}
}

// Broker is a live broker.
type Broker struct {
	ID      int32
	Address string
	Rack    string
}

// Topic is a topic's layout. Partitions are sorted by number.
type Topic struct {
	Name       string
	ID         [16]byte
	Internal   bool
	Partitions []Partition
	Err        error
}

// Partition is where one log lives.
type Partition struct {
	record.TopicPartition
	Leader      int32
	LeaderEpoch int32
	Replicas    []int32
	ISR         []int32
}

// Hidden reports whether the topic is Kafka's own, or by its underscore some tool's.
func (t Topic) Hidden() bool { return t.Internal || strings.HasPrefix(t.Name, "_") }

// Missing reports whether the cluster has no such topic.
func (t Topic) Missing() bool {
	_, missing := errors.AsType[*UnknownTopicError](t.Err)
	return missing
}

// Updates reports whether t can replace old: it is the same topic, and not
// from a broker that has yet to hear of its newest partitions.
func (t Topic) Updates(old Topic) bool {
	return t.Err == nil && t.ID == old.ID && len(t.Partitions) >= len(old.Partitions)
}

// Trouble counts partitions that are offline, and others that are under-replicated.
func (t Topic) Trouble() (offline, under int) {
	for _, p := range t.Partitions {
		if p.Offline() {
			offline++
		} else if p.UnderReplicated() {
			under++
		}
	}
	return offline, under
}

// Offline reports whether the partition has no leader.
func (p Partition) Offline() bool { return p.Leader == NoLeader }

// UnderReplicated reports whether a replica is out of sync.
func (p Partition) UnderReplicated() bool { return len(p.ISR) < len(p.Replicas) }

// byLeader groups the partitions that have a leader.
func byLeader(partitions []Partition) map[int32][]Partition {
	led := map[int32][]Partition{}
	for _, p := range partitions {
		if !p.Offline() {
			led[p.Leader] = append(led[p.Leader], p)
		}
	}
	return led
}

// Topic finds a topic by name.
func (c *Cluster) Topic(name string) (Topic, bool) {
	i, found := slices.BinarySearchFunc(c.Topics, name, func(t Topic, name string) int { return cmp.Compare(t.Name, name) })
	if !found {
		return Topic{}, false
	}
	return c.Topics[i], true
}

// Partition finds a partition by number.
func (t Topic) Partition(number int32) (Partition, bool) {
	i, found := slices.BinarySearchFunc(t.Partitions, number, func(p Partition, n int32) int { return cmp.Compare(p.Partition, n) })
	if !found {
		return Partition{}, false
	}
	return t.Partitions[i], true
}

// Cluster describes the brokers and every topic.
func (c *Client) Cluster(ctx context.Context) (*Cluster, error) {
	cluster, err := c.metadata(ctx, nil)
	if err == nil {
		cluster.count()
	}
	return cluster, err
}

// Topics describes the brokers and the named topics. A topic that is missing
// or denied carries its own error.
func (c *Client) Topics(ctx context.Context, names ...string) (*Cluster, error) {
	topics := make([]kmsg.MetadataRequestTopic, len(names))
	for i := range names {
		topics[i].Topic = &names[i]
	}
	return c.metadata(ctx, topics)
}

// Topic describes one topic. Where it does not exist, the error suggests near names.
func (c *Client) Topic(ctx context.Context, name string) (Topic, error) {
	cluster, err := c.Topics(ctx, name)
	if err != nil {
		return Topic{}, err
	}
	topic, found := cluster.Topic(name)
	if !found {
		topic.Err = &UnknownTopicError{Topic: name}
	}
	if unknown, ok := errors.AsType[*UnknownTopicError](topic.Err); ok {
		if all, err := c.Cluster(ctx); err == nil {
			unknown.Near = nearNames(name, all.Topics)
		}
	}
	return topic, topic.Err
}

func (c *Client) metadata(ctx context.Context, topics []kmsg.MetadataRequestTopic) (*Cluster, error) {
	response, err := askAny(ctx, c, func() request[*kmsg.MetadataResponse] {
		return &kmsg.MetadataRequest{Topics: topics}
	})
	if err != nil {
		return nil, err
	}
	cluster := &Cluster{Controller: response.ControllerID}
	addresses := map[int32]string{}
	for _, b := range response.Brokers {
		addresses[b.NodeID] = net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port)))
		cluster.Brokers = append(cluster.Brokers, Broker{ID: b.NodeID, Address: addresses[b.NodeID], Rack: text(b.Rack)})
	}
	cluster.Topics = make([]Topic, len(response.Topics))
	for i, t := range response.Topics {
		cluster.Topics[i] = newTopic(t, addresses)
	}
	slices.SortFunc(cluster.Brokers, func(a, b Broker) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(cluster.Topics, func(a, b Topic) int { return cmp.Compare(a.Name, b.Name) })
	c.mu.Lock()
	defer c.mu.Unlock()
	c.addresses = addresses
	return cluster, nil
}

func newTopic(t kmsg.MetadataResponseTopic, live map[int32]string) Topic {
	topic := Topic{Name: text(t.Topic), ID: t.TopicID, Internal: t.IsInternal, Partitions: make([]Partition, len(t.Partitions))}
	switch err := CodeError(t.ErrorCode); {
	case errors.Is(err, kerr.UnknownTopicOrPartition), errors.Is(err, kerr.InvalidTopicException):
		topic.Err = &UnknownTopicError{Topic: topic.Name}
	case err != nil:
		topic.Err = fmt.Errorf("topic %q: %w", topic.Name, err)
	}
	for i, p := range t.Partitions {
		if _, alive := live[p.Leader]; !alive {
			p.Leader = NoLeader
		}
		topic.Partitions[i] = Partition{
			TopicPartition: record.TopicPartition{Topic: topic.Name, Partition: p.Partition},
			Leader:         p.Leader, LeaderEpoch: p.LeaderEpoch, Replicas: p.Replicas, ISR: p.ISR,
		}
	}
	slices.SortFunc(topic.Partitions, func(a, b Partition) int { return cmp.Compare(a.Partition, b.Partition) })
	return topic
}

// Controller finds the active controller, which under KRaft need not be a broker.
func (c *Client) Controller(ctx context.Context, cluster *Cluster) (int32, error) {
	versions, err := askAny(ctx, c, func() request[*kmsg.ApiVersionsResponse] {
		return &kmsg.ApiVersionsRequest{ClientSoftwareName: "kscout", ClientSoftwareVersion: "1"}
	})
	if err != nil {
		return NoLeader, err
	}
	hasQuorum := slices.ContainsFunc(versions.ApiKeys, func(k kmsg.ApiVersionsResponseApiKey) bool {
		return k.ApiKey == kmsg.DescribeQuorum.Int16()
	})
	if !hasQuorum {
		return cluster.Controller, nil
	}
	quorum, err := askAny(ctx, c, func() request[*kmsg.DescribeQuorumResponse] {
		return &kmsg.DescribeQuorumRequest{Topics: []kmsg.DescribeQuorumRequestTopic{
			{Topic: "__cluster_metadata", Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{}}},
		}}
	})
	if err != nil {
		return NoLeader, err
	}
	for _, t := range quorum.Topics {
		for _, p := range t.Partitions {
			return p.LeaderID, CodeError(p.ErrorCode)
		}
	}
	return NoLeader, CodeError(quorum.ErrorCode)
}

func nearNames(name string, topics []Topic) []string {
	const most = 3
	name = strings.ToLower(name)
	distance := map[string]int{}
	var near []string
	for _, t := range topics {
		other := strings.ToLower(t.Name)
		d := levenshtein.ComputeDistance(name, other)
		if d <= 1+len(name)/5 || len(name) > 2 && strings.Contains(other, name) {
			distance[t.Name] = d
			near = append(near, t.Name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return distance[a] - distance[b] })
	return near[:min(len(near), most)]
}

func text(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}
