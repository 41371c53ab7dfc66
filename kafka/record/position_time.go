package record

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	agoPart  = regexp.MustCompile(`(\d+(?:\.\d+)?)(ms|[smhdw])`)
	agoForm  = regexp.MustCompile(`^-(?:` + agoPart.String() + `)+$`)
	dateForm = regexp.MustCompile(`^(?:\d{4}-)?\d\d-\d\d`)
	// One colon is partition:offset, so a bare clock time needs its seconds.
	clockForm = regexp.MustCompile(`^\d\d?:\d\d:\d\d`)
	epochForm = regexp.MustCompile(`^\d+$`)
	yearForm  = regexp.MustCompile(`^\d{4}-`)
)

var agoUnits = map[string]time.Duration{
	"ms": time.Millisecond, "s": time.Second, "m": time.Minute,
	"h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour,
}

// lastMilli is the end of the year 9999, the last that RFC 3339 can write.
const lastMilli = 253402300799999

func looksLikeTime(text string) bool {
	return text[0] == '@' || agoForm.MatchString(text) || dateForm.MatchString(text) || clockForm.MatchString(text)
}

func parseTime(text string, now time.Time) (time.Time, error) {
	bare := strings.TrimSpace(strings.TrimPrefix(text, "@"))
	switch {
	case agoForm.MatchString(bare):
		return parseAgo(bare, now), nil
	case epochForm.MatchString(bare):
		milli, err := strconv.ParseInt(bare, 10, 64)
		if err != nil || milli > lastMilli {
			return time.Time{}, fmt.Errorf("%s is too large: write milliseconds since 1970", text)
		}
		return time.UnixMilli(milli).In(now.Location()), nil
	case yearForm.MatchString(bare):
	case dateForm.MatchString(bare):
		bare = now.Format("2006-") + bare
	default:
		bare = now.Format("2006-01-02 ") + bare
	}
	if at, ok := parseDate(strings.ToUpper(strings.Join(strings.Fields(bare), " ")), now.Location()); ok {
		return at.In(now.Location()), nil
	}
	return time.Time{}, fmt.Errorf("%q is not a valid time: try @14:30, 2027-01-02 14:30 or 2027-01-02T14:30:00Z", text)
}

func parseAgo(text string, now time.Time) time.Time {
	var milli float64
	for _, part := range agoPart.FindAllStringSubmatch(text, -1) {
		// The pattern admits only numbers, and one too large becomes +Inf.
		amount, _ := strconv.ParseFloat(part[1], 64)
		milli += amount * float64(agoUnits[part[2]].Milliseconds())
	}
	return time.UnixMilli(now.UnixMilli() - int64(min(milli, float64(now.UnixMilli())))).In(now.Location())
}

func parseDate(text string, zone *time.Location) (time.Time, bool) {
	for _, clock := range []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05"} {
		for _, suffix := range []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700", " Z07", " MST"} {
			at, err := time.ParseInLocation("2006-01-02"+clock+suffix, text, zone)
			// Go reads an abbreviation that it does not know as UTC.
			guessed := suffix == " MST" && at.Location() != zone && at.Location() != time.UTC
			if err == nil && !guessed {
				return at, true
			}
		}
	}
	return time.Time{}, false
}
