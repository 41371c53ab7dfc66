package format

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"kscout/kafka/record"
)

// Number groups digits: 88,201.
func Number(n int64) string { return humanize.Comma(n) }

// Plural counts things: "1 topic", "2,000 topics".
func Plural[N ~int | ~int32 | ~int64](n N, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Number(int64(n)) + " " + thing
}

// Short rounds to at most four characters: 999, 2.1k, 310k, 2.1M.
func Short(n float64) string {
	for _, unit := range []string{"", "k", "M", "G", "T"} {
		switch {
		case unit != "" && n < 9.95:
			return fmt.Sprintf("%.1f%s", n, unit)
		case n < 999.5:
			return fmt.Sprintf("%.0f%s", n, unit)
		}
		n /= 1000
	}
	return fmt.Sprintf("%.0fP", n)
}

// Rate is a count each second. A trickle is not rounded to zero.
func Rate(perSecond float64) string {
	switch {
	case perSecond > 0 && perSecond < 0.05:
		return "<0.1/s"
	case perSecond > 0 && perSecond < 0.95:
		return fmt.Sprintf("%.1f/s", perSecond)
	}
	return Short(perSecond) + "/s"
}

// Bytes is a size in powers of two: 291 B, 1.5 MiB.
func Bytes[N ~int | ~int64](n N) string { return humanize.IBytes(uint64(max(n, 0))) }

// Duration gives the two largest units: 850ms, 42s, 5m10s, 3h, 2d4h.
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	two := func(big time.Duration, bigName string, small time.Duration, smallName string) string {
		text := strconv.Itoa(int(d/big)) + bigName
		if rest := d % big / small; rest > 0 {
			text += strconv.Itoa(int(rest)) + smallName
		}
		return text
	}
	switch {
	case d >= day:
		return two(day, "d", time.Hour, "h")
	case d >= time.Hour:
		return two(time.Hour, "h", time.Minute, "m")
	case d >= time.Minute:
		return two(time.Minute, "m", time.Second, "s")
	case d >= time.Second || d <= 0:
		return strconv.Itoa(int(max(d, 0)/time.Second)) + "s"
	}
	return strconv.Itoa(int(d.Milliseconds())) + "ms"
}

// Time is a full timestamp in a form that ParsePosition reads back.
func Time(t time.Time) string { return t.Format("2006-01-02 15:04:05.000 MST") }

// Ago says how far t is from now: "5m ago", "in 2h".
func Ago(t, now time.Time) string {
	if t.After(now) {
		return "in " + Duration(t.Sub(now))
	}
	return Duration(now.Sub(t)) + " ago"
}

// Position says in words how a position was read.
func Position(p record.Position) string {
	offset := func(n int64) string {
		if n < 0 {
			return Plural(-n, "offset") + " before the end"
		}
		return "offset " + Number(n)
	}
	switch p.Kind {
	case record.Earliest:
		return "the start of each partition"
	case record.AtOffset:
		return offset(p.Offset) + " of each partition"
	case record.AtOffsets:
		var items []string
		for _, partition := range slices.Sorted(maps.Keys(p.Offsets)) {
			items = append(items, fmt.Sprintf("%s of partition %d", offset(p.Offsets[partition]), partition))
		}
		return strings.Join(items, ", ")
	case record.AtTime:
		return Time(p.Time)
	case record.AtGroup:
		return "where group " + p.Group + " has committed"
	case record.LastRecords:
		return "the last " + Plural(p.Offset, "record") + " of each partition"
	case record.Unset, record.Latest:
	}
	return "the end of each partition"
}
