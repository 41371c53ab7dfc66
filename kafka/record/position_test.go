package record

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

func seoulNoon(t testing.TB) time.Time {
	t.Helper()
	seoul, err := time.LoadLocation("Asia/Seoul")
	if err != nil {
		t.Fatal(err)
	}
	return time.Date(2027, 1, 2, 12, 0, 0, 0, seoul)
}

func TestParsePosition(t *testing.T) {
	offsets := func(m map[int32]int64) Position { return Position{Kind: AtOffsets, Offsets: m} }
	for text, want := range map[string]Position{
		"earliest":         {Kind: Earliest},
		" LATEST ":         {Kind: Latest},
		"400":              {Kind: AtOffset, Offset: 400},
		"88,201":           {Kind: AtOffset, Offset: 88201},
		"-100":             {Kind: AtOffset, Offset: -100},
		"0:400":            offsets(map[int32]int64{0: 400}),
		"0:400, 1:250":     offsets(map[int32]int64{0: 400, 1: 250}),
		"0:1,250":          offsets(map[int32]int64{0: 1250}),
		"0:1,250,1:-3":     offsets(map[int32]int64{0: 1250, 1: -3}),
		"0:1,250:3":        offsets(map[int32]int64{0: 1, 250: 3}),
		"14:30":            offsets(map[int32]int64{14: 30}),
		"orders/3 @ 88204": {Kind: AtOffsets, Offsets: map[int32]int64{3: 88204}, Topic: "orders"},
		"group:a:b":        {Kind: AtGroup, Group: "a:b"},
	} {
		if got, err := ParsePosition(text, seoulNoon(t)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestTimesAreReadInTheDisplayedZone(t *testing.T) {
	for text, want := range map[string]string{
		"-15m":                           "2027-01-02T02:45:00Z",
		"-1h30m":                         "2027-01-02T01:30:00Z",
		"-3d":                            "2026-12-30T03:00:00Z",
		"-99999999999999999999d":         "1970-01-01T00:00:00Z",
		"2027-01-02":                     "2027-01-01T15:00:00Z",
		"2027-01-02 14:30":               "2027-01-02T05:30:00Z",
		"2027-01-02T14:30:00Z":           "2027-01-02T14:30:00Z",
		"2027-01-02t14:30:00.5-03:00":    "2027-01-02T17:30:00.5Z",
		"2027-01-02 14:30:00.120 KST":    "2027-01-02T05:30:00.12Z",
		"2027-01-02 14:30:00.120 UTC":    "2027-01-02T14:30:00.12Z",
		"2027-01-02 14:30:00.120 +04":    "2027-01-02T10:30:00.12Z",
		"2027-01-02 14:30:00.120 +05:45": "2027-01-02T08:45:00.12Z",
		"@14:30":                         "2027-01-02T05:30:00Z",
		"@9:05":                          "2027-01-02T00:05:00Z",
		"11:41:07.120":                   "2027-01-02T02:41:07.12Z",
		"01-01 11:41:07.120":             "2027-01-01T02:41:07.12Z",
		"@1798882921992":                 "2027-01-02T09:42:01.992Z",
	} {
		got, err := ParsePosition(text, seoulNoon(t))
		if err != nil || got.Kind != AtTime || got.Time.UTC().Format(time.RFC3339Nano) != want {
			t.Errorf("%q: got %v, %v; want %s", text, got.Time.UTC(), err, want)
		}
	}
}

func TestBadPositionsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "empty",
		"yesterday":            "not a position",
		"1,25":                 "not a position",
		"0:400,250,1":          "not an offset",
		"0:1,0:2":              "named twice",
		"99999999999999999999": "too large",
		"-0":                   "either end",
		"group:":               "group's name",
		"@25:00":               "not a valid time",
		"2027-02-30":           "not a valid time",
		"2027-01-02 14:30 PST": "not a valid time",
		"@9999999999999999":    "milliseconds",
	} {
		if _, err := ParsePosition(text, seoulNoon(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzPositionsSurviveBeingWrittenOut(f *testing.F) {
	for _, seed := range []string{"earliest", "-100", "0:1,250,3:4", "@14:30", "-2h", "group:g", "2027-01-02 14:30"} {
		f.Add(seed)
	}
	now := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		first, err := ParsePosition(text, now)
		if year := first.Time.Year(); err != nil || year < 1 || year > 9999 {
			return
		}
		if second, err := ParsePosition(first.String(), now); err != nil || second.String() != first.String() {
			t.Errorf("%q is written %q, which reads as %q, %v", text, first, second, err)
		}
	})
}

func TestParsePartitions(t *testing.T) {
	for text, want := range map[string]string{"": "all", "ALL": "all", "-1": "all", "3": "3", "5, 0,3-4,4": "0,3-5"} {
		if got, err := ParsePartitions(text); err != nil || got.String() != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"a", "1,,2", "5-3", "-2", "0-2000000000"} {
		if got, err := ParsePartitions(text); err == nil {
			t.Errorf("%q: got %v, want an error", text, got)
		}
	}
}
