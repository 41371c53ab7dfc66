package detail

import (
	"kscout/tui/draw"
)

// finder is text to look for: a search, or what was typed into find.
type finder interface {
	In(text []byte) bool
	Ranges(text string) [][2]int
	String() string
}

// place is a row of the screen: a line, and one of the rows that it wraps to.
type place struct{ line, row int }

func (p place) after(other place) bool {
	return p.line > other.line || p.line == other.line && p.row > other.row
}

// pager scrolls a text. It wraps only the lines near the screen, so its cost does not grow with the text.
type pager struct {
	text *text
	size draw.Size
	wrap bool
	top  place
	left int
}

func (p *pager) open(t *text) { p.text, p.top, p.left = t, place{}, 0 }

func (p *pager) rows(line draw.Line) []draw.Line {
	if p.wrap {
		return line.Wrap(max(p.size.Width, 1))
	}
	return []draw.Line{line.Slice(p.left, p.left+p.size.Width+1).Cut(p.size.Width)}
}

func (p *pager) height(line int) int { return len(p.rows(p.text.line(line))) }

// from returns the place some rows away, within the text.
func (p *pager) from(at place, by int) place {
	for at.row += by; at.row < 0 && at.line > 0; {
		at.line--
		at.row += p.height(at.line)
	}
	for height := p.height(at.line); at.row >= height; height = p.height(at.line) {
		if at.line == p.text.lines-1 {
			return place{at.line, height - 1}
		}
		at = place{at.line + 1, at.row - height}
	}
	return place{at.line, max(at.row, 0)}
}

// end is the top at which the last row is at the bottom of the screen.
func (p *pager) end() place {
	if p.text == nil {
		return place{}
	}
	last := p.text.lines - 1
	return p.from(place{last, p.height(last) - 1}, 1-max(p.size.Height, 1))
}

func (p *pager) scroll(by int) {
	if p.text == nil {
		return
	}
	if p.top = p.from(p.top, by); p.top.after(p.end()) {
		p.top = p.end()
	}
}

// shift turns wrapping off, since otherwise there is nothing to the side.
func (p *pager) shift(cells int) {
	if p.wrap && cells > 0 {
		p.toggleWrap()
	}
	p.left = min(max(p.left+cells, 0), maxLineBytes)
}

func (p *pager) toggleWrap() {
	p.wrap, p.top.row, p.left = !p.wrap, 0, 0
	p.scroll(0)
}

// reveal scrolls to a line's first match, with a little above it. With stay, a
// match that is on screen already moves nothing.
func (p *pager) reveal(line int, finder finder, stay bool) {
	const lead = 2
	before := p.top
	p.top = place{line: line}
	if ranges := finder.Ranges(p.text.line(line).String()); ranges != nil {
		upTo := draw.Data(draw.Plain, p.text.line(line).String()[:ranges[0][1]])
		if p.top.row = len(p.rows(upTo)) - 1; !p.wrap {
			p.left = max(upTo.Width()+lead-p.size.Width, 0)
		}
	}
	if stay && !before.after(p.top) && !p.top.after(p.from(before, p.size.Height-1)) {
		p.top = before
		return
	}
	p.scroll(-lead)
}

func (p *pager) view(mark func(draw.Line) draw.Line) []draw.Line {
	var rows []draw.Line
	for line, skip := p.top.line, p.top.row; line < p.text.lines && len(rows) < p.size.Height; line, skip = line+1, 0 {
		wrapped := p.rows(mark(p.text.line(line)))
		rows = append(rows, wrapped[min(skip, len(wrapped)-1):]...)
	}
	return rows[:min(len(rows), p.size.Height)]
}
