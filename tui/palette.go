package tui

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"kscout/keymap"
	"kscout/tui/draw"
	"kscout/tui/pane"
	"kscout/tui/widget"
)

// command is an action as the palette offers it.
type command struct {
	keymap.Entry
	// unavailable is why it cannot run from here.
	unavailable string
}

// palette lists every action, and runs one by name.
type palette struct {
	env          *pane.Env
	run          func(keymap.Action)
	input        widget.Input
	all, matches []command
	cursor       int
	table        widget.Table[command]
}

func newPalette(env *pane.Env, bindings []pane.Binding, run func(keymap.Action)) *palette {
	p := &palette{env: env, run: run, input: widget.NewInput("")}
	for _, entry := range env.Keys.Entries() {
		binding, bound := bindingFor(bindings, entry.Action)
		c := command{entry, binding.Disabled}
		if !bound && entry.Section != keymap.MessageSection {
			c.unavailable = "this pane has no use for " + string(entry.Action)
		}
		p.all = append(p.all, c)
	}
	style := func(c command, usual draw.Style) draw.Style {
		if c.unavailable != "" {
			return draw.Muted
		}
		return usual
	}
	p.table.Columns = []widget.Column[command]{
		{Title: "COMMAND", Cell: func(c command, _ int) draw.Line { return draw.Text(style(c, draw.Bold), string(c.Action)) }},
		{Title: "KEY", Cell: func(c command, _ int) draw.Line {
			return draw.Text(style(c, draw.Key), strings.Join(c.Keys[:min(len(c.Keys), 1)], ""))
		}},
		{Title: "DOES", Flex: true, Min: 10, Cell: func(c command, _ int) draw.Line { return draw.Text(style(c, draw.Plain), c.Help) }},
	}
	p.match()
	return p
}

// match ranks names before descriptions, and what can run before what cannot.
func (p *palette) match() {
	typed := strings.ToLower(strings.TrimSpace(p.input.Text()))
	const none = 4
	rank := func(c command) int {
		name := strings.ReplaceAll(typed, " ", "_")
		switch {
		case string(c.Action) == name || typed != "" && slices.Contains(c.Keys, typed):
			return 0
		case strings.HasPrefix(string(c.Action), name):
			return 1
		case strings.Contains(string(c.Action), name):
			return 2
		case strings.Contains(strings.ToLower(c.Help), typed):
			return 3
		}
		return none
	}
	p.matches = slices.DeleteFunc(slices.Clone(p.all), func(c command) bool { return rank(c) == none })
	slices.SortStableFunc(p.matches, func(a, b command) int {
		return cmp.Or(rank(a)-rank(b), min(len(a.unavailable), 1)-min(len(b.unavailable), 1))
	})
	p.cursor = 0
}

func (p *palette) Pending() bool { return false }

func (p *palette) Update(msg tea.Msg) {
	switch pane.KeyOf(msg) {
	case "esc":
		p.env.Dismiss(p)
	case "up", "shift+tab":
		p.cursor = max(p.cursor-1, 0)
	case "down", "tab":
		p.cursor = max(min(p.cursor+1, len(p.matches)-1), 0)
	case "enter":
		if len(p.matches) == 0 {
			return
		}
		p.env.Dismiss(p)
		if c := p.matches[p.cursor]; c.unavailable != "" {
			p.env.Notify(draw.Text(draw.Warning, c.unavailable))
		} else {
			p.run(c.Action)
		}
	default:
		if p.input.Update(msg) {
			p.match()
		}
	}
}

func (p *palette) Draw(screen []draw.Line, size draw.Size) {
	box := draw.Size{Width: min(size.Width, 80), Height: min(size.Height, 16)}
	inside := box.Inside()
	rows := max(inside.Height-2, 1)
	top := max(p.cursor-rows+1, 0)
	body := []draw.Line{draw.Concat(draw.Text(draw.Key, " : "), p.input.View(inside.Width-3))}
	if len(p.matches) == 0 {
		body = append(body, nil, draw.Text(draw.Muted, " no command matches"))
	} else {
		shown := p.matches[top:min(top+rows, len(p.matches))]
		body = append(body, p.table.Render(shown, widget.Selection{Row: p.cursor - top, Focused: true}, inside.Width, widget.Title)...)
	}
	keys := draw.Text(draw.Muted, "↑↓ choose · enter run · esc close")
	draw.Place(screen, draw.Frame(draw.Text(draw.Key, "Commands"), keys, body, box, true), (size.Width-box.Width)/2, (size.Height-box.Height)/3)
}
