package scan

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"kscout/kafka"
)

// Where things lie in a record batch. Older message sets share the first three.
const (
	lengthAt        = 8
	bodyAt          = 12
	magicAt         = 16
	crcAt           = 17
	attributesAt    = 21
	lastDeltaAt     = 23
	firstTimeAt     = 27
	maxTimeAt       = 35
	producerAt      = 43
	countAt         = 57
	batchHeaderSize = 61

	codecBits        = 0x07
	transactionalBit = 0x10
	controlBit       = 0x20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// batch is one raw batch and what its header says. Reading the headers ahead
// lets the next fetch start at once, and lets batches be decoded in any order.
type batch struct {
	raw         []byte
	first, last int64
	records     int32
	// hidden is a transaction marker or, when reading committed, an aborted batch.
	hidden bool
	// maxTime is the latest timestamp, if timed.
	maxTime int64
	timed   bool
}

// splitBatches returns the whole batches that reach offset, and the size of a
// last one that the broker cut short.
func splitBatches(reply *kmsg.FetchResponseTopicPartition, offset int64, isolation kafka.Isolation) (batches []batch, cutShort int, err error) {
	var aborts abortTracker
	if isolation == kafka.ReadCommitted {
		aborts = newAbortTracker(reply.AbortedTransactions)
	}
	for rest := reply.RecordBatches; len(rest) >= bodyAt; {
		size := bodyAt + int(binary.BigEndian.Uint32(rest[lengthAt:]))
		if size > len(rest) {
			return batches, min(size, kafka.MaxBatchBytes), nil
		}
		if size <= magicAt || rest[magicAt] >= 2 && size < batchHeaderSize {
			return nil, 0, fmt.Errorf("the batch at offset %d is corrupt", offset)
		}
		b := batch{raw: rest[:size:size], first: offset, last: int64(binary.BigEndian.Uint64(rest)), records: 1}
		// An old message set gives only its last offset.
		if rest[magicAt] >= 2 {
			b.readHeader(&aborts)
		}
		if rest = rest[size:]; b.last >= offset {
			batches = append(batches, b)
			offset = b.last + 1
		}
	}
	return batches, 0, nil
}

func (b *batch) readHeader(aborts *abortTracker) {
	field := func(at int) int64 { return int64(binary.BigEndian.Uint64(b.raw[at:])) }
	b.first = field(0)
	b.last = b.first + int64(binary.BigEndian.Uint32(b.raw[lastDeltaAt:]))
	b.records = int32(binary.BigEndian.Uint32(b.raw[countAt:]))
	attributes := binary.BigEndian.Uint16(b.raw[attributesAt:])
	control := attributes&controlBit != 0
	b.hidden = attributes&transactionalBit != 0 && aborts.aborted(field(producerAt), b.last, control) || control
	b.maxTime = field(maxTimeAt)
	b.timed = !b.hidden && b.records > 0 && b.maxTime >= field(firstTimeAt)
}

// plainRecords returns the records of an intact batch that is not compressed.
func (b *batch) plainRecords() ([]byte, bool) {
	if b.raw[magicAt] != 2 || binary.BigEndian.Uint16(b.raw[attributesAt:])&codecBits != 0 {
		return nil, false
	}
	return b.raw[batchHeaderSize:], crc32.Checksum(b.raw[attributesAt:], castagnoli) == binary.BigEndian.Uint32(b.raw[crcAt:])
}

func rawSize(batches []batch) int {
	size := 0
	for _, b := range batches {
		size += len(b.raw)
	}
	return size
}

// abortTracker follows which producers are inside an aborted transaction.
type abortTracker struct {
	upcoming []kmsg.FetchResponseTopicPartitionAbortedTransaction
	open     map[int64]bool
}

func newAbortTracker(aborted []kmsg.FetchResponseTopicPartitionAbortedTransaction) abortTracker {
	slices.SortFunc(aborted, func(a, b kmsg.FetchResponseTopicPartitionAbortedTransaction) int {
		return cmp.Compare(a.FirstOffset, b.FirstOffset)
	})
	return abortTracker{upcoming: aborted, open: map[int64]bool{}}
}

// aborted is called for transactional batches in offset order.
func (t *abortTracker) aborted(producer, last int64, marker bool) bool {
	for len(t.upcoming) > 0 && t.upcoming[0].FirstOffset <= last {
		t.open[t.upcoming[0].ProducerID] = true
		t.upcoming = t.upcoming[1:]
	}
	aborted := t.open[producer]
	if marker {
		delete(t.open, producer)
	}
	return aborted
}
