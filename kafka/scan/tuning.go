package scan

import (
	"runtime"
	"time"
)

const (
	// rawBudget bounds the bytes that are being fetched or wait to be decoded.
	rawBudget = 24 << 20
	// hitBudget bounds the hits that wait to be handed out.
	hitBudget = 24 << 20

	maxRequestBytes   = 4 << 20
	maxPartitionBytes = 1 << 20
	minPartitionBytes = 20 << 10
	// firstRoundBytes is shared by all partitions, so that one page is cheap on a slow link.
	firstRoundBytes = 512 << 10
	// growth is how fast fetches and backward windows widen from there.
	growth = 4
	// lanesPerBroker is how many fetches one broker serves at once.
	lanesPerBroker = 3

	// A decode stops at the next batch after softHitBytes, and inside a batch after hardHitBytes.
	softHitBytes    = 512 << 10
	hardHitBytes    = 16 << 20
	minHardHitBytes = 16 << 10
	// maxHitsPerCall bounds what one call to Next returns.
	maxHitsPerCall = 8192

	fetchWait  = 100 * time.Millisecond
	followWait = 500 * time.Millisecond
	// tick is the longest that Next keeps its caller waiting.
	tick = 100 * time.Millisecond
	// silence is how long a broker may take before it is called not responding.
	silence    = 3 * time.Second
	minBackoff = 50 * time.Millisecond
	maxBackoff = time.Second
	// growthCheck is how often a follow looks for new partitions.
	growthCheck = 5 * time.Second
	// emptyRepliesForGap is how often a broker must find nothing before that is believed.
	emptyRepliesForGap = 3
)

// limits are the budgets above, divided among the partitions of one scan.
type limits struct {
	decoders int
	// depth is how many segments a partition may read ahead.
	depth                 int
	firstBytes, mostBytes int
	softBytes, hardBytes  int
	firstWindow           int64
}

func newLimits(spec Spec) limits {
	n := max(len(spec.From), 1)
	l := limits{decoders: 2 * runtime.GOMAXPROCS(0), softBytes: softHitBytes, hardBytes: hardHitBytes, firstWindow: 1024}
	l.depth = 2 + l.decoders/n
	// A short read with nothing to search for would never use what it read ahead.
	if spec.PerPartition > 0 || spec.Limit > 0 && spec.Limit <= maxHitsPerCall && spec.Filter == nil && spec.Within == nil {
		l.depth = 1
		// A few times each partition's share, since partitions are rarely even.
		l.firstWindow = int64(max(spec.PerPartition, min(spec.Limit, growth*spec.Limit/n+8)))
	}
	l.mostBytes = clamp(rawBudget/(n*l.depth), 4*minPartitionBytes, maxPartitionBytes)
	l.firstBytes = clamp(firstRoundBytes/n, minPartitionBytes, l.mostBytes)
	// A merge holds something of every partition at once.
	if spec.Ordered {
		l.hardBytes = clamp(hitBudget/(n*l.depth), minHardHitBytes, hardHitBytes)
		l.softBytes = min(l.softBytes, l.hardBytes/2)
	}
	return l
}

// backoff is the pause before another try at something that has been failing since a time.
func backoff(since time.Time) time.Duration {
	return clamp(time.Since(since)/2, minBackoff, maxBackoff)
}

func clamp[N int | ~int64](n, low, high N) N { return min(max(n, low), high) }
