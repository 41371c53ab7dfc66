package kafka

import (
	"context"
	"sync"
	"time"

	"kscout/kafka/record"
)

// Stats is how much some topics hold at one moment.
type Stats struct {
	Topics  []Topic
	Extents Extents
	// Sizes lacks the partitions whose broker did not say.
	Sizes map[record.TopicPartition]int64
	At    time.Time
}

// Stats describes the named topics with a fixed number of requests for each broker.
func (c *Client) Stats(ctx context.Context, names ...string) (Stats, error) {
	cluster, err := c.Topics(ctx, names...)
	if err != nil {
		return Stats{}, err
	}
	var partitions []Partition
	for _, topic := range cluster.Topics {
		partitions = append(partitions, topic.Partitions...)
	}
	ctx = Impatient(ctx, ScreenPatience)
	stats := Stats{Topics: cluster.Topics, At: time.Now()}
	var wait sync.WaitGroup
	wait.Go(func() { stats.Extents = c.Extents(ctx, partitions) })
	wait.Go(func() { stats.Sizes = c.Sizes(ctx, partitions) })
	wait.Wait()
	return stats, nil
}
