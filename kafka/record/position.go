package record

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// PositionKind says which field of a Position counts.
type PositionKind int

// The kinds of position. Unset leaves the choice to whoever reads.
const (
	Unset PositionKind = iota
	Earliest
	Latest
	// AtOffset is the same Offset in every partition.
	AtOffset
	// AtOffsets is an offset in each named partition.
	AtOffsets
	AtTime
	// AtGroup is where a group has committed.
	AtGroup
	// LastRecords is Offset records, not offsets, before each partition's end.
	LastRecords
)

// Position is a place in a topic as the user names it. A negative offset
// counts back from the end of its partition.
type Position struct {
	Kind    PositionKind
	Offset  int64
	Offsets map[int32]int64
	Time    time.Time
	Group   string
	// Topic is set where the position was a record's full name.
	Topic string
}

const digits = `(?:\d{1,3}(?:,\d{3})+|\d+)`

var (
	offsetForm = regexp.MustCompile(`^-?` + digits + `$`)
	// The title of the record view: "orders/3 @ 88204".
	recordForm = regexp.MustCompile(`^(\S+)/(\d+) ?@ ?(` + digits + `)$`)
	listItem   = regexp.MustCompile(`(?:^|,)\s*(\d+):`)
)

// ParsePosition reads the position grammar. A time without a zone is read in
// now's zone, and a time without a date is on now's day.
func ParsePosition(text string, now time.Time) (Position, error) {
	text = strings.TrimSpace(text)
	switch strings.ToLower(text) {
	case "":
		return Position{}, errors.New("the position is empty")
	case "earliest", "beginning", "oldest":
		return Position{Kind: Earliest}, nil
	case "latest", "end", "newest":
		return Position{Kind: Latest}, nil
	}
	if word, group, found := strings.Cut(text, ":"); found && strings.EqualFold(word, "group") {
		if group = strings.TrimSpace(group); group == "" {
			return Position{}, errors.New("group: needs the group's name, as in group:billing")
		}
		return Position{Kind: AtGroup, Group: group}, nil
	}
	if offsetForm.MatchString(text) {
		offset, err := parseOffset(text)
		return Position{Kind: AtOffset, Offset: offset}, err
	}
	if parts := recordForm.FindStringSubmatch(text); parts != nil {
		at, err := parseOffsetList(parts[2] + ":" + parts[3])
		at.Topic = parts[1]
		return at, err
	}
	if looksLikeTime(text) {
		at, err := parseTime(text, now)
		return Position{Kind: AtTime, Time: at}, err
	}
	if at := listItem.FindStringIndex(text); at != nil && at[0] == 0 {
		return parseOffsetList(text)
	}
	return Position{}, fmt.Errorf("%q is not a position: try earliest, latest, 400, 0:400, -100, -15m, @14:30, 2027-01-02 14:30 or group:NAME", text)
}

func parseOffset(text string) (int64, error) {
	if !offsetForm.MatchString(text) {
		return 0, fmt.Errorf("%q is not an offset", text)
	}
	offset, err := strconv.ParseInt(strings.ReplaceAll(text, ",", ""), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("offset %s is too large", text)
	}
	if offset == 0 && text[0] == '-' {
		return 0, errors.New("-0 could mean either end: write 0 or latest")
	}
	return offset, nil
}

// parseOffsetList starts an item only at "N:", so other commas group digits.
func parseOffsetList(text string) (Position, error) {
	offsets := map[int32]int64{}
	items := listItem.FindAllStringSubmatchIndex(text, -1)
	for i, item := range items {
		end := len(text)
		if i+1 < len(items) {
			end = items[i+1][0]
		}
		name := text[item[2]:item[3]]
		partition, err := strconv.ParseInt(name, 10, 32)
		if err != nil {
			return Position{}, fmt.Errorf("partition %s is too large", name)
		}
		offset, err := parseOffset(strings.TrimSpace(text[item[1]:end]))
		if err != nil {
			return Position{}, fmt.Errorf("partition %d: %w", partition, err)
		}
		if _, twice := offsets[int32(partition)]; twice {
			return Position{}, fmt.Errorf("partition %d is named twice", partition)
		}
		offsets[int32(partition)] = offset
	}
	return Position{Kind: AtOffsets, Offsets: offsets}, nil
}

// String gives the form that ParsePosition reads, or "" for a kind that has none.
func (p Position) String() string {
	switch p.Kind {
	case Earliest:
		return "earliest"
	case Latest:
		return "latest"
	case AtOffset:
		return strconv.FormatInt(p.Offset, 10)
	case AtOffsets:
		var items []string
		for _, partition := range slices.Sorted(maps.Keys(p.Offsets)) {
			items = append(items, fmt.Sprintf("%d:%d", partition, p.Offsets[partition]))
		}
		return strings.Join(items, ",")
	case AtTime:
		return p.Time.Format("2006-01-02 15:04:05.999")
	case AtGroup:
		return "group:" + p.Group
	case Unset, LastRecords:
	}
	return ""
}

// After reports whether p is certainly later than other, without asking a broker.
func (p Position) After(other Position) bool {
	switch {
	case p.Kind != other.Kind:
		return false
	case p.Kind == AtTime:
		return p.Time.After(other.Time)
	case p.Kind == AtOffset:
		return (p.Offset < 0) == (other.Offset < 0) && p.Offset > other.Offset
	}
	return false
}
