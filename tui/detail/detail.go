// Package detail is the pane that shows one record in full.
package detail

import (
	"context"
	"fmt"
	"strings"

	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/kafka/query"
	"kscout/kafka/record"
	"kscout/kafka/serde"
	"kscout/kafka/worker"
	"kscout/keymap"
	"kscout/tui/draw"
	"kscout/tui/pane"
	"kscout/tui/widget"
)

const (
	// quickBytes is the largest record that is laid out without a job.
	quickBytes = 32 << 10
	// shiftCells is how far one press scrolls sideways.
	shiftCells = 16
)

// Subject is a record and how to read it. The zero value is no record.
type Subject struct {
	Record  *record.Record
	Formats serde.Formats
	Query   *query.Query
	// Whole fetches a record that the list has clipped.
	Whole func(record.ID) func(context.Context, *kafka.Client) (*record.Record, error)
}

// Pane shows a record.
type Pane struct {
	env *pane.Env
	// step moves the list's cursor, which brings another record.
	step    func(by int)
	subject Subject
	size    draw.Size
	mode    mode
	// whole is the subject with nothing clipped, once that is at hand.
	whole *record.Record
	err   error
	pager pager

	loading, finding worker.Slot
	// typed is what the user asked to find here. Without it, the list's search is found.
	typed *query.Finder
	// found is the line of the last match, or -1.
	found int
}

// New returns the pane.
func New(env *pane.Env, step func(by int)) *Pane {
	return &Pane{env: env, step: step, pager: pager{wrap: true}, found: -1}
}

// Show changes the record. The view, the wrapping and the text to find stay.
func (p *Pane) Show(subject Subject) {
	if subject.Record != p.subject.Record {
		p.subject, p.whole = subject, nil
		p.discard()
	}
}

func (p *Pane) discard() {
	p.loading.Stop()
	p.finding.Stop()
	p.err, p.found = nil, -1
	p.pager.open(nil)
}

// Visible reports whether the pane is on screen.
func (p *Pane) Visible() bool { return !p.size.Empty() }

// Sync implements pane.Pane.
func (p *Pane) Sync(size draw.Size) {
	p.size = size
	p.pager.size = draw.Size{Width: size.Width - 2, Height: size.Height}
	r := p.subject.Record
	switch {
	case size.Empty():
		p.loading.Stop()
		p.finding.Stop()
	case r == nil || p.pager.text != nil || p.loading.Running() || p.err != nil:
	case r.Size() <= quickBytes:
		p.open(layOut(r, p.subject.Formats, p.mode, p.env.Now()))
	default:
		p.load()
	}
}

func (p *Pane) load() {
	subject, r, mode, now, client := p.subject, p.whole, p.mode, p.env.Now(), p.env.Client
	var fetch func(context.Context, *kafka.Client) (*record.Record, error)
	if r == nil {
		if r = subject.Record; r.Omitted > 0 {
			fetch = subject.Whole(r.ID)
		}
	}
	worker.Get(p.env.Worker, &p.loading, func(ctx context.Context) (_ *text, err error) {
		if fetch != nil {
			// The cursor may only be passing over it.
			worker.Sleep(ctx, 4*pane.Settle)
			if r, err = fetch(ctx, client); err != nil {
				return nil, err
			}
		}
		return layOut(r, subject.Formats, mode, now), nil
	}, func(laidOut *text, err error) {
		p.whole, p.err = r, err
		p.open(laidOut)
	})
}

// open starts at the search's first match, which may be far down.
func (p *Pane) open(laidOut *text) {
	if p.pager.open(laidOut); p.typed == nil && p.subject.Query != nil {
		p.find(1)
	}
}

// finder is what is being looked for, or nil.
func (p *Pane) finder() finder {
	switch {
	case p.typed != nil:
		return p.typed
	case p.subject.Query != nil:
		return p.subject.Query
	}
	return nil
}

// Title implements pane.Pane.
func (p *Pane) Title() draw.Line {
	r := p.subject.Record
	if r == nil {
		return draw.Text(draw.Muted, "Record")
	}
	parts := []draw.Line{draw.Textf(draw.Bold, "%s @ %d", r.TopicPartition, r.Offset)}
	if p.pager.text != nil {
		parts = append(parts, draw.Text(draw.Plain, p.pager.text.format))
	}
	parts = append(parts, draw.Text(draw.Plain, format.Bytes(r.Size())))
	if len(r.Headers) > 0 {
		parts = append(parts, draw.Text(draw.Plain, format.Plural(len(r.Headers), "header")))
	}
	return draw.Dotted(parts...)
}

// Status implements pane.Pane.
func (p *Pane) Status() draw.Line {
	if p.pager.text == nil {
		return nil
	}
	parts := []draw.Line{draw.Text(draw.Muted, modeNames[p.mode]+" view")}
	if !p.pager.wrap {
		parts = append(parts, draw.Text(draw.Muted, "no wrap"))
	}
	if end := p.pager.end(); end != (place{}) {
		more := ""
		if p.pager.top != end {
			more = " · more ↓"
		}
		parts = append(parts, draw.Textf(draw.Muted, "line %s of %s%s", format.Number(int64(p.pager.top.line+1)), format.Number(int64(p.pager.text.lines)), more))
	}
	if finder := p.finder(); finder != nil {
		parts = append(parts, draw.Text(draw.Warning, "/"+finder.String()))
	}
	return draw.Dotted(parts...)
}

// View implements pane.Pane.
func (p *Pane) View(bool) []draw.Line {
	switch {
	case p.subject.Record == nil:
		return nil
	case p.err != nil:
		return draw.Notice(draw.Bad, p.err.Error(), p.size)
	case p.pager.text == nil:
		return draw.Notice(draw.Muted, "loading "+format.Bytes(p.subject.Record.Size())+"…", p.size)
	}
	rows := p.pager.view(func(line draw.Line) draw.Line {
		if finder := p.finder(); finder != nil {
			return line.Mark(finder.Ranges(line.String()), draw.Match)
		}
		return line
	})
	for i, row := range rows {
		rows[i] = draw.Concat(draw.Spaces(1), row)
	}
	return rows
}

// Bindings implements pane.Pane.
func (p *Pane) Bindings() []pane.Binding {
	noFind := ""
	if p.finder() == nil {
		noFind = "press " + p.env.Keys.Key(keymap.Search) + " to say what to find"
	}
	next := (p.mode + 1) % mode(len(modeNames))
	bindings := []pane.Binding{
		{Action: keymap.PreviousRecord, Hint: true, Run: func() { p.step(-1) }},
		{Action: keymap.NextRecord, Hint: true, Run: func() { p.step(1) }},
		{Action: keymap.View, Hint: true, Label: modeNames[next], Run: func() { p.mode = next; p.discard() }},
		{Action: keymap.Search, Hint: true, Label: "find", Run: p.askFind},
		{Action: keymap.NextMatch, Hint: noFind == "", Run: func() { p.find(1) }, Disabled: noFind},
		{Action: keymap.PreviousMatch, Run: func() { p.find(-1) }, Disabled: noFind},
		{Action: keymap.Wrap, Hint: true, Run: p.pager.toggleWrap},
		{Action: keymap.Left, Run: func() { p.pager.shift(-shiftCells) }},
		{Action: keymap.Right, Run: func() { p.pager.shift(shiftCells) }},
		{Action: keymap.Reload, Run: p.discard},
	}
	return append(bindings, pane.Movement(p.pager.scroll, max(p.size.Height-1, 1),
		func() { p.pager.top = place{} }, func() { p.pager.top = p.pager.end() })...)
}

func (p *Pane) askFind() {
	prompt := widget.NewPrompt(p.env, "find", "")
	prompt.Submit = func(text string, done func(error)) {
		if p.typed, p.found = nil, -1; strings.TrimSpace(text) != "" {
			p.typed = query.NewFinder(text)
			p.find(1)
		}
		done(nil)
	}
	p.env.Ask(prompt)
}

// find goes to the next line with a match, and round the end.
func (p *Pane) find(direction int) {
	laidOut, finder, from := p.pager.text, p.finder(), p.found+direction
	if laidOut == nil {
		return
	}
	first := p.found < 0
	if first {
		from = p.pager.top.line
	}
	worker.Get(p.env.Worker, &p.finding, func(ctx context.Context) (int, error) {
		for i := 0; i < laidOut.lines && ctx.Err() == nil; i++ {
			if line := (from + i*direction + laidOut.lines) % laidOut.lines; finder.In(laidOut.plain(line)) {
				return line, nil
			}
		}
		return -1, fmt.Errorf("no match for %s", finder)
	}, func(line int, err error) {
		switch p.found = line; {
		case err == nil:
			p.pager.reveal(line, finder, first)
		case p.typed != nil || !first:
			p.env.Notify(draw.Text(draw.Warning, err.Error()))
		}
	})
}
