package draw

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"kscout/kafka/serde"
	"kscout/test/cluster"
)

var awkward = rapid.SliceOf(rapid.SampledFrom([]string{
	"a", " ", "주", "😀", "👨\u200d👩\u200d👧", "👍🏽", "🇰🇷", "e\u0301", "\u0301", "\u2764\ufe0f", "\x1b[2J", "\r", "\xff", "नमस्ते", `"`, `\`, "{", ":",
}))

func TestLinesAreAsWideAsTheySay(t *testing.T) {
	cluster.Seed(t, 3000)
	rapid.Check(t, func(t *rapid.T) {
		line := Concat(Data(Red, strings.Join(awkward.Draw(t, "text"), "")), JSON([]byte(strings.Join(awkward.Draw(t, "json"), "")), false))
		width := rapid.IntRange(0, 30).Draw(t, "width")
		cells := func(l Line) int { return ansi.StringWidthWc(Render([]Line{l}, false)) }
		if got := cells(line.Fit(width)); got != width {
			t.Fatalf("fitted to %d, %q takes %d", width, line.Fit(width), got)
		}
		if got, want := cells(line.Slice(width, 2*width)), min(max(line.Width()-width, 0), width); got != want {
			t.Fatalf("a slice of %d takes %d", want, got)
		}
		var joined strings.Builder
		for _, row := range line.Wrap(width + 1) {
			if joined.WriteString(row.String()); width >= 4 && cells(row) > width+1 {
				t.Fatalf("wrapped at %d, %q takes %d", width+1, row, cells(row))
			}
		}
		if joined.String() != line.String() {
			t.Fatalf("wrapping changed %q to %q", line, joined.String())
		}
	})
}

func TestNullEmptyAndTextThatSpellsThemAllLookDifferent(t *testing.T) {
	seen := map[string]bool{}
	for _, data := range [][]byte{nil, {}, []byte("null"), []byte("<null>"), []byte("<empty>"), []byte(" ")} {
		value := serde.Auto.Decode(data)
		shown := strings.TrimSpace(Value(value.Shape, value.Text).String())
		if seen[shown] || shown == "" {
			t.Errorf("%q shows as %q", data, shown)
		}
		seen[shown] = true
	}
}

func TestASCIIReplacesOurGlyphsAndLeavesRecordsAlone(t *testing.T) {
	frame := Frame(Text(Plain, "a · b"), nil, []Line{Data(Plain, "·…")}, Size{9, 3}, false)
	if got := ansi.Strip(Render(frame, true)); got != "+ a - b +\n|·…     |\n+-------+" {
		t.Errorf("got\n%s", got)
	}
}
