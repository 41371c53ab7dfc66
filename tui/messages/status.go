package messages

import (
	"fmt"

	"kscout/kafka"
	"kscout/kafka/browse"
	"kscout/kafka/format"
	"kscout/kafka/record"
	"kscout/kafka/scan"
	"kscout/keymap"
	"kscout/tui/draw"
	"kscout/tui/pane"
	"kscout/tui/widget"
)

// Title says everything that decides which records are in the list.
func (p *Pane) Title() draw.Line {
	v := p.view
	if v.Topic == "" {
		return nil
	}
	parts := []draw.Line{draw.Text(draw.Bold, v.Topic), draw.Text(draw.Plain, p.partitions().Label())}
	add := func(applies bool, text string) {
		if applies {
			parts = append(parts, draw.Text(draw.Warning, text))
		}
	}
	if v.Query != nil {
		add(true, "/"+v.Query.String())
	}
	add(v.Isolation == kafka.ReadUncommitted, "uncommitted")
	add(v.From.Kind == record.Latest, "from now")
	add(v.From.Kind == record.LastRecords, "last "+format.Number(v.From.Offset)+" of each")
	add(v.From.Kind > record.Latest && v.From.Kind != record.LastRecords, "from "+v.From.String())
	add(v.To.Kind != record.Unset, "until "+v.To.String())
	add(v.Count > 0, "count "+format.Number(int64(v.Count)))
	return draw.Dotted(parts...)
}

// Status says whether a read is running, complete, stopped or failed, most urgent first.
func (p *Pane) Status() draw.Line {
	w := p.window
	switch {
	case p.err != nil && w != nil:
		return draw.Text(draw.Bad, "failed: "+p.err.Error()+" · trying again")
	case p.err != nil:
		return draw.Text(draw.Bad, "failed · trying again")
	case p.opening.Age() > noticeable:
		return draw.Dotted(p.waiting(), draw.Text(draw.Accent, "loading…"), p.hint(keymap.Back, "stops"))
	case w == nil:
		return nil
	}
	var partial draw.Line
	if err := scan.Partial(w.Gaps); err != nil {
		partial = draw.Text(draw.Bad, err.Error())
	}
	if p.grown() {
		partial = draw.Dotted(partial, draw.Text(draw.Warning, "the topic has new partitions"), p.hint(keymap.Reload, "reads them"))
	}
	remark := draw.Text(draw.Warning, w.Plan.Remark())
	switch {
	case p.following:
		return draw.Dotted(p.waiting(), partial, p.tailStatus())
	case p.tail == tailPaused:
		return draw.Dotted(draw.Text(draw.Warning|draw.Bold, "tail paused"), p.hint(keymap.Last, "resumes"), p.waiting(), partial, p.whereabouts())
	case p.view.Query != nil:
		return draw.Dotted(p.waiting(), p.searchStatus(), partial, remark)
	case p.stopped:
		return draw.Dotted(draw.Text(draw.Warning, "stopped"), p.hint(keymap.Reload, "goes on"), partial)
	case p.busy():
		return draw.Dotted(p.waiting(), draw.Text(draw.Accent, "loading…"), p.hint(keymap.Back, "stops"), partial)
	}
	return draw.Dotted(p.waiting(), partial, p.whereabouts())
}

func (p *Pane) hint(action keymap.Action, does string) draw.Line {
	return draw.Text(draw.Muted, p.env.Keys.Key(action)+" "+does)
}

// waiting is what holds a read up, or keeps the list from being current.
func (p *Pane) waiting() draw.Line {
	if p.progress.Waiting != nil {
		return draw.Text(draw.Bad, p.progress.Waiting.Error())
	}
	if problem := p.stats.Problem(); problem != "" {
		return draw.Text(draw.Bad, problem)
	}
	for _, topic := range p.stats.Value.Topics {
		if topic.Err != nil {
			return draw.Text(draw.Bad, topic.Err.Error())
		}
		for _, partition := range topic.Partitions {
			if err := p.stats.Value.Extents[partition.TopicPartition].Err; err != nil && p.opening.Age() > pane.Silence {
				return draw.Text(draw.Bad, err.Error())
			}
		}
	}
	return nil
}

func (p *Pane) tailStatus() draw.Line {
	parts := []draw.Line{draw.Text(draw.Good|draw.Bold, "● tailing")}
	if p.view.Query != nil {
		parts = append(parts, draw.Text(draw.Plain, format.Number(p.window.Found())+" found"))
	} else if _, known := p.arrivals.Rate(); known {
		parts = append(parts, widget.Rate(&p.arrivals))
	}
	if skipped := p.window.Skipped; skipped > 0 {
		parts = append(parts, draw.Text(draw.Warning, "~"+format.Number(skipped)+" skipped"))
	}
	for _, tp := range p.stats.Value.Extents.Sorted() {
		if e := p.stats.Value.Extents[tp]; e.Readable(p.view.Isolation) < e.End && e.Stable == p.window.Plan.Extents[tp].Stable {
			parts = append(parts, draw.Textf(draw.Warning, "an open transaction holds back partition %d", tp.Partition))
			break
		}
	}
	return draw.Dotted(append(parts, p.hint(keymap.Up, "pauses"))...)
}

func (p *Pane) searchStatus() draw.Line {
	w := p.window
	found := draw.Text(draw.Bold, format.Number(w.Found())+" found")
	share := fmt.Sprintf("%d%% searched", int(100*w.Covered()))
	switch {
	case p.reading.Running():
		var rate draw.Line
		if age := p.reading.Age(); age > noticeable {
			rate = draw.Text(draw.Muted, format.Short(float64(p.progress.Records)/age.Seconds())+" records/s")
		}
		return draw.Dotted(found, draw.Text(draw.Accent, share), rate, p.hint(keymap.Back, "stops"))
	case w.Covered() == 1 && len(w.Gaps) == 0:
		return draw.Dotted(found, draw.Text(draw.Good, "search complete"), p.newer())
	case w.Covered() == 1:
		return found
	case p.stopped:
		return draw.Dotted(found, draw.Text(draw.Warning, "stopped, partial: "+share), p.hint(keymap.Reload, "goes on"))
	case w.CountReached(p.view.Heading()):
		return draw.Dotted(found, draw.Text(draw.Warning, "count reached: "+share))
	}
	return draw.Dotted(found, draw.Text(draw.Warning, "partial: "+share), draw.Text(draw.Muted, "scroll on for more"))
}

// whereabouts says how much of the log lies above and below the screen.
func (p *Pane) whereabouts() draw.Line {
	w, c := p.window, &p.cursor
	side := func(edge browse.Edge, loaded int, word, end string) draw.Line {
		unread := w.Unread(edge)
		if edge == browse.Newer && int64(loaded)+unread > 0 {
			unread += w.Written(p.stats.Value.Extents)
		}
		beyond := int64(loaded) + unread
		switch {
		case w.View.Count > 0 && edge != w.View.Heading():
			return nil
		case w.CountReached(edge) && w.Unread(edge) > 0:
			return draw.Text(draw.Warning, "count reached")
		case beyond == 0:
			return draw.Text(draw.Plain, end)
		case unread == 0:
			return draw.Text(draw.Muted, format.Number(beyond)+" "+word)
		}
		return draw.Text(draw.Muted, "~"+format.Number(beyond)+" "+word)
	}
	if p.view.Query != nil {
		return p.searchStatus()
	}
	if w.First() == w.End() {
		return p.newer()
	}
	below := max(w.End()-c.top-p.page(), 0)
	end := "end of log"
	if p.view.To.Kind != record.Unset {
		end = "end of range"
	}
	older, newer := side(browse.Older, c.top-w.First(), "older", "start of log"), side(browse.Newer, below, "newer", end)
	if below > 0 || w.Unread(browse.Newer) > 0 {
		return draw.Dotted(older, newer)
	}
	var past draw.Line
	if !c.moved && c.pastEnd(w) && w.First() < 0 {
		past = draw.Text(draw.Warning, "no record at or after that position")
	}
	if written := p.newer(); written != nil {
		return draw.Dotted(past, older, written)
	}
	if remark := w.Plan.Remark(); remark != "" {
		return draw.Dotted(past, draw.Concat(newer, draw.Text(draw.Warning, ": "+remark)))
	}
	return draw.Dotted(past, older, newer)
}

// newer tells of records that were written after the list was read.
func (p *Pane) newer() draw.Line {
	written := p.window.Written(p.stats.Value.Extents)
	if written == 0 {
		return nil
	}
	return draw.Text(draw.Good, "~"+format.Number(written)+" new ↓")
}

// whyNoRows calls a topic empty only when every partition has said so.
func (p *Pane) whyNoRows() (draw.Style, string) {
	w := p.window
	switch {
	case p.view.Topic == "":
		return draw.Muted, "no topic is chosen"
	case p.err != nil:
		return draw.Bad, p.err.Error()
	case p.stopped:
		return draw.Warning, "stopped before any record was found"
	case p.waiting() != nil && (w == nil || p.reading.Running()):
		return draw.Bad, p.waiting().String()
	case p.following:
		return draw.Muted, "waiting for records…"
	case w != nil && p.view.Query != nil && p.reading.Running():
		return draw.Muted, "searching…"
	case w == nil || p.reading.Running():
		return draw.Muted, "loading…"
	case len(w.Gaps) > 0:
		return draw.Bad, scan.Partial(w.Gaps).Error()
	case p.view.Query != nil:
		return draw.Muted, "no record matches " + p.view.Query.String()
	case w.Plan.Remark() != "":
		return draw.Warning, "no records: " + w.Plan.Remark()
	case p.view.To.Kind != record.Unset || p.view.Count > 0 && !p.view.FromNewest():
		return draw.Muted, "no records in this range"
	}
	for _, extent := range w.Plan.Extents {
		if extent.End > extent.Start {
			return draw.Muted, "no records: the log holds only transaction markers, aborted records or gaps"
		}
	}
	if p.partitions() != nil {
		return draw.Muted, p.partitions().Label() + ": empty"
	}
	return draw.Muted, "the topic is empty"
}
