package format

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"kscout/kafka/record"
	"kscout/kafka/serde"
)

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"plain 주문 é":            "plain 주문 é",
		"\x1b[2J\r\n\t\x07\x7f": `\x1b[2J\r\n\t\x07\x7f`,
		"\u009b31m":             `\u009b31m`,
		"a\u202eb\u200b\ufeff":  `a\u202eb\u200b\ufeff`,
		"\xff\xc3":              `\xff\xc3`,
		"👨\u200d👩\u200d👧 👍🏽 \u2764\ufe0f": "👨👩👧 👍 \u2764",
		"\u0301e\u0301": `\u0301` + "e\u0301",
	} {
		if got := Safe(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzSafeTextHoldsNoControl(f *testing.F) {
	f.Add("\x1b]0;x\x07\u0085\xc2")
	f.Fuzz(func(t *testing.T, text string) {
		if safe := Safe(text); !utf8.ValidString(safe) || strings.ContainsFunc(safe, unicode.IsControl) {
			t.Errorf("%q became %q", text, safe)
		}
	})
}

func TestFigures(t *testing.T) {
	for _, c := range [][2]string{
		{Short(999.4), "999"}, {Short(999.5), "1.0k"}, {Short(2_100_000), "2.1M"}, {Short(310_000), "310k"},
		{Rate(0), "0/s"}, {Rate(0.01), "<0.1/s"}, {Rate(0.5), "0.5/s"}, {Rate(84.2), "84/s"},
		{Duration(850 * time.Millisecond), "850ms"}, {Duration(310 * time.Second), "5m10s"}, {Duration(168 * time.Hour), "7d"},
		{Plural(1, "topic"), "1 topic"}, {Plural(2000, "topic"), "2,000 topics"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestTemplate(t *testing.T) {
	r := &record.Record{
		ID: record.ID{TopicPartition: record.TopicPartition{Topic: "t", Partition: 3}, Offset: 7}, Timestamp: 99,
		Value: []byte("a\x1b\n"), Headers: []record.Header{{Key: "h", Value: []byte("1")}, {Key: "h"}},
	}
	template, err := ParseTemplate(`%t/%p@%o %T %K:%k %S:%s %h %% \x41\t%R\n`)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := template.Append(nil, r); err != nil || string(got) != "t/3@7 99 -1: 3:a\x1b\n h=1,h=NULL % A\t\x00\x00\x00\x03\n" {
		t.Errorf("in a pipe: got %q, %v", got, err)
	}
	template.Terminal = true
	if got, _ := template.Append(nil, r); !strings.Contains(string(got), "3:a\\x1b\n") {
		t.Errorf("on a terminal: got %q", got)
	}
	template.Value = new(serde.Int64)
	if _, err := template.Append(nil, r); err == nil || err.Error() != "the value is not int64: 3 bytes, not 8" {
		t.Errorf("a format that does not fit: got %v", err)
	}
	for _, bad := range []string{"%", "%z"} {
		if _, err := ParseTemplate(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
