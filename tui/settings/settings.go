// Package settings shows the configs of a topic or a broker.
package settings

import (
	"cmp"
	"context"
	"slices"
	"time"

	"kscout/kafka"
	"kscout/kafka/worker"
	"kscout/tui/draw"
	"kscout/tui/pane"
	"kscout/tui/widget"
)

var pace = worker.Pace{Every: 10 * time.Second}

// Pane lists configs, with those that were changed from the default first.
type Pane struct {
	env      *pane.Env
	subject  string
	fetch    func(context.Context) ([]kafka.Setting, error)
	settings pane.Live[[]kafka.Setting]
	list     widget.List[string, kafka.Setting]
	size     draw.Size
}

// New returns the pane for one topic or broker.
func New(env *pane.Env, subject string, fetch func(context.Context) ([]kafka.Setting, error)) *Pane {
	p := &Pane{env: env, subject: subject, fetch: fetch}
	p.list.Key = func(s kafka.Setting) string { return s.Name }
	p.list.Text = func(s kafka.Setting) string { return s.Name + " " + s.Value }
	p.list.Columns = []widget.Column[kafka.Setting]{
		{Title: "NAME", Flex: true, Min: 40, Cell: func(s kafka.Setting, _ int) draw.Line { return draw.Text(emphasis(s), s.Name) }},
		{Title: "VALUE", Flex: true, Min: 20, Cell: func(s kafka.Setting, _ int) draw.Line { return value(s) }},
		{Title: "SET BY", Spare: 1, Cell: func(s kafka.Setting, _ int) draw.Line { return draw.Text(draw.Muted, s.Source) }},
	}
	return p
}

func emphasis(s kafka.Setting) draw.Style {
	if s.Source == kafka.DefaultSource {
		return draw.Plain
	}
	return draw.Bold
}

// Sync implements pane.Pane.
func (p *Pane) Sync(size draw.Size) {
	if p.size = size; size.Empty() {
		p.settings.Stop()
		return
	}
	p.list.Resize(size)
	p.settings.Watch(p.env.Worker, "", pace, p.fetch, func() {
		p.list.SetRows(slices.SortedStableFunc(slices.Values(p.settings.Value), func(a, b kafka.Setting) int {
			return cmp.Compare(emphasis(b), emphasis(a))
		}))
	})
}

// Title implements pane.Pane.
func (p *Pane) Title() draw.Line {
	return draw.Dotted(draw.Text(draw.Key, "Configs"), draw.Text(draw.Plain, p.subject), p.list.Filtered())
}

// Status shows the selected value, which its column may have cut.
func (p *Pane) Status() draw.Line {
	if current, ok := p.list.Current(); ok {
		return draw.Dotted(p.settings.Staleness(), p.list.Count("config"), draw.Concat(draw.Text(draw.Muted, "value: "), value(current)))
	}
	return p.settings.Staleness()
}

// View implements pane.Pane.
func (p *Pane) View(focused bool) []draw.Line {
	if !p.settings.Loaded() {
		return p.settings.Placeholder(p.size)
	}
	return p.list.View(focused, "the broker lists no configs")
}

// Bindings implements pane.Pane.
func (p *Pane) Bindings() []pane.Binding { return p.list.Bindings(p.env) }
