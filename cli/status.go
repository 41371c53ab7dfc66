package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/charmbracelet/x/ansi"

	"kscout/kafka/format"
	"kscout/kafka/scan"
)

// statusInterval is how often progress is drawn, and how long work runs before any is.
const statusInterval = 250 * time.Millisecond

// statusLine writes notices to stderr, and progress too where that is a terminal.
type statusLine struct {
	out                     io.Writer
	terminal, sharesDisplay bool
	drawn                   bool
	began, updated          time.Time
	waiting                 bool
	gaps                    int
}

func newStatusLine(streams Streams, quiet bool) *statusLine {
	if quiet {
		return &statusLine{out: io.Discard}
	}
	now := time.Now()
	return &statusLine{out: streams.Err, terminal: isTerminal(streams.Err), sharesDisplay: isTerminal(streams.Out), began: now, updated: now}
}

func (l *statusLine) clear() {
	if l.drawn {
		fmt.Fprint(l.out, "\r"+ansi.EraseEntireLine)
		l.drawn = false
	}
}

// makeWay is called before records are printed.
func (l *statusLine) makeWay() {
	if l.sharesDisplay {
		l.clear()
		l.updated = time.Now()
	}
}

// notice starts with a percent sign, as kcat's do.
func (l *statusLine) notice(text string) {
	l.clear()
	fmt.Fprintln(l.out, "%", format.Safe(text))
}

func (l *statusLine) update(s *scan.Scan, following bool) {
	if time.Since(l.updated) < statusInterval {
		return
	}
	l.updated = time.Now()
	progress := s.Progress()
	if waiting := progress.Waiting != nil; waiting != l.waiting {
		if l.waiting = waiting; waiting {
			l.notice("waiting: " + progress.Waiting.Error())
		} else {
			l.notice("reading again")
		}
	}
	// A read that ends reports its gaps then, but a follow may never end.
	if following && len(progress.Gaps) > l.gaps {
		l.notice(scan.Partial(progress.Gaps[l.gaps:]).Error())
		l.gaps = len(progress.Gaps)
	}
	if !following && progress.Total > 0 {
		l.progress(fmt.Sprintf("%d%% read, %s found, %s records/s", progress.Done*100/progress.Total,
			format.Number(progress.Hits), format.Short(float64(progress.Records)/time.Since(l.began).Seconds())))
	}
}

// progress is a line that the next one replaces. It is short enough not to wrap.
func (l *statusLine) progress(text string) {
	const most = 76
	if l.clear(); l.terminal {
		fmt.Fprint(l.out, "% ", ansi.TruncateWc(format.Safe(text), most, "..."), "\r")
		l.drawn = true
	}
}
