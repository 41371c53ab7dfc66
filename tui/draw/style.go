package draw

import (
	"sync"

	"github.com/charmbracelet/x/ansi"
)

// Style is a colour and attributes. Only the terminal's own first colours are
// used, so its theme keeps them readable on light and on dark.
type Style uint16

// The colours, of which a style has at most one.
const (
	Plain Style = iota
	Red
	Green
	Yellow
	Blue
	Magenta
	Cyan

	colorBits Style = 7
)

// The attributes.
const (
	Bold Style = 8 << iota
	Faint
	Reverse
	Underline
	// verbatim marks text from the cluster, which --ascii leaves alone.
	verbatim
	graphic
)

// What styles mean.
const (
	Muted   = Faint
	Accent  = Cyan
	Good    = Green
	Warning = Yellow
	Bad     = Red | Bold
	Match   = Yellow | Bold | Reverse
	Key     = Cyan | Bold
)

var sequences = sync.OnceValue(func() (all [verbatim]string) {
	for style := range verbatim {
		sgr := ansi.Style{}.Reset()
		if color := style & colorBits; color != Plain {
			sgr = sgr.ForegroundColor(ansi.BasicColor(color))
		}
		if style&Bold != 0 {
			sgr = sgr.Bold()
		}
		if style&Faint != 0 {
			sgr = sgr.Faint()
		}
		if style&Reverse != 0 {
			sgr = sgr.Reverse(true)
		}
		if style&Underline != 0 {
			sgr = sgr.Underline(true)
		}
		all[style] = sgr.String()
	}
	return all
})
