package cluster

import (
	"cmp"
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// topicsPerGroup is how many topics each group of a crowd reads.
const topicsPerGroup = 5

// Crowd starts a kfake with many groups, each with commits in five topics of its own.
// It returns the lag that each group has.
func Crowd(ctx context.Context, groups int) (*kfake.Cluster, map[string]int64, error) {
	topics := make([]string, groups*topicsPerGroup)
	var records []*kgo.Record
	written := func(topic int) int64 { return int64(2 + topic%7) }
	for i := range topics {
		topics[i] = fmt.Sprintf("topic-%05d", i)
		for range written(i) {
			records = append(records, &kgo.Record{Topic: topics[i], Value: []byte("x")})
		}
	}
	fake, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.SeedTopics(1, topics...))
	if err != nil {
		return nil, nil, err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...), kgo.MaxBufferedRecords(len(records)), kgo.ManualFlushing(), kgo.DisableClientMetrics())
	if err != nil {
		return fake, nil, err
	}
	defer client.Close()
	produced := kgo.AbortingFirstErrPromise(client)
	for _, r := range records {
		client.Produce(ctx, r, produced.Promise())
	}
	if err := cmp.Or(client.Flush(ctx), produced.Err()); err != nil {
		return fake, nil, err
	}

	lags := map[string]int64{}
	for g := range groups {
		name, offsets := fmt.Sprintf("group-%04d", g), kadm.Offsets{}
		for i := g * topicsPerGroup; i < (g+1)*topicsPerGroup; i++ {
			commit := int64(g % 3)
			offsets.AddOffset(topics[i], 0, commit, -1)
			lags[name] += written(i) - commit
		}
		committed, err := kadm.NewClient(client).CommitOffsets(ctx, name, offsets)
		if err := cmp.Or(err, committed.Error()); err != nil {
			return fake, nil, err
		}
	}
	return fake, lags, nil
}
