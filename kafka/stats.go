package kafka

import (
	"context"
	"sync"
	"time"

	"kscout/kafka/record"
)

// statsTimeout is how long figures wait for one broker before they go without it.
const statsTimeout = 2500 * time.Millisecond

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
	ctx, cancel := Impatient(ctx)
	defer cancel()
	stats := Stats{Topics: cluster.Topics, At: time.Now()}
	var wait sync.WaitGroup
	wait.Go(func() { stats.Extents = c.Extents(ctx, partitions) })
	wait.Go(func() { stats.Sizes = c.Sizes(ctx, partitions) })
	wait.Wait()
	return stats, nil
}

// Impatient bounds a call to several brokers whose figures are refreshed
// anyway, so that a frozen broker blanks its own and holds up no others.
func Impatient(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, statsTimeout)
}
