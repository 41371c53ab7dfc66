package cluster

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Needle is text that a few records of a random log hold.
const Needle = "needle"

// Log is a topic of a random shape, and what it holds.
type Log struct {
	*Topic
	// Records are by partition and offset.
	Records []*kgo.Record
	// Rising is set where no partition's timestamps run backwards.
	Rising bool
	// Began and Ended bound the timestamps of all but the last record of each partition.
	Began, Ended time.Time
	// Shape says in words what the seed chose.
	Shape string
}

// RandomLog builds a log from a seed. The seed's low bits choose the features, so
// that eight seeds in a row cover every mix of unordered timestamps, transactions and compaction.
func (c *Cluster) RandomLog(seed uint64) *Log {
	c.t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	unordered, transactional, compacted := seed&1 != 0, seed&2 != 0, seed&4 != 0
	partitions := 1 + random.Int32N(6)
	// Segments roll by the records' own times, so the real broker gets many borders.
	configs := []string{"segment.ms=400"}
	if compacted {
		configs = Compacted
	}
	log := &Log{Topic: c.Topic(partitions, configs...), Rising: !unordered, Began: time.Now().Add(-30 * time.Second).Truncate(time.Second)}

	codecs := []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()}
	codec := kgo.ProducerBatchCompression(codecs[random.IntN(len(codecs))])
	plain := c.Producer(codec)
	transactors := []*Transactor{log.Transactor(codec), log.Transactor(codec)}
	clock := log.Began
	for n, rounds := 0, 10+random.IntN(25); rounds > 0; rounds-- {
		records := make([]*kgo.Record, 1+random.IntN(1+random.IntN(60)))
		// The least of three makes the first partitions busy and may leave the last ones empty.
		partition := min(random.Int32N(partitions), random.Int32N(partitions), random.Int32N(partitions+1))
		for i := range records {
			if random.IntN(4) == 0 {
				partition = min(random.Int32N(partitions), random.Int32N(partitions))
			}
			clock = clock.Add(time.Duration(random.IntN(3)*random.IntN(4)) * time.Millisecond)
			records[i] = randomRecord(random, n, partition, clock, unordered)
			n++
		}
		if x := transactors[random.IntN(2)]; !transactional || random.IntN(4) == 0 {
			log.ProduceWith(plain, records...)
		} else if x.Produce(records...); random.IntN(2) == 0 {
			x.End(random.IntN(3) > 0)
		}
	}
	for _, x := range transactors {
		x.End(random.IntN(2) == 0)
	}
	log.Settle()
	log.Ended = clock

	if compacted {
		log.Compact()
	} else if transactional && random.IntN(2) == 0 {
		transactors[0].Produce(Record(0, "open", clock))
		log.Produce(Record(0, "behind the open one", clock))
	}
	if random.IntN(2) == 0 {
		last := partitions - 1
		log.DeleteBefore(last, random.Int64N(log.offsets(c.Admin.ListCommittedOffsets)[last]+1))
	}
	log.Records = log.Read()
	log.Shape = fmt.Sprintf("seed %d: %d records in %d partitions, unordered=%t transactional=%t compacted=%t",
		seed, len(log.Records), partitions, unordered, transactional, compacted)
	return log
}

func randomRecord(random *rand.Rand, n int, partition int32, at time.Time, unordered bool) *kgo.Record {
	if unordered && random.IntN(4) == 0 {
		at = at.Add(time.Duration(random.IntN(600)-300) * time.Millisecond)
	}
	key, value := fmt.Sprint("unique-", n), fmt.Appendf(nil, "record %d ", n)
	// Long runs of few keys compact to wide gaps.
	if n/50%2 == 1 || random.IntN(3) == 0 {
		key = fmt.Sprint("common-", random.IntN(4))
	}
	if random.IntN(12) == 0 {
		value = append(value, Needle...)
	}
	padding := random.IntN(200)
	if random.IntN(40) == 0 {
		padding = random.IntN(60_000)
	}
	for range padding / 16 {
		value = fmt.Appendf(value, "%016x", random.Uint64())
	}
	return &kgo.Record{Partition: partition, Key: []byte(key), Value: value, Timestamp: at}
}

// Sorted is the plain sorted list: by timestamp, partition and offset.
func Sorted(records []*kgo.Record) []*kgo.Record {
	return slices.SortedFunc(slices.Values(records), func(a, b *kgo.Record) int {
		return cmp.Or(a.Timestamp.Compare(b.Timestamp), cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset))
	})
}

// Where keeps the records that pass a test.
func Where(records []*kgo.Record, keep func(*kgo.Record) bool) []*kgo.Record {
	return slices.DeleteFunc(slices.Clone(records), func(r *kgo.Record) bool { return !keep(r) })
}

// Place is a record's partition and offset, which is all that tests of order compare.
type Place struct {
	Partition int32
	Offset    int64
}

// Places lists where records are.
func Places(records []*kgo.Record) []Place {
	places := make([]Place, len(records))
	for i, r := range records {
		places[i] = Place{r.Partition, r.Offset}
	}
	return places
}

// ByPartition regroups places, and keeps each partition's own order.
func ByPartition(places []Place) []Place {
	return slices.SortedStableFunc(slices.Values(places), func(a, b Place) int { return cmp.Compare(a.Partition, b.Partition) })
}
