package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// rareText is in twenty records, however many there are.
	rareText = "Refund-Escalated"
	rareHits = 20
)

// shape is the topic to search.
type shape struct {
	records, partitions, batchBytes int
	codec                           string
}

func (s *shape) register() {
	flag.IntVar(&s.records, "records", 2_000_000, "records in the topic")
	flag.IntVar(&s.partitions, "partitions", 12, "its partitions")
	flag.IntVar(&s.batchBytes, "batch", 256<<10, "the producer's batch size")
	flag.StringVar(&s.codec, "codec", "lz4", "none, gzip, snappy, lz4 or zstd")
}

var words = strings.Fields("please leave the parcel at front door back office ring twice before noon after six call on arrival fragile gift wrap no invoice thanks")

// order is about 300 bytes of JSON.
func order(random *rand.Rand, id int, extra string) []byte {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	note := extra
	for len(note) < 90 {
		note += " " + pick(words...)
	}
	return fmt.Appendf(nil, `{"id":%d,"status":%q,"amount":%d.%02d,"currency":"EUR","customer":{"id":"cust-%06d","city":%q},`+
		`"items":[{"sku":"SKU-%05d","quantity":%d}],"trace":"%016x%016x","note":%q}`,
		id, pick("NEW", "PAID", "SHIPPED", "CANCELLED"), random.IntN(1000), random.IntN(100), random.IntN(1_000_000),
		pick("Seoul", "Busan", "Lisbon", "Berlin", "Osaka", "Nairobi"), random.IntN(100_000), 1+random.IntN(5), random.Uint64(), random.Uint64(), note)
}

// producer creates a topic, and returns a client that writes to it and a way to delete it.
func (b *bench) producer(ctx context.Context, topic string) (*kgo.Client, func(), error) {
	codec, known := map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
		"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	}[b.shape.codec]
	if !known {
		return nil, nil, fmt.Errorf("unknown codec %q", b.shape.codec)
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(b.brokers, ",")...), kgo.DefaultProduceTopic(topic), kgo.UnknownTopicRetries(-1),
		kgo.ProducerBatchCompression(codec), kgo.ProducerBatchMaxBytes(int32(b.shape.batchBytes)), kgo.MaxBufferedRecords(200_000))
	if err != nil {
		return nil, nil, err
	}
	admin := kadm.NewClient(client)
	_, err = admin.CreateTopic(ctx, int32(b.shape.partitions), 1, nil, topic)
	return client, func() {
		_, _ = admin.DeleteTopic(ctx, topic)
		client.Close()
	}, err
}

func (s shape) fill(ctx context.Context, client *kgo.Client) (bytes int, err error) {
	random := rand.New(rand.NewPCG(1, 2))
	produced := kgo.AbortingFirstErrPromise(client)
	for id := range s.records {
		extra := ""
		if every := max(s.records/rareHits, 1); id%every == every/2 {
			extra = rareText
		}
		value := order(random, id, extra)
		bytes += len(value)
		client.Produce(ctx, &kgo.Record{Key: fmt.Appendf(nil, "order-%d", id), Value: value}, produced.Promise())
	}
	return bytes, cmp.Or(client.Flush(ctx), produced.Err())
}
