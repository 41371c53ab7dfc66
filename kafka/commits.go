package kafka

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kscout/kafka/record"
)

const (
	// firstBatchedOffsetFetch is the first version that takes more than one group.
	firstBatchedOffsetFetch = 8
	// lastOffsetFetchByName is the last version whose reply names its topics.
	lastOffsetFetchByName = 9
)

// Commits is one group's committed offsets. A partition with no commit is absent.
type Commits struct {
	Offsets map[record.TopicPartition]int64
	// Lags is for a share group, whose members finish records out of order. Its
	// offsets are those of the oldest unfinished records, and only the broker can count the rest.
	Lags map[record.TopicPartition]int64
	Err  error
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
		return c.fetchOffsets(ctx, batch.coordinator, names)
	}, func(batch groupBatch, fetched map[string]Commits, err error) {
		for _, name := range batches[batch] {
			commits[name] = commitsOf(fetched, name, err)
		}
	})
	return commits
}

// GroupCommits reads the offsets of a consumer group whose coordinator is not known.
func (c *Client) GroupCommits(ctx context.Context, group string) Commits {
	found, err := askAny(ctx, c, func() request[*kmsg.FindCoordinatorResponse] {
		return &kmsg.FindCoordinatorRequest{CoordinatorKey: group}
	})
	if err == nil {
		err = CodeError(found.ErrorCode)
	}
	if err != nil {
		return Commits{Err: err}
	}
	fetched, err := c.fetchOffsets(ctx, found.NodeID, []string{group})
	return commitsOf(fetched, group, err)
}

func commitsOf(fetched map[string]Commits, group string, err error) Commits {
	if commits, answered := fetched[group]; answered {
		return commits
	}
	return Commits{Err: cmp.Or(err, ErrNoAnswer)}
}

// fetchOffsets talks to the coordinator alone. kadm would also ask other
// brokers for coordinators and topic names, and hang on one that is frozen.
func (c *Client) fetchOffsets(ctx context.Context, coordinator int32, groups []string) (map[string]Commits, error) {
	req := &kmsg.OffsetFetchRequest{Group: groups[0]}
	for _, group := range groups {
		req.Groups = append(req.Groups, kmsg.OffsetFetchRequestGroup{Group: group, MemberEpoch: -1})
	}
	response, err := ask(ctx, c, coordinator, req)
	if err != nil {
		return nil, err
	}
	fetched := make(map[string]Commits, len(groups))
	for _, g := range response.Groups {
		commits := newCommits(g.ErrorCode)
		for _, t := range g.Topics {
			for _, p := range t.Partitions {
				commits.add(t.Topic, p.Partition, p.Offset, p.ErrorCode)
			}
		}
		fetched[g.Group] = commits
	}
	if response.Version >= firstBatchedOffsetFetch {
		return fetched, nil
	}

	commits := newCommits(response.ErrorCode)
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			commits.add(t.Topic, p.Partition, p.Offset, p.ErrorCode)
		}
	}
	fetched[groups[0]] = commits
	rest := map[string][]string{}
	for _, group := range groups[1:] {
		rest[group] = []string{group}
	}
	eachBroker(ctx, rest, func(ctx context.Context, _ string, one []string) (map[string]Commits, error) {
		return c.fetchOffsets(ctx, coordinator, one)
	}, func(_ string, one map[string]Commits, failed error) {
		maps.Copy(fetched, one)
		err = cmp.Or(err, failed)
	})
	return fetched, err
}

func newCommits(code int16) Commits {
	commits := Commits{Offsets: map[record.TopicPartition]int64{}}
	if code != kerr.GroupIDNotFound.Code {
		commits.Err = CodeError(code)
	}
	return commits
}

func (c *Commits) add(topic string, partition int32, offset int64, code int16) {
	switch err := CodeError(code); {
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		// The topic was deleted, and its commits will follow.
	case err != nil:
		c.Err = cmp.Or(c.Err, err)
	case offset >= 0:
		c.Offsets[record.TopicPartition{Topic: topic, Partition: partition}] = offset
	}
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
		commits := newCommits(g.ErrorCode)
		commits.Lags = map[record.TopicPartition]int64{}
		for _, t := range g.Topics {
			for _, p := range t.Partitions {
				if commits.add(t.Topic, p.Partition, p.StartOffset, p.ErrorCode); p.Lag >= 0 {
					commits.Lags[record.TopicPartition{Topic: t.Topic, Partition: p.Partition}] = p.Lag
				}
			}
		}
		fetched[g.GroupID] = commits
	}
	return fetched, nil
}
