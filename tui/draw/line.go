// Package draw builds screens out of styled lines. Text gets into a line only
// through format.Safe, so nothing from a cluster reaches the terminal as a command.
package draw

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"kscout/kafka/format"
)

// Span is a run of safe text in one style.
type Span struct {
	text  string
	width int
	style Style
}

// Line is one row of the screen, or a part of one. Its methods never change it.
type Line []Span

// Text is the explorer's own wording, which may hold names and errors.
func Text(style Style, text string) Line {
	if text == "" {
		return nil
	}
	text = format.Safe(text)
	return Line{{text, width(text), style}}
}

// Textf is Text with formatting.
func Textf(style Style, layout string, args ...any) Line {
	return Text(style, fmt.Sprintf(layout, args...))
}

// Data is the content of a record.
func Data(style Style, text string) Line { return Text(style|verbatim, text) }

// Graphic is bars and charts.
func Graphic(style Style, blocks string) Line { return Text(style|graphic, blocks) }

// Spaces is n blank cells.
func Spaces(n int) Line { return Text(Plain, strings.Repeat(" ", max(n, 0))) }

// Concat puts lines end to end.
func Concat(parts ...Line) Line { return slices.Concat(parts...) }

// Dotted joins the parts that are not empty, with a dot between them.
func Dotted(parts ...Line) Line { return Join(Text(Muted, " · "), parts...) }

// Join joins the parts that are not empty.
func Join(separator Line, parts ...Line) Line {
	var line Line
	for _, part := range parts {
		if len(part) > 0 && len(line) > 0 {
			line = append(line, separator...)
		}
		line = append(line, part...)
	}
	return line
}

// width counts as Bubble Tea's renderer does.
func width(text string) int {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return ansi.StringWidthWc(text)
		}
	}
	return len(text)
}

// Width is the number of cells.
func (l Line) Width() int {
	total := 0
	for _, span := range l {
		total += span.width
	}
	return total
}

// String is the text without styles.
func (l Line) String() string {
	var out strings.Builder
	for _, span := range l {
		out.WriteString(span.text)
	}
	return out.String()
}

// Slice returns the cells from up to to. Half of a wide character becomes a space.
func (l Line) Slice(from, to int) Line {
	var out Line
	for _, span := range l {
		if start, end := max(from, 0), min(to, span.width); start < end {
			out = append(out, span.slice(start, end))
		}
		from, to = from-span.width, to-span.width
	}
	return out
}

func (s Span) slice(from, to int) Span {
	if from == 0 && to == s.width {
		return s
	}
	var out strings.Builder
	for at, rest := 0, s.text; at < to && rest != ""; {
		cluster, cells := ansi.FirstGraphemeCluster(rest, ansi.WcWidth)
		if at >= from && at+cells <= to {
			out.WriteString(cluster)
		} else {
			out.WriteString(strings.Repeat(" ", max(min(at+cells, to)-max(at, from), 0)))
		}
		at, rest = at+cells, rest[len(cluster):]
	}
	return Span{out.String(), to - from, s.style}
}

// Cut shortens the line to at most width cells, and marks that it did.
func (l Line) Cut(width int) Line {
	switch {
	case l.Width() <= width:
		return l
	case width <= 0:
		return nil
	}
	return Concat(l.Slice(0, width-1), Text(Muted, "…"))
}

// Fit cuts or pads the line to exactly width cells.
func (l Line) Fit(width int) Line {
	l = l.Cut(width)
	return Concat(l, Spaces(width-l.Width()))
}

// FitRight is Fit with the padding on the left.
func (l Line) FitRight(width int) Line {
	l = l.Cut(width)
	return Concat(Spaces(width-l.Width()), l)
}

// Wrap breaks the line into rows of at most width cells, without losing a character.
func (l Line) Wrap(width int) []Line {
	rows, used := []Line{nil}, 0
	for _, span := range l {
		for span.text != "" {
			size, cells := span.prefix(width - used)
			if size == 0 && used == 0 {
				// One character is wider than the row.
				size, cells = span.prefix(span.width)
			}
			if size > 0 {
				rows[len(rows)-1] = append(rows[len(rows)-1], Span{span.text[:size], cells, span.style})
				span.text, span.width, used = span.text[size:], span.width-cells, used+cells
			}
			if span.text != "" {
				rows, used = append(rows, nil), 0
			}
		}
	}
	return rows
}

// prefix measures the longest beginning that fits in room cells.
func (s Span) prefix(room int) (size, cells int) {
	if s.width <= room {
		return len(s.text), s.width
	}
	for size < len(s.text) {
		cluster, more := ansi.FirstGraphemeCluster(s.text[size:], ansi.WcWidth)
		if cells+more > room {
			break
		}
		size, cells = size+len(cluster), cells+more
	}
	return size, cells
}

// Paragraph wraps wording between words.
func Paragraph(style Style, text string, width int) []Line {
	var rows []Line
	for row := range strings.SplitSeq(ansi.WrapWc(format.Safe(text), max(width, 1), ""), "\n") {
		rows = append(rows, Text(style, row))
	}
	return rows
}

// Mark restyles ranges of bytes in the line's String.
func (l Line) Mark(ranges [][2]int, style Style) Line {
	if len(ranges) == 0 {
		return l
	}
	var out Line
	at := 0
	for _, span := range l {
		for span.text != "" {
			for len(ranges) > 0 && ranges[0][1] <= at {
				ranges = ranges[1:]
			}
			piece := span
			if len(ranges) > 0 && ranges[0][0] <= at {
				piece.text, piece.style = span.text[:min(ranges[0][1]-at, len(span.text))], style|span.style&verbatim
			} else if len(ranges) > 0 {
				piece.text = span.text[:min(ranges[0][0]-at, len(span.text))]
			}
			piece.width = width(piece.text)
			out, at, span.text = append(out, piece), at+len(piece.text), span.text[len(piece.text):]
		}
	}
	return out
}

// Selected turns the line into a bar. Matches stay visible as underlined text.
func (l Line) Selected() Line {
	out := slices.Clone(l)
	for i := range out {
		// A chart in reverse would show its own negative.
		if out[i].style&graphic != 0 {
			continue
		}
		style := Reverse | out[i].style&verbatim
		if out[i].style&Reverse != 0 {
			style |= Bold | Underline
		}
		out[i].style = style
	}
	return out
}
