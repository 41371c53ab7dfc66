package kafka

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"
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
