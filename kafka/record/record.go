// Package record holds the plain data that every layer shares: a record, the
// name of a partition, and positions in a log.
package record

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
)

// TopicPartition names one log.
type TopicPartition struct {
	Topic     string
	Partition int32
}

// Compare orders by topic, then partition.
func (tp TopicPartition) Compare(other TopicPartition) int {
	return cmp.Or(cmp.Compare(tp.Topic, other.Topic), cmp.Compare(tp.Partition, other.Partition))
}

func (tp TopicPartition) String() string { return fmt.Sprintf("%s/%d", tp.Topic, tp.Partition) }

// ID names one record.
type ID struct {
	TopicPartition
	Offset int64
}

// Header is one record header. Names may repeat, and a nil value is null.
type Header struct {
	Key   string
	Value []byte
}

// Record is one record as the broker holds it. A nil key or value is null,
// which is not the same as empty.
type Record struct {
	ID
	// Timestamp is in Unix milliseconds, and negative where there is none.
	Timestamp int64
	Key       []byte
	Value     []byte
	Headers   []Header
	Batch     BatchInfo
	// Omitted counts the bytes that Clip left out.
	Omitted int
}

// BatchInfo is what a record inherits from the batch that it was written in.
type BatchInfo struct {
	ProducerID    int64
	Codec         Codec
	Transactional bool
	// AppendTime is set where the broker, not the producer, chose the timestamp.
	AppendTime bool
}

// Codec is a batch's compression, by its number in the protocol.
type Codec uint8

func (c Codec) String() string {
	if names := [...]string{"uncompressed", "gzip", "snappy", "lz4", "zstd"}; int(c) < len(names) {
		return names[c]
	}
	return fmt.Sprintf("codec %d", uint8(c))
}

// Size is the bytes of key, value and headers, including any that were omitted.
func (r *Record) Size() int {
	size := len(r.Key) + len(r.Value) + r.Omitted
	for _, h := range r.Headers {
		size += len(h.Key) + len(h.Value)
	}
	return size
}

// Footprint estimates the memory that the record holds.
func (r *Record) Footprint() int {
	const fixed, perHeader = 176, 40
	return fixed + perHeader*len(r.Headers) + r.Size() - r.Omitted
}

// Clip returns a copy that shares no memory with r and keeps at most limit
// bytes of the key, of the value and of each header value.
func (r *Record) Clip(limit int) *Record {
	clone := *r
	keep := func(b []byte) []byte {
		if len(b) > limit {
			clone.Omitted += len(b) - limit
			b = b[:limit]
		}
		return bytes.Clone(b)
	}
	clone.Key, clone.Value = keep(r.Key), keep(r.Value)
	clone.Headers = slices.Clone(r.Headers)
	for i := range clone.Headers {
		clone.Headers[i].Value = keep(clone.Headers[i].Value)
	}
	return &clone
}
