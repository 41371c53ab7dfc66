package messages

import (
	"strings"

	"kscout/kafka/browse"
	"kscout/kafka/format"
	"kscout/kafka/query"
	"kscout/kafka/record"
	"kscout/keymap"
	"kscout/tui/pane"
	"kscout/tui/widget"
)

// Bindings implements pane.Pane.
func (p *Pane) Bindings() []pane.Binding {
	noTopic, noRecord := "", ""
	if p.view.Topic == "" {
		noTopic = "choose a topic first"
	}
	if p.window == nil || p.window.Row(p.cursor.row) == nil {
		noRecord = "there is no record to open"
	}
	tailLabel := "tail"
	if p.tail != tailOff {
		tailLabel = "stop tail"
	}
	bindings := []pane.Binding{
		{Action: keymap.Seek, Hint: true, Run: p.askSeek, Disabled: noTopic},
		{Action: keymap.Search, Hint: true, Run: p.askSearch, Disabled: noTopic},
		{Action: keymap.Filter, Hint: true, Run: p.askFilter, Disabled: noTopic},
		{Action: keymap.Tail, Hint: true, Label: tailLabel, Run: p.toggleTail, Disabled: noTopic},
		{Action: keymap.Open, Hint: true, Run: p.openRecord, Disabled: noRecord},
		{Action: keymap.Headers, Run: p.rows.toggleHeaders},
		{Action: keymap.Reload, Run: p.reload, Disabled: noTopic},
		{Action: keymap.Left, Run: func() { p.rows.shift(-1) }},
		{Action: keymap.Right, Run: func() { p.rows.shift(1) }},
	}
	switch {
	case p.busy():
		bindings = append(bindings, pane.Binding{Action: keymap.Back, Run: p.stop})
	case p.tail != tailOff:
		bindings = append(bindings, pane.Binding{Action: keymap.Back, Run: p.toggleTail})
	case p.view.Query != nil:
		bindings = append(bindings, pane.Binding{Action: keymap.Back, Hint: true, Label: "clear search", Run: func() { p.search("", func(error) {}) }})
	}
	return append(bindings, pane.Movement(p.move, p.page(), p.first, p.last)...)
}

func (p *Pane) move(by int) {
	if p.window == nil || p.tail == tailOn && by > 0 {
		return
	}
	p.pause()
	if by > 0 && p.cursor.row >= p.window.End()-1 && p.window.Unread(browse.Newer) == 0 {
		p.window.Extend(p.stats.Value.Extents)
	}
	heading := p.cursor.heading
	p.cursor.move(p.window, by, p.page())
	if edge := p.cursor.row == p.window.First() && by < 0 || p.cursor.row == p.window.End()-1 && by > 0; !edge {
		return
	}
	// Pushing against the edge asks for more there, even of a read that was stopped.
	if p.stopped = false; p.cursor.heading != heading && p.window.More(p.cursor.heading) {
		p.stopReading()
	}
}

func (p *Pane) pause() {
	if p.tail == tailOn {
		p.stopReading()
		p.tail, p.cursor.moved = tailPaused, true
	}
}

func (p *Pane) stop() {
	p.opening.Stop()
	p.pause()
	p.stopReading()
	p.stopped, p.tail, p.cursor.owed = true, tailOff, 0
}

func (p *Pane) reload() {
	if !p.stopped && p.view.Topic != "" {
		p.jump(p.view, p.tail)
	}
	p.stopped = false
}

// first and last stay within a counted list, and otherwise go to the ends of the log.
func (p *Pane) first() {
	switch {
	case p.view.Count > 0:
		p.move(-p.view.Count)
	case p.view.Topic != "" && p.tail == tailOff:
		p.jump(p.from(record.Earliest), tailOff)
	case p.view.Topic != "":
		p.jump(p.from(record.Earliest), tailPaused)
	}
}

func (p *Pane) last() {
	switch {
	case p.tail == tailPaused:
		p.jump(p.from(record.Unset), tailOn)
	case p.view.Count > 0:
		p.move(p.view.Count)
	case p.view.Topic != "" && p.tail == tailOff:
		p.jump(p.from(record.Unset), tailOff)
	}
}

func (p *Pane) toggleTail() {
	if p.tail != tailOff {
		p.pause()
		p.tail = tailOff
		return
	}
	// The hits so far are worth keeping, and a search would take long to find them again.
	if w := p.window; w != nil && p.view.Query != nil && p.view.FromNewest() && p.view.Count == 0 &&
		p.view.To.Kind == record.Unset && w.Unread(browse.Newer) == 0 && !p.opening.Running() {
		p.stopReading()
		p.tail, p.stopped, p.cursor.moved = tailOn, false, true
		return
	}
	view := p.from(record.Unset)
	view.To = record.Position{}
	p.jump(view, tailOn)
}

func (p *Pane) openRecord() {
	p.pause()
	p.cursor.moved = true
	p.env.Push(p.detail)
}

func (p *Pane) prompt(label, text string) *widget.Prompt {
	prompt := widget.NewPrompt(p.env, label, text)
	prompt.Cancelled = func() {
		if prompt.Pending() {
			p.opening.Stop()
		}
	}
	return prompt
}

func (p *Pane) askSeek() {
	prompt := p.prompt("seek", "")
	prompt.Explain = func(text string) (string, error) {
		if strings.TrimSpace(text) == "" {
			return "earliest · latest · 400 · 0:400 · -100 · -15m · @14:30 · 2027-01-02 · group:NAME", nil
		}
		return p.explainPosition(text)
	}
	prompt.Submit = func(text string, done func(error)) {
		view := p.view
		var err error
		if view.From, err = record.ParsePosition(text, p.env.Now()); err != nil {
			done(err)
			return
		}
		if view.From.Kind == record.Latest {
			view.From = record.Position{}
		}
		p.open(view, tailOff, done)
	}
	p.env.Ask(prompt)
}

func (p *Pane) explainPosition(text string) (string, error) {
	now := p.env.Now()
	at, err := record.ParsePosition(text, now)
	if err != nil {
		return "", err
	}
	if at.Kind == record.AtTime {
		return "→ " + format.Position(at) + " (" + format.Ago(at.Time, now) + ")", nil
	}
	return "→ " + format.Position(at), nil
}

func (p *Pane) askSearch() {
	prompt := p.prompt("search", "")
	prompt.Explain = func(text string) (string, error) {
		if strings.TrimSpace(text) == "" {
			return "text in key, value or headers, in the whole log; all lower case ignores case", nil
		}
		q, err := query.Parse(text, p.view.Formats)
		if err != nil {
			return "", err
		}
		return "→ records " + q.Explain(), nil
	}
	prompt.Submit = p.search
	p.env.Ask(prompt)
}

// search reads from the newest record backwards. Empty text ends the search,
// and goes back to where the list began before it.
func (p *Pane) search(text string, done func(error)) {
	view := p.from(record.Unset)
	if p.view.Query == nil {
		p.unsearched = p.view
	}
	view.Query = nil
	if strings.TrimSpace(text) != "" {
		var err error
		if view.Query, err = query.Parse(text, view.Formats); err != nil {
			done(err)
			return
		}
	} else if p.unsearched.Topic == view.Topic && p.tail != tailOn {
		view.From, view.Count = p.unsearched.From, p.unsearched.Count
	}
	tail := tailOff
	if p.tail == tailOn {
		tail = tailOn
	}
	p.open(view, tail, done)
}
