package scan

import (
	"errors"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/kafka/record"
)

// maxPooledBytes keeps one huge batch from being held for good.
const maxPooledBytes = 8 << 20

var errCannotMatch = errors.New("the batch cannot hold a match")

// parser turns one raw batch at a time into records, through franz-go. It
// reuses its memory, so the records last only until the next batch.
type parser struct {
	filter   Filter
	inflater kgo.Decompressor
	inflated []byte
	records  []kgo.Record
	pools    []kgo.Pool
	view     record.Record
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func takeParser(filter Filter) *parser {
	p := parsers.Get().(*parser)
	p.filter = filter
	return p
}

func (p *parser) release() {
	// Records point into replies, which a pooled parser must not pin.
	clear(p.records[:cap(p.records)])
	p.filter, p.view = nil, record.Record{}
	if cap(p.inflated) <= maxPooledBytes {
		parsers.Put(p)
	}
}

// parse returns no records for a batch that the filter rules out.
func (p *parser) parse(tp record.TopicPartition, b *batch, from int64) ([]*kgo.Record, error) {
	if p.filter != nil {
		if records, plain := b.plainRecords(); plain && !p.filter.MayMatch(records) {
			return nil, nil
		}
	}
	if p.pools == nil {
		p.pools = []kgo.Pool{recordPool{p}}
	}
	parsed, next := kgo.ProcessFetchPartition(
		// Aborted batches never get here, so the isolation level has nothing left to do.
		kgo.ProcessFetchPartitionOpts{Offset: from, Topic: tp.Topic, Partition: tp.Partition, Pools: p.pools},
		&kmsg.FetchResponseTopicPartition{Partition: tp.Partition, RecordBatches: b.raw}, p, nil)
	switch {
	case errors.Is(parsed.Err, errCannotMatch):
		return nil, nil
	case errors.Is(parsed.Err, kgo.ErrMaxDecompress):
		return nil, fmt.Errorf("a batch inflates to more than %s", format.Bytes(kafka.MaxBatchBytes))
	case parsed.Err != nil:
		return nil, fmt.Errorf("a batch is corrupt: %w", parsed.Err)
	case next <= b.last:
		return nil, errors.New("a batch is corrupt: it holds fewer records than it claims")
	}
	return parsed.Records, nil
}

// Decompress is where a batch that cannot match is stopped before it is parsed.
func (p *parser) Decompress(src []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	inflated, err := p.inflate(src, codec)
	if err != nil {
		return nil, err
	}
	p.inflated = inflated
	if p.filter != nil && !p.filter.MayMatch(inflated) {
		return nil, errCannotMatch
	}
	return inflated, nil
}

func (p *parser) inflate(src []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	if codec == kgo.CodecLz4 {
		return inflateLZ4(p.inflated, src)
	}
	if p.inflater == nil {
		// Only a client can make a decompressor with a limit. This one never dials.
		client, err := kgo.NewClient(kgo.MaxDecompressBatchBytes(kafka.MaxBatchBytes), kgo.WithPools(bytePool{p}), kgo.DisableClientMetrics())
		if err != nil {
			return nil, err
		}
		defer client.Close()
		p.inflater = client.OptValue(kgo.WithDecompressor).(kgo.Decompressor)
	}
	return p.inflater.Decompress(src, codec)
}

// viewOf returns r as our own type, without copying its bytes.
func (p *parser) viewOf(tp record.TopicPartition, r *kgo.Record) *record.Record {
	v := &p.view
	v.TopicPartition, v.Offset, v.Timestamp = tp, r.Offset, r.Timestamp.UnixMilli()
	v.Key, v.Value, v.Headers = r.Key, r.Value, v.Headers[:0]
	for _, h := range r.Headers {
		v.Headers = append(v.Headers, record.Header(h))
	}
	v.Batch = record.BatchInfo{
		ProducerID: r.ProducerID, Codec: record.Codec(r.Attrs.CompressionType()),
		Transactional: r.Attrs.IsTransactional(), AppendTime: r.Attrs.TimestampType() == 1,
	}
	if r.Attrs.TimestampType() < 0 {
		v.Timestamp = -1
	}
	return v
}

type recordPool struct{ *parser }

func (p recordPool) GetRecords(n int) []kgo.Record {
	if cap(p.records) < n {
		p.records = make([]kgo.Record, n)
	}
	return p.records[:n:n]
}

func (recordPool) PutRecords([]kgo.Record) {}

type bytePool struct{ *parser }

func (p bytePool) GetDecompressBytes([]byte, kgo.CompressionCodecType) []byte {
	if p.inflated == nil {
		p.inflated = make([]byte, 64<<10)
	}
	return p.inflated
}

func (bytePool) PutDecompressBytes([]byte) {}
