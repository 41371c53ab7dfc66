package draw

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// asciiGlyphs stands in for every glyph that the explorer draws, cell for cell.
var asciiGlyphs = strings.NewReplacer(
	"╭", "+", "╮", "+", "╰", "+", "╯", "+", "─", "-", "│", "|", "━", "=", "┃", "|", "┏", "#", "┓", "#", "┗", "#", "┛", "#",
	"·", "-", "…", "~", "▸", ">", "◂", "<", "‹", "<", "›", ">", "▲", "^", "▼", "v", "↑", "^", "↓", "v", "→", ">", "●", "*", "┤", "|",
	"▁", "_", "▂", ".", "▃", ",", "▄", "-", "▅", "=", "▆", "+", "▇", "#", "█", "#", "▏", "|",
)

// Render turns lines into what the terminal is sent.
func Render(lines []Line, ascii bool) string {
	var out strings.Builder
	for i, line := range lines {
		if i > 0 {
			out.WriteByte('\n')
		}
		current := Plain
		for _, span := range line {
			if style := span.style &^ (verbatim | graphic); style != current {
				out.WriteString(sequences()[style])
				current = style
			}
			if ascii && span.style&verbatim == 0 {
				span.text = asciiGlyphs.Replace(span.text)
			}
			out.WriteString(span.text)
		}
		if current != Plain {
			out.WriteString(ansi.ResetStyle)
		}
	}
	return out.String()
}

// Size is an area in cells.
type Size struct{ Width, Height int }

// Empty reports whether nothing fits.
func (s Size) Empty() bool { return s.Width <= 0 || s.Height <= 0 }

// Inside is the area within a frame.
func (s Size) Inside() Size { return Size{max(s.Width-2, 0), max(s.Height-2, 0)} }

// Fill makes lines exactly cover an area.
func Fill(lines []Line, size Size) []Line {
	out := make([]Line, max(size.Height, 0))
	for i := range out {
		var line Line
		if i < len(lines) {
			line = lines[i]
		}
		out[i] = line.Fit(size.Width)
	}
	return out
}

// Frame draws a box with a title in its top edge and a status in its bottom edge.
func Frame(title, status Line, body []Line, size Size, focused bool) []Line {
	if size.Width < 2 || size.Height < 2 {
		return Fill([]Line{title}, size)
	}
	style := Muted
	if focused {
		style = Accent
	}
	inside := size.Inside()
	edge := func(left string, label Line, right string) Line {
		if label = label.Cut(inside.Width - 2); len(label) > 0 {
			label = Concat(Spaces(1), label, Spaces(1))
		}
		return Concat(Text(style, left), label, Text(style, strings.Repeat("─", inside.Width-label.Width())+right))
	}
	side := Text(style, "│")
	out := []Line{edge("╭", title, "╮")}
	for _, line := range Fill(body, inside) {
		out = append(out, Concat(side, line, side))
	}
	return append(out, edge("╰", status, "╯"))
}

// Place draws a box over the screen, with its corner at x and y.
func Place(screen, box []Line, x, y int) {
	for i, line := range box {
		if row := y + i; row >= 0 && row < len(screen) {
			width := screen[row].Width()
			screen[row] = Concat(screen[row].Slice(0, x), line.Slice(0, width-x), screen[row].Slice(x+line.Width(), width))
		}
	}
}

// Notice is a pane's body when it has no rows: a few words in the upper middle.
func Notice(style Style, text string, size Size) []Line {
	rows := Paragraph(style, text, size.Width-4)
	out := make([]Line, max(size.Height-len(rows), 0)/3)
	for _, row := range rows {
		out = append(out, Concat(Spaces((size.Width-row.Width())/2), row))
	}
	return out
}

// Bar shows a share of width cells. Anything above zero is visible.
func Bar(style Style, share float64, width int) Line {
	cells := int(share*float64(width) + 0.5)
	if cells == 0 && share > 0 {
		return Graphic(style, "▏")
	}
	return Graphic(style, strings.Repeat("▇", min(max(cells, 0), max(width, 0))))
}
