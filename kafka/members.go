package kafka

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"kscout/kafka/record"
)

// Member is one client in a group.
type Member struct {
	ID, ClientID, Host string
	Subscribed         []string
	// Assigned is sorted.
	Assigned []record.TopicPartition
}

// Name is how people know the member: "billing-1@10.0.0.7".
func (m Member) Name() string { return m.ClientID + "@" + m.Host }

// Description is who is in a group. Members are sorted by name.
type Description struct {
	State, Assignor string
	Members         []Member
	Err             error
}

type describeCall func(context.Context, *Client, int32, []string) (map[string]Description, error)

// The classic call reports a group of any other type as dead, so each type has its own.
var describeCalls = map[GroupType]describeCall{ClassicGroup: describeClassic, ConsumerGroup: describeConsumer, ShareGroup: describeShare}

// Describe lists the groups' members, with one request for each coordinator
// and type. Every group gets an entry.
func (c *Client) Describe(ctx context.Context, groups []Group) map[string]Description {
	descriptions := make(map[string]Description, len(groups))
	batches := byCoordinator(groups)
	eachBroker(ctx, batches, func(ctx context.Context, batch groupBatch, names []string) (map[string]Description, error) {
		call, known := describeCalls[batch.kind]
		if !known {
			return nil, fmt.Errorf("the members of a %s group cannot be listed", batch.kind)
		}
		return call(ctx, c, batch.coordinator, names)
	}, func(batch groupBatch, described map[string]Description, err error) {
		for _, name := range batches[batch] {
			d, answered := described[name]
			if !answered {
				d.Err = cmp.Or(err, ErrNoAnswer)
			}
			slices.SortFunc(d.Members, func(a, b Member) int { return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.ID, b.ID)) })
			for _, m := range d.Members {
				slices.SortFunc(m.Assigned, record.TopicPartition.Compare)
			}
			descriptions[name] = d
		}
	})
	return descriptions
}

func newMember(id, clientID, host string, subscribed []string) Member {
	if bare, _, err := net.SplitHostPort(host); err == nil {
		host = bare
	}
	return Member{ID: id, ClientID: clientID, Host: strings.TrimPrefix(host, "/"), Subscribed: subscribed}
}

func (m *Member) assign(topic string, partitions []int32) {
	// A topic that was just deleted has no name.
	if topic == "" {
		return
	}
	for _, partition := range partitions {
		m.Assigned = append(m.Assigned, record.TopicPartition{Topic: topic, Partition: partition})
	}
}

func describeClassic(ctx context.Context, c *Client, broker int32, names []string) (map[string]Description, error) {
	response, err := ask(ctx, c, broker, &kmsg.DescribeGroupsRequest{Groups: names})
	if err != nil {
		return nil, err
	}
	described := map[string]Description{}
	for _, g := range response.Groups {
		d := Description{State: g.State, Assignor: g.Protocol, Err: CodeError(g.ErrorCode)}
		for _, m := range g.Members {
			member := newMember(m.MemberID, m.ClientID, m.ClientHost, nil)
			// Both are empty during a rebalance, and other protocols put other things in them.
			var metadata kmsg.ConsumerMemberMetadata
			if g.ProtocolType == "consumer" && metadata.ReadFrom(m.ProtocolMetadata) == nil {
				member.Subscribed = metadata.Topics
			}
			var assignment kmsg.ConsumerMemberAssignment
			if g.ProtocolType == "consumer" && assignment.ReadFrom(m.MemberAssignment) == nil {
				for _, t := range assignment.Topics {
					member.assign(t.Topic, t.Partitions)
				}
			}
			d.Members = append(d.Members, member)
		}
		described[g.Group] = d
	}
	return described, nil
}

func describeConsumer(ctx context.Context, c *Client, broker int32, names []string) (map[string]Description, error) {
	response, err := ask(ctx, c, broker, &kmsg.ConsumerGroupDescribeRequest{Groups: names})
	if err != nil {
		return nil, err
	}
	topicNames, err := c.assignedTopicNames(ctx, response)
	if err != nil {
		return nil, err
	}
	described := map[string]Description{}
	for _, g := range response.Groups {
		d := Description{State: g.State, Assignor: g.AssignorName, Err: CodeError(g.ErrorCode)}
		for _, m := range g.Members {
			member := newMember(m.MemberID, m.ClientID, m.ClientHost, m.SubscribedTopics)
			for _, t := range m.Assignment.TopicPartitions {
				member.assign(cmp.Or(t.Topic, topicNames[t.TopicID]), t.Partitions)
			}
			d.Members = append(d.Members, member)
		}
		described[g.Group] = d
	}
	return described, nil
}

// assignedTopicNames is for a broker that gives assignments by topic id alone, as kfake does.
func (c *Client) assignedTopicNames(ctx context.Context, response *kmsg.ConsumerGroupDescribeResponse) (map[[16]byte]string, error) {
	var subscribed []string
	for _, g := range response.Groups {
		for _, m := range g.Members {
			if assigned := m.Assignment.TopicPartitions; len(assigned) > 0 && assigned[0].Topic == "" {
				subscribed = append(subscribed, m.SubscribedTopics...)
			}
		}
	}
	names := map[[16]byte]string{}
	if len(subscribed) == 0 {
		return names, nil
	}
	slices.Sort(subscribed)
	cluster, err := c.Topics(ctx, slices.Compact(subscribed)...)
	if err != nil {
		return nil, err
	}
	for _, topic := range cluster.Topics {
		names[topic.ID] = topic.Name
	}
	return names, nil
}

func describeShare(ctx context.Context, c *Client, broker int32, names []string) (map[string]Description, error) {
	response, err := ask(ctx, c, broker, &kmsg.ShareGroupDescribeRequest{GroupIDs: names})
	if err != nil {
		return nil, err
	}
	described := map[string]Description{}
	for _, g := range response.Groups {
		d := Description{State: g.GroupState, Assignor: g.Assignor, Err: CodeError(g.ErrorCode)}
		for _, m := range g.Members {
			member := newMember(m.MemberID, m.ClientID, m.ClientHost, m.SubscribedTopicNames)
			for _, t := range m.Assignment.TopicPartitions {
				member.assign(t.Topic, t.Partitions)
			}
			d.Members = append(d.Members, member)
		}
		described[g.GroupID] = d
	}
	return described, nil
}
