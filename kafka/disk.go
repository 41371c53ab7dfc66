package kafka

import (
	"cmp"
	"context"

	"github.com/twmb/franz-go/pkg/kmsg"

	"kscout/kafka/record"
)

// Disk is what one broker stores.
type Disk struct {
	// Sizes holds the bytes of each replica that was asked about, and Used is their sum.
	Sizes map[record.TopicPartition]int64
	Used  int64
	// Total and Free describe the volumes. Total is zero where the broker does not say.
	Total, Free int64
	Err         error
}

// Disks describes everything that each broker stores.
func (c *Client) Disks(ctx context.Context, brokers []Broker) map[int32]Disk {
	everything := map[int32][]Partition{}
	for _, b := range brokers {
		everything[b.ID] = nil
	}
	return c.disks(ctx, everything)
}

// Sizes gives the bytes of each partition's leader replica. It leaves out a
// partition whose broker does not say, as hosted services do not.
func (c *Client) Sizes(ctx context.Context, partitions []Partition) map[record.TopicPartition]int64 {
	sizes := map[record.TopicPartition]int64{}
	disks := c.disks(ctx, byLeader(partitions))
	for _, p := range partitions {
		if size, known := disks[p.Leader].Sizes[p.TopicPartition]; known {
			sizes[p.TopicPartition] = size
		}
	}
	return sizes
}

func (c *Client) disks(ctx context.Context, wanted map[int32][]Partition) map[int32]Disk {
	disks := map[int32]Disk{}
	eachBroker(ctx, wanted, func(ctx context.Context, broker int32, partitions []Partition) (*kmsg.DescribeLogDirsResponse, error) {
		req := kmsg.NewPtrDescribeLogDirsRequest()
		for _, p := range partitions {
			if n := len(req.Topics); n == 0 || req.Topics[n-1].Topic != p.Topic {
				req.Topics = append(req.Topics, kmsg.DescribeLogDirsRequestTopic{Topic: p.Topic})
			}
			topic := &req.Topics[len(req.Topics)-1]
			topic.Partitions = append(topic.Partitions, p.Partition)
		}
		return ask(ctx, c, broker, req)
	}, func(broker int32, response *kmsg.DescribeLogDirsResponse, err error) {
		if err != nil {
			disks[broker] = Disk{Err: err}
			return
		}
		disks[broker] = newDisk(response)
	})
	return disks
}

func newDisk(response *kmsg.DescribeLogDirsResponse) Disk {
	disk := Disk{Sizes: map[record.TopicPartition]int64{}, Err: CodeError(response.ErrorCode)}
	if len(response.Dirs) == 0 {
		disk.Err = cmp.Or(disk.Err, ErrNoAnswer)
	}
	for _, dir := range response.Dirs {
		disk.Err = cmp.Or(disk.Err, CodeError(dir.ErrorCode))
		disk.Total += max(dir.TotalBytes, 0)
		disk.Free += max(dir.UsableBytes, 0)
		for _, t := range dir.Topics {
			for _, p := range t.Partitions {
				if disk.Used += p.Size; !p.IsFuture {
					disk.Sizes[record.TopicPartition{Topic: t.Topic, Partition: p.Partition}] = p.Size
				}
			}
		}
	}
	return disk
}
