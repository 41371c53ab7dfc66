package record

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxPartitions is far above any real topic. It keeps "0-2000000000" cheap.
const maxPartitions = 1_000_000

// Partitions is a sorted choice of partition numbers. Nil means all.
type Partitions []int32

// ParsePartitions reads "all" or a list such as "0,3-5".
func ParsePartitions(text string) (Partitions, error) {
	text = strings.TrimSpace(text)
	// kcat spells "every partition" as -1.
	if text == "" || text == "-1" || strings.EqualFold(text, "all") {
		return nil, nil
	}
	var chosen Partitions
	for item := range strings.SplitSeq(text, ",") {
		low, high, isRange := strings.Cut(item, "-")
		if !isRange {
			high = low
		}
		first, firstErr := strconv.ParseUint(strings.TrimSpace(low), 10, 31)
		last, lastErr := strconv.ParseUint(strings.TrimSpace(high), 10, 31)
		switch {
		case firstErr != nil || lastErr != nil:
			return nil, fmt.Errorf("%q is not a partition list: write all, 3 or 0,3-5", text)
		case first > last:
			return nil, fmt.Errorf("partition range %d-%d runs backwards", first, last)
		case last-first+uint64(len(chosen)) >= maxPartitions:
			return nil, fmt.Errorf("%q names more than %d partitions", text, maxPartitions)
		}
		for p := first; p <= last; p++ {
			chosen = append(chosen, int32(p))
		}
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}

// Has reports whether the partition is chosen.
func (ps Partitions) Has(partition int32) bool {
	_, found := slices.BinarySearch(ps, partition)
	return ps == nil || found
}

// String gives the form that ParsePartitions reads.
func (ps Partitions) String() string {
	if ps == nil {
		return "all"
	}
	var items []string
	for i := 0; i < len(ps); i++ {
		first := ps[i]
		for i+1 < len(ps) && ps[i+1] == ps[i]+1 {
			i++
		}
		item := strconv.Itoa(int(first))
		if ps[i] != first {
			item += "-" + strconv.Itoa(int(ps[i]))
		}
		items = append(items, item)
	}
	return strings.Join(items, ",")
}

// Label names the choice in a sentence: "all partitions", "partition 3".
func (ps Partitions) Label() string {
	switch {
	case ps == nil:
		return "all partitions"
	case len(ps) == 1:
		return "partition " + ps.String()
	}
	return "partitions " + ps.String()
}
