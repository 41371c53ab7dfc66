package widget

import (
	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/tui/draw"
)

// Unknown is the cell of a figure that the cluster did not give.
var Unknown = draw.Text(draw.Warning, "?")

// Estimate draws a count of offsets as the count of records that it may be.
// Compaction and transactions leave offsets with no record, so only zero is sure.
func Estimate(offsets int64, spell func(int64) string) draw.Line {
	if offsets == 0 {
		return draw.Text(draw.Muted, "0")
	}
	return draw.Text(draw.Plain, "~"+spell(offsets))
}

// Rounded spells a count in at most four characters.
func Rounded(n int64) string { return format.Short(float64(n)) }

// Rate draws a meter, with a dot until it has a rate.
func Rate(meter *kafka.Meter) draw.Line {
	switch rate, known := meter.Rate(); {
	case !known:
		return draw.Text(draw.Muted, "·")
	case rate == 0:
		return draw.Text(draw.Muted, format.Rate(0))
	default:
		return draw.Text(draw.Good, format.Rate(rate))
	}
}
