package query

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/fxamacker/cbor/v2"
	"github.com/vmihailenco/msgpack/v5"
	"pgregory.net/rapid"

	"kscout/kafka/record"
	"kscout/kafka/serde"
	"kscout/test/cluster"
)

func TestWhatASearchSees(t *testing.T) {
	for _, c := range []struct {
		search, value string
		want          bool
	}{
		{"timeout", "Read TIMEOUT", true},
		{"Timeout", "Read TIMEOUT", false},
		{"привет", "ПРИВЕТ", true},
		{`"card declined"`, "the card declined", true},
		{`"key == 1"`, "key == 1", true},
		{"서울", `{"city":"\uc11c\uc6b8"}`, true},
		{"c11c", `{"city":"\uc11c\uc6b8"}`, false},
		{"서울", `not JSON: \uc11c\uc6b8`, false},
		{"😀", `["\ud83d\ude00"]`, true},
		{"a/b", `["a\/b"]`, true},
		{`say "hi"`, `["say \"hi\""]`, true},
		{`say \"hi\"`, `["say \"hi\""]`, true},
		{`"status":"PAID"`, `{"status": "PAID"}`, true},
		{`"status": "PAID"`, `{"status":"PAID"}`, true},
		{"9007199254740993", `{"n":9007199254740993}`, true},
		{"300", "\x81\xa1n\xcd\x01\x2c", true},
		{"42", "\x00\x00\x00\x2a", true},
		{"hello", "\x0a\x05hello\x10\x01", true},
		{"null", "", false},
		{"aGk==", "aGk==", true},
		{"<b>", "a <b> c", true},
	} {
		q, err := Parse(c.search, serde.Formats{})
		if err != nil {
			t.Fatal(err)
		}
		data := []byte(c.value)
		for where, r := range map[string]*record.Record{"key": {Key: data}, "value": {Value: data}, "header": {Headers: []record.Header{{Key: "-", Value: data}}}} {
			if q.Match(r) != c.want {
				t.Errorf("%s in the %s %q: want %t", c.search, where, c.value, c.want)
			}
		}
	}
}

func TestABatchWithoutTheTextIsSkipped(t *testing.T) {
	batch := []byte(`{"id":1,"note":"nothing here \uc11c"}`)
	for search, skipped := range map[string]bool{
		"Refund": true, "order-5530": true, `"status":"PAID"`: true, "123e4567-e89b-12d3-a456-426614174000": true,
		"here": false, "서": false, "5530": false, "true": false,
	} {
		if q, err := Parse(search, serde.Formats{}); err != nil || q.MayMatch(batch) == skipped {
			t.Errorf("%s: want skipped to be %t (%v)", search, skipped, err)
		}
	}
}

func TestBadSearches(t *testing.T) {
	for _, search := range []string{"", `""`, "value.amount > 900", `key == "a"`, `status == "PAID"`, "id > 5", "\xff", strings.Repeat("a", MaxLength+1)} {
		if _, err := Parse(search, serde.Formats{}); err == nil {
			t.Errorf("%.20q was accepted", search)
		}
	}
}

var someText = rapid.StringOfN(rapid.RuneFrom([]rune("abnuxAB01-. /\\\":,{\n\téÉяЯ서😀")), 0, 8, -1)

// spelt writes a JSON string with any of its characters escaped.
func spelt(t *rapid.T, text string) string {
	var out strings.Builder
	for _, r := range text {
		switch quoted, _ := json.Marshal(string(r)); {
		case rapid.IntRange(0, 3).Draw(t, "escape") == 0:
			for _, unit := range utf16.Encode([]rune{r}) {
				fmt.Fprintf(&out, `\u%04X`, unit)
			}
		case r == '/':
			out.WriteString(`\/`)
		default:
			out.Write(quoted[1 : len(quoted)-1])
		}
	}
	return `"` + out.String() + `"`
}

var someField = rapid.Custom(func(t *rapid.T) []byte {
	name, text, n := someText.Draw(t, "name"), someText.Draw(t, "text"), rapid.Int64().Draw(t, "number")
	document := map[string][]any{"k" + name: {text, n, float64(n) / 8, n%2 == 0, nil, []byte(name)}}
	var data []byte
	switch rapid.IntRange(0, 4).Draw(t, "encoding") {
	case 0:
		data = []byte(text)
	case 1:
		data = fmt.Appendf(nil, "{ %s :\n [%s , %d] }", spelt(t, name), spelt(t, text), n)
	case 2:
		data, _ = msgpack.Marshal(document)
	case 3:
		data, _ = cbor.Marshal(document)
	default:
		data = rapid.SliceOfN(rapid.Byte(), 0, 8).Draw(t, "bytes")
	}
	return data
})

func TestShortcutsAgreeWithThePlainPath(t *testing.T) {
	cluster.Seed(t, 20_000)
	formats := rapid.SampledFrom([]serde.Format{serde.Auto, serde.Auto, serde.Auto, serde.String, serde.JSON, serde.Hex, serde.CBOR})
	hits := 0
	rapid.Check(t, func(t *rapid.T) {
		r := &record.Record{Key: someField.Draw(t, "key"), Value: someField.Draw(t, "value"), Headers: []record.Header{{Key: "h", Value: someField.Draw(t, "header")}}}
		chosen := serde.Formats{Key: formats.Draw(t, "key format"), Value: formats.Draw(t, "value format")}
		// Most searches are cut from what the explorer shows, so that many are hits.
		shown := []rune(string(serde.Unescape(chosen.Value.Decode(r.Value).Line())) + someText.Draw(t, "more"))
		from := rapid.IntRange(0, len(shown)).Draw(t, "from")
		search := string(shown[from:min(from+rapid.IntRange(1, 12).Draw(t, "length"), len(shown))])
		if rapid.Bool().Draw(t, "lower") {
			search = strings.ToLower(search)
		}
		q, err := Parse(search, chosen)
		if err != nil {
			return
		}
		plain := q.matchWith(q.field, r)
		if q.Match(r) != plain {
			t.Fatalf("%q: the plain path says %t", search, plain)
		}
		// A length before a field may happen to be a backslash.
		if batch := slices.Concat([]byte(`\`), r.Key, []byte(`\`), r.Value, []byte("h"), r.Headers[0].Value); plain && !q.MayMatch(batch) {
			t.Fatalf("%q: the batch was skipped, though it holds a hit", search)
		}
		if plain {
			hits++
		}
	})
	if hits < 100 {
		t.Errorf("only %d searches were hits", hits)
	}
}

func TestFinderAgreesWithTheStandardLibrary(t *testing.T) {
	cluster.Seed(t, 5000)
	rapid.Check(t, func(t *rapid.T) {
		needle := "a" + someText.Draw(t, "needle")
		needle = string([]rune(needle)[:min(len([]rune(needle)), 3)])
		haystack := strings.Repeat("é0", rapid.SampledFrom([]int{0, sampleBytes}).Draw(t, "padding")) + strings.Join(rapid.SliceOf(someText).Draw(t, "haystack"), "A")
		want := strings.Index(haystack, needle)
		if needle == strings.ToLower(needle) {
			want = strings.Index(strings.ToLower(haystack), needle)
		}
		if got := NewFinder(needle).Index([]byte(haystack)); got != want {
			t.Fatalf("%q: got %d, want %d", needle, got, want)
		}
	})
}
