package groups

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"kscout/kafka/format"
	"kscout/kafka/lag"
	"kscout/tui/draw"
)

const (
	sparkCells = 8
	sparkSpan  = time.Minute
	// A chart's columns are at least this long, so that a short watch does not fill it.
	leastColumn = time.Second
)

var levels = []rune(" ▁▂▃▄▅▆▇█")

// columns spreads the last span of a history over at most n values, each the highest in its time.
func columns(history []lag.Point, span time.Duration, n int) []int64 {
	end := history[len(history)-1].At
	span = min(span, end.Sub(history[0].At))
	n = min(n, int(span/leastColumn)+1)
	values := make([]int64, n)
	filled := make([]bool, n)
	for _, point := range history {
		if ago := end.Sub(point.At); ago <= span {
			i := n - 1 - int(float64(n-1)*float64(ago)/float64(max(span, 1))+0.5)
			values[i], filled[i] = max(values[i], point.Lag), true
		}
	}
	for i := range values {
		if !filled[i] && i > 0 {
			values[i] = values[i-1]
		} else if !filled[i] {
			values[i] = values[slices.Index(filled, true)]
		}
	}
	return values
}

// bars draws values between low and high as rows of blocks, top row first.
func bars(values []int64, low, high int64, rows int) []string {
	steps := len(levels) - 1
	out := make([]string, rows)
	for row := range out {
		var line strings.Builder
		for _, value := range values {
			height := 1 + int(float64(value-low)/float64(max(high-low, 1))*float64(rows*steps-1))
			line.WriteRune(levels[min(max(height-(rows-1-row)*steps, 0), steps)])
		}
		out[row] = line.String()
	}
	return out
}

// scale keeps zero as the floor unless that would flatten a large lag's movement away.
func scale(values []int64) (low, high int64) {
	low, high = slices.Min(values), slices.Max(values)
	if low < high/2 {
		return 0, high
	}
	return low, high
}

func sparkline(history []lag.Point, style draw.Style) draw.Line {
	if len(history) == 0 {
		return nil
	}
	values := columns(history, sparkSpan, sparkCells)
	low, high := scale(values)
	return draw.Graphic(style, bars(values, low, high, 1)[0]).FitRight(sparkCells)
}

// chart is lag over the whole watch, with its range beside it and its span below.
func chart(history []lag.Point, style draw.Style, size draw.Size) []draw.Line {
	if len(history) == 0 || size.Height < 3 {
		return nil
	}
	span := history[len(history)-1].At.Sub(history[0].At)
	highest := slices.MaxFunc(history, func(a, b lag.Point) int { return cmp.Compare(a.Lag, b.Lag) })
	margin := len(format.Number(highest.Lag)) + 1
	values := columns(history, span, max(size.Width-margin-3, 1))
	low, high := scale(values)
	var lines []draw.Line
	for i, row := range bars(values, low, high, size.Height-1) {
		label := ""
		if i == size.Height-2 {
			label = format.Number(low)
		} else if i == 0 && high > low {
			label = format.Number(high)
		}
		lines = append(lines, draw.Concat(draw.Text(draw.Muted, label+" ┤").FitRight(margin+2), draw.Graphic(style, row)))
	}
	return append(lines, draw.Concat(draw.Spaces(margin+2), draw.Text(draw.Muted, "lag over the last "+format.Duration(span.Round(time.Second)))))
}
