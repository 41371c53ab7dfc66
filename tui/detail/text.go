package detail

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"

	"kscout/kafka/serde"
	"kscout/tui/draw"
)

const (
	// maxLineBytes is where a longer line is broken, so that drawing any line is cheap.
	maxLineBytes = 4096
	hexRowBytes  = 16
)

// block is some lines that are drawn only when they are asked for.
type block struct {
	lines int
	line  func(i int) draw.Line
	// plain is a line's text for finding, which needs no styles.
	plain func(i int) []byte
}

// text is a record laid out as lines. It does not change, so a job may read it.
type text struct {
	// format names what the value was read as.
	format string
	lines  int
	blocks []block
	starts []int
}

func (t *text) add(b block) {
	t.blocks, t.starts = append(t.blocks, b), append(t.starts, t.lines)
	t.lines += b.lines
}

func (t *text) addLine(line draw.Line) {
	t.add(block{1, func(int) draw.Line { return line }, func(int) []byte { return []byte(line.String()) }})
}

func (t *text) find(line int) (block, int) {
	i := sort.SearchInts(t.starts, line+1) - 1
	return t.blocks[i], line - t.starts[i]
}

func (t *text) line(n int) draw.Line {
	b, i := t.find(n)
	return b.line(i)
}

func (t *text) plain(n int) []byte {
	b, i := t.find(n)
	return b.plain(i)
}

// textBlock splits content at line feeds, and wherever a line is too long.
func textBlock(shape serde.Shape, content []byte) block {
	type piece struct {
		start, end int32
		inString   bool
	}
	var pieces []piece
	inString := false
	for start := 0; start < len(content); {
		end := min(start+maxLineBytes, len(content))
		next := end
		if feed := bytes.IndexByte(content[start:end], '\n'); feed >= 0 {
			end, next = start+feed, start+feed+1
		} else {
			for back := 1; back < utf8.UTFMax && end < len(content) && !utf8.RuneStart(content[end]); back++ {
				end, next = end-1, next-1
			}
		}
		pieces = append(pieces, piece{int32(start), int32(end), inString})
		inString = shape == serde.Document && end == next && draw.EndsInString(content[start:end], inString)
		start = next
	}
	plain := func(i int) []byte { return content[pieces[i].start:pieces[i].end] }
	return block{len(pieces), func(i int) draw.Line {
		switch {
		case shape == serde.Document:
			return draw.JSON(plain(i), pieces[i].inString)
		case shape == serde.Text && len(pieces) > 1:
			// Stack traces indent with tabs.
			return draw.Data(draw.Plain, strings.ReplaceAll(string(plain(i)), "\t", "    "))
		}
		return draw.Value(shape, plain(i))
	}, plain}
}

// hexBlock is a classic dump, which fits in 76 columns.
func hexBlock(data []byte) block {
	plain := func(i int) []byte {
		row := data[i*hexRowBytes : min((i+1)*hexRowBytes, len(data))]
		out := fmt.Appendf(make([]byte, 0, 80), "%08x ", i*hexRowBytes)
		for j := range hexRowBytes {
			if out = append(out, ' '); j < len(row) {
				out = hex.AppendEncode(out, row[j:j+1])
			} else {
				out = append(out, "  "...)
			}
		}
		out = append(out, "  "...)
		for _, b := range row {
			if b < ' ' || b > '~' {
				b = '.'
			}
			out = append(out, b)
		}
		return out
	}
	return block{(len(data) + hexRowBytes - 1) / hexRowBytes, func(i int) draw.Line {
		const address, digits = 8, 9 + 3*hexRowBytes
		row := string(plain(i))
		return draw.Concat(draw.Text(draw.Muted, row[:address]), draw.Text(draw.Plain, row[address:digits]), draw.Data(draw.Green, row[digits:]))
	}, plain}
}
