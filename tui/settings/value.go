package settings

import (
	"math"
	"strconv"
	"strings"
	"time"

	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/tui/draw"
)

// value adds a reading to a large count of milliseconds or bytes.
func value(s kafka.Setting) draw.Line {
	if s.Sensitive {
		return draw.Text(draw.Muted, "<hidden>")
	}
	line := draw.Data(emphasis(s), s.Value)
	reading := ""
	switch n, err := strconv.ParseInt(s.Value, 10, 64); {
	case err != nil || n < 1024:
	case n == math.MaxInt64:
		reading = "no limit"
	case strings.HasSuffix(s.Name, ".ms") && n < math.MaxInt64/int64(time.Millisecond):
		reading = format.Duration(time.Duration(n) * time.Millisecond)
	case strings.HasSuffix(s.Name, ".bytes"):
		reading = format.Bytes(n)
	}
	if reading == "" {
		return line
	}
	return draw.Concat(line, draw.Text(draw.Muted, " ("+reading+")"))
}
