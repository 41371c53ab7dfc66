package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kscout/kafka/record"
)

// GroupType is the protocol that runs a group. A broker may name others than these.
type GroupType string

// ConsumerGroup is the type of KIP-848.
const (
	ClassicGroup  GroupType = "classic"
	ConsumerGroup GroupType = "consumer"
	ShareGroup    GroupType = "share"
)

// Group is a group as its coordinator lists it.
type Group struct {
	Name string
	Type GroupType
	// Protocol is "consumer" for consumers, and for example "connect" for others.
	Protocol    string
	State       string
	Coordinator int32
}

// Groups lists every group by name. A broker that fails is in the map, and
// the groups that it coordinates are missing.
func (c *Client) Groups(ctx context.Context, brokers []Broker) ([]Group, map[int32]error) {
	all := map[int32]struct{}{}
	for _, b := range brokers {
		all[b.ID] = struct{}{}
	}
	var groups []Group
	failed := map[int32]error{}
	eachBroker(ctx, all, func(ctx context.Context, broker int32, _ struct{}) (*kmsg.ListGroupsResponse, error) {
		return ask(ctx, c, broker, kmsg.NewPtrListGroupsRequest())
	}, func(broker int32, response *kmsg.ListGroupsResponse, err error) {
		if err == nil {
			err = CodeError(response.ErrorCode)
		}
		if err != nil {
			failed[broker] = err
			return
		}
		for _, g := range response.Groups {
			groups = append(groups, Group{
				Name: g.Group, Type: cmp.Or(GroupType(strings.ToLower(g.GroupType)), ClassicGroup),
				Protocol: g.ProtocolType, State: g.GroupState, Coordinator: broker,
			})
		}
	})
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Compare(a.Name, b.Name) })
	// Two brokers may both list a group while it moves between them.
	return slices.CompactFunc(groups, func(a, b Group) bool { return a.Name == b.Name }), failed
}

// Commits is one group's committed offsets. A partition with no commit is absent.
type Commits struct {
	Offsets map[record.TopicPartition]int64
	// Lags is for a share group, whose members finish records out of order. Its
	// offsets are those of the oldest unfinished records, and only the broker can count the rest.
	Lags map[record.TopicPartition]int64
	Err  error
}

// groupBatch is the groups that one request can ask about.
type groupBatch struct {
	coordinator int32
	kind        GroupType
}

func byCoordinator(groups []Group) map[groupBatch][]string {
	names := map[groupBatch][]string{}
	for _, g := range groups {
		batch := groupBatch{g.Coordinator, g.Type}
		names[batch] = append(names[batch], g.Name)
	}
	return names
}

// Commits reads the groups' offsets with one request for each coordinator and
// type. Every group gets an entry.
func (c *Client) Commits(ctx context.Context, groups []Group) map[string]Commits {
	commits := make(map[string]Commits, len(groups))
	batches := byCoordinator(groups)
	eachBroker(ctx, batches, func(ctx context.Context, batch groupBatch, names []string) (map[string]Commits, error) {
		if batch.kind == ShareGroup {
			return c.shareOffsets(ctx, batch.coordinator, names)
		}
		return c.fetchOffsets(ctx, c.BrokerName(batch.coordinator), names)
	}, func(batch groupBatch, fetched map[string]Commits, err error) {
		for _, name := range batches[batch] {
			commits[name] = commitsOf(fetched, name, err)
		}
	})
	return commits
}

// GroupCommits reads the offsets of a consumer group whose coordinator is not known.
func (c *Client) GroupCommits(ctx context.Context, group string) Commits {
	fetched, err := c.fetchOffsets(ctx, "the coordinator of "+group, []string{group})
	return commitsOf(fetched, group, err)
}

func commitsOf(fetched map[string]Commits, group string, err error) Commits {
	if commits, answered := fetched[group]; answered {
		return commits
	}
	return Commits{Err: cmp.Or(err, ErrNoAnswer)}
}

func (c *Client) fetchOffsets(ctx context.Context, coordinator string, groups []string) (map[string]Commits, error) {
	fetched, err := detach(ctx, func(ctx context.Context) (kadm.FetchOffsetsResponses, error) {
		return kadm.NewClient(c.kgo).FetchManyOffsets(ctx, groups...), nil
	})
	commits := make(map[string]Commits, len(fetched))
	for group, response := range fetched {
		commits[group] = newCommits(response, coordinator)
	}
	return commits, unreachable(coordinator, err)
}

func (c *Client) shareOffsets(ctx context.Context, coordinator int32, groups []string) (map[string]Commits, error) {
	req := kmsg.NewPtrDescribeShareGroupOffsetsRequest()
	for _, group := range groups {
		req.Groups = append(req.Groups, kmsg.DescribeShareGroupOffsetsRequestGroup{GroupID: group})
	}
	response, err := ask(ctx, c, coordinator, req)
	if err != nil {
		return nil, err
	}
	fetched := map[string]Commits{}
	for _, g := range response.Groups {
		commits := Commits{Offsets: map[record.TopicPartition]int64{}, Lags: map[record.TopicPartition]int64{}, Err: CodeError(g.ErrorCode)}
		for _, t := range g.Topics {
			for _, p := range t.Partitions {
				tp := record.TopicPartition{Topic: t.Topic, Partition: p.Partition}
				if commits.Err = cmp.Or(commits.Err, CodeError(p.ErrorCode)); p.StartOffset >= 0 {
					commits.Offsets[tp] = p.StartOffset
				}
				if p.Lag >= 0 {
					commits.Lags[tp] = p.Lag
				}
			}
		}
		fetched[g.GroupID] = commits
	}
	return fetched, nil
}

func newCommits(response kadm.FetchOffsetsResponse, coordinator string) Commits {
	if errors.Is(response.Err, kerr.GroupIDNotFound) {
		return Commits{}
	}
	if response.Err != nil {
		return Commits{Err: adminError(coordinator, response.Err)}
	}
	commits := Commits{Offsets: map[record.TopicPartition]int64{}}
	response.Fetched.Each(func(o kadm.OffsetResponse) {
		switch {
		case errors.Is(o.Err, kerr.UnknownTopicID), errors.Is(o.Err, kerr.UnknownTopicOrPartition):
			// The topic was deleted, and its commits will follow.
		case o.Err != nil:
			commits.Err = adminError(coordinator, o.Err)
		case o.At >= 0:
			commits.Offsets[record.TopicPartition{Topic: o.Topic, Partition: o.Partition}] = o.At
		}
	})
	return commits
}

// adminError sorts kadm's errors into refusals and requests that got no reply.
func adminError(target string, err error) error {
	if code, refused := errors.AsType[*kerr.Error](err); refused {
		return refusal{code}
	}
	return unreachable(target, err)
}
