// Package topics is the pane that lists topics. Names come first, and figures
// load for the rows on screen.
package topics

import (
	"context"
	"slices"
	"strings"
	"time"

	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/kafka/worker"
	"kscout/keymap"
	"kscout/tui/draw"
	"kscout/tui/pane"
	"kscout/tui/settings"
	"kscout/tui/widget"
)

var (
	statsPace     = worker.Pace{Delay: pane.Settle, Every: 1500 * time.Millisecond, Slowest: 20 * time.Second}
	retentionPace = worker.Pace{Delay: pane.Settle, Every: 30 * time.Second}
)

// Pane lists the topics, and its cursor chooses the topic of the other panes.
type Pane struct {
	env        *pane.Env
	list       widget.List[string, *row]
	cluster    *kafka.Cluster
	rows       map[string]*row
	stats      pane.Live[kafka.Stats]
	retentions pane.Live[map[string]kafka.Retention]
	internal   bool
	hidden     int
	// selected is the env's topic as this pane last knew it.
	selected string
	size     draw.Size
}

// New returns the pane.
func New(env *pane.Env) *Pane {
	p := &Pane{env: env}
	p.list.Columns = append(columns(), widget.Column[*row]{Title: "READ BY", Flex: true, Min: 12, Spare: 9, Cell: p.readers})
	p.list.Key = func(r *row) string { return r.Name }
	p.list.Text = p.list.Key
	p.list.Moved = func(r *row) { env.Topic, p.selected = r.Name, r.Name }
	return p
}

// Sync implements pane.Pane.
func (p *Pane) Sync(size draw.Size) {
	if cluster := p.env.Cluster.Value; cluster != p.cluster {
		p.cluster = cluster
		p.setRows()
	}
	if current, ok := p.list.Current(); p.env.Topic != p.selected {
		p.selected = p.env.Topic
		p.list.Select(p.selected)
	} else if ok && (p.selected == "" || p.rows[p.selected] != nil && p.list.Unpinned()) {
		p.list.Moved(current)
	}
	p.size = size
	p.list.Resize(size)
	wanted := p.list.Visible()
	if size.Empty() || len(wanted) == 0 {
		p.stats.Stop()
		p.retentions.Stop()
		return
	}
	client, shown := p.env.Client, names(wanted)
	subject := strings.Join(shown, " ")
	p.retentions.Watch(p.env.Worker, subject, retentionPace, func(ctx context.Context) (map[string]kafka.Retention, error) {
		return client.Retentions(ctx, shown), nil
	}, p.takeRetentions)
	// Sorting by a figure needs it for every topic, not only for those on screen.
	if p.sortsByFigure() {
		wanted = p.list.Rows()
		subject = p.list.Filtered().String() + format.Plural(len(wanted), "topic")
	}
	if !p.stats.Watching(subject) {
		asked := names(wanted)
		p.stats.Watch(p.env.Worker, subject, statsPace, func(ctx context.Context) (kafka.Stats, error) { return client.Stats(ctx, asked...) }, p.takeStats)
	}
}

func (p *Pane) sortsByFigure() bool {
	return slices.Contains([]string{countTitle, sizeTitle, rateTitle}, p.list.SortedBy())
}

func names(rows []*row) []string {
	names := make([]string, len(rows))
	for i, r := range rows {
		names[i] = r.Name
	}
	return names
}

func (p *Pane) setRows() {
	if p.cluster == nil {
		return
	}
	old := p.rows
	p.rows, p.hidden = make(map[string]*row, len(p.cluster.Topics)), 0
	var listed []*row
	for _, topic := range p.cluster.Topics {
		r := old[topic.Name]
		if r == nil || r.ID != topic.ID {
			r = &row{}
		}
		r.Topic, p.rows[topic.Name] = topic, r
		if p.internal || !topic.Hidden() || topic.Name == p.env.Topic {
			listed = append(listed, r)
		} else {
			p.hidden++
		}
	}
	p.list.SetRows(listed)
}

func (p *Pane) takeStats() {
	for _, topic := range p.stats.Value.Topics {
		if r := p.rows[topic.Name]; r != nil && topic.Err == nil {
			r.update(topic, p.stats.Value)
		}
	}
	if p.list.SortedBy() != "" {
		p.list.Refresh()
	}
}

func (p *Pane) takeRetentions() {
	for name, retention := range p.retentions.Value {
		if r := p.rows[name]; r != nil {
			r.retention = &retention
		}
	}
}

// Len is the number of topics that are listed, for the layout.
func (p *Pane) Len() int { return len(p.rows) - p.hidden }

// Title implements pane.Pane.
func (p *Pane) Title() draw.Line { return p.list.Filtered() }

// Status implements pane.Pane.
func (p *Pane) Status() draw.Line {
	if p.cluster == nil {
		return nil
	}
	stale := p.env.Cluster.Staleness()
	if stale == nil {
		stale = p.stats.Staleness()
	}
	var note draw.Line
	current, ok := p.list.Current()
	if failing := slices.IndexFunc(p.list.Visible(), func(r *row) bool { return r.err != nil }); ok && current.problem() != nil {
		note = draw.Text(draw.Warning, current.problem().Error())
	} else if failing >= 0 {
		note = draw.Text(draw.Warning, p.list.Visible()[failing].err.Error())
	} else if ok && p.readers(current, 0) != nil {
		note = draw.Concat(draw.Text(draw.Muted, "read by "), p.readers(current, 0))
	}
	var hidden draw.Line
	if p.hidden > 0 {
		hidden = draw.Textf(draw.Muted, "%d internal hidden", p.hidden)
	}
	return draw.Dotted(stale, p.list.Count("topic"), note, hidden)
}

// readers names the groups that read a topic, worst first.
func (p *Pane) readers(r *row, _ int) draw.Line {
	const most = 8
	var names []draw.Line
	readers := p.env.Lag.Readers(r.Name)
	for _, group := range readers[:min(len(readers), most)] {
		if group.NeedsAttention() {
			names = append(names, draw.Text(draw.Warning, group.Name+"!"))
		} else {
			names = append(names, draw.Text(draw.Muted, group.Name))
		}
	}
	if len(readers) > most {
		names = append(names, draw.Textf(draw.Muted, "%d more", len(readers)-most))
	}
	return draw.Join(draw.Text(draw.Muted, ", "), names...)
}

// View implements pane.Pane.
func (p *Pane) View(focused bool) []draw.Line {
	if p.cluster == nil {
		return p.env.Cluster.Placeholder(p.size)
	}
	return p.list.View(focused, "the cluster lists no topics that you may see")
}

// Bindings implements pane.Pane.
func (p *Pane) Bindings() []pane.Binding {
	var bindings []pane.Binding
	current, ok := p.list.Current()
	if ok {
		bindings = append(bindings, pane.Binding{Action: keymap.Open, Hint: true, Label: "messages", Run: func() { p.env.Browse(p.env.ViewOf(current.Name)) }})
	}
	bindings = append(bindings, p.list.Bindings(p.env)...)
	if ok {
		name := current.Name
		bindings = append(bindings, pane.Binding{Action: keymap.Configs, Hint: true, Run: func() {
			p.env.Push(settings.New(p.env, name, func(ctx context.Context) ([]kafka.Setting, error) {
				return p.env.Client.TopicSettings(ctx, name)
			}))
		}})
	}
	return append(bindings, pane.Binding{Action: keymap.Internal, Hint: true, Run: func() { p.internal = !p.internal; p.setRows() }})
}
