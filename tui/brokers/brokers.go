// Package brokers is the pane that lists the cluster's brokers.
package brokers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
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

var pace = worker.Pace{Every: 2 * time.Second, Slowest: time.Minute}

// details is what metadata alone does not tell.
type details struct {
	disks map[int32]kafka.Disk
	// controller is kafka.NoLeader where it is not known.
	controller int32
}

type row struct {
	kafka.Broker
	// down is a broker that partitions name as a replica but that is not alive.
	down              bool
	leaders, replicas int
}

// Pane lists the brokers.
type Pane struct {
	env     *pane.Env
	list    widget.List[int32, *row]
	details pane.Live[details]
	cluster *kafka.Cluster
	// seen remembers the address of a broker after it has gone.
	seen map[int32]kafka.Broker
	size draw.Size
}

// New returns the pane.
func New(env *pane.Env) *Pane {
	p := &Pane{env: env, seen: map[int32]kafka.Broker{}}
	p.list.Key = func(r *row) int32 { return r.ID }
	p.list.Text = func(r *row) string { return fmt.Sprint(r.ID, " ", r.Address, " ", r.Rack) }
	count := func(n int) draw.Line { return draw.Text(draw.Plain, format.Number(int64(n))) }
	p.list.Columns = []widget.Column[*row]{
		{Title: "ID", Right: true, Cell: func(r *row, _ int) draw.Line { return draw.Textf(draw.Plain, "%d", r.ID) }},
		{Title: "ADDRESS", Flex: true, Min: 15, Cell: func(r *row, _ int) draw.Line { return draw.Text(draw.Plain, r.Address) }},
		{Title: "RACK", Spare: 3, Max: 16, Cell: func(r *row, _ int) draw.Line { return draw.Text(draw.Plain, r.Rack) }},
		{
			Title: "LEADERS", Right: true, Spare: 1, Cell: func(r *row, _ int) draw.Line { return count(r.leaders) },
			Compare: func(a, b *row) int { return b.leaders - a.leaders },
		},
		{Title: "REPLICAS", Right: true, Spare: 5, Cell: func(r *row, _ int) draw.Line { return count(r.replicas) }},
		{
			Title: "DISK", Right: true, Spare: 2, Cell: p.used,
			Compare: func(a, b *row) int { return cmp.Compare(p.disk(b).Used, p.disk(a).Used) },
		},
		{Title: "FREE", Right: true, Spare: 4, Cell: p.free},
		{Title: "ROLE", Flex: true, Cell: p.role},
	}
	return p
}

func (p *Pane) disk(r *row) kafka.Disk { return p.details.Value.disks[r.ID] }

func (p *Pane) used(r *row, _ int) draw.Line {
	disk, asked := p.details.Value.disks[r.ID]
	switch {
	case !asked:
		return nil
	case disk.Err != nil:
		return widget.Unknown
	}
	return draw.Text(draw.Plain, format.Bytes(disk.Used))
}

func (p *Pane) free(r *row, _ int) draw.Line {
	switch disk := p.disk(r); {
	case disk.Total == 0:
		return nil
	case disk.Free < disk.Total/10:
		return draw.Text(draw.Bad, "low: "+format.Bytes(disk.Free))
	default:
		return draw.Text(draw.Plain, format.Bytes(disk.Free))
	}
}

func (p *Pane) role(r *row, _ int) draw.Line {
	switch {
	case r.down:
		return draw.Text(draw.Bad, "down")
	case kafka.Unreachable(p.disk(r).Err):
		return draw.Text(draw.Bad, "not responding")
	case p.details.Loaded() && p.details.Value.controller == r.ID:
		return draw.Text(draw.Accent, "controller")
	}
	return nil
}

// Sync implements pane.Pane.
func (p *Pane) Sync(size draw.Size) {
	if cluster := p.env.Cluster.Value; cluster != p.cluster {
		p.cluster = cluster
		p.list.SetRows(p.rows())
	}
	if p.size = size; size.Empty() || p.cluster == nil {
		p.details.Stop()
		return
	}
	// The role gives way only where it would cut the address.
	const idAndAddress = 20
	p.list.Columns[len(p.list.Columns)-1].Min = min(len("controller"), size.Width-idAndAddress)
	p.list.Resize(size)
	client, cluster := p.env.Client, p.cluster
	p.details.Watch(p.env.Worker, fmt.Sprint(cluster.Brokers), pace, func(ctx context.Context) (details, error) {
		d := details{controller: kafka.NoLeader}
		var wait sync.WaitGroup
		wait.Go(func() { d.disks = client.Disks(kafka.Impatient(ctx, kafka.ScreenPatience), cluster.Brokers) })
		if controller, err := client.Controller(ctx, cluster); err == nil {
			d.controller = controller
		}
		wait.Wait()
		return d, nil
	}, p.list.Refresh)
}

// Len is the number of brokers, for the layout.
func (p *Pane) Len() int { return p.list.Len() }

func (p *Pane) rows() []*row {
	rows := map[int32]*row{}
	for _, b := range p.cluster.Brokers {
		p.seen[b.ID], rows[b.ID] = b, &row{Broker: b}
	}
	for id := range p.cluster.Down {
		rows[id] = &row{Broker: p.seen[id], down: true}
		rows[id].ID = id
	}
	for _, topic := range p.cluster.Topics {
		for _, partition := range topic.Partitions {
			for _, id := range partition.Replicas {
				if rows[id].replicas++; id == partition.Leader {
					rows[id].leaders++
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(rows), func(a, b *row) int { return cmp.Compare(a.ID, b.ID) })
}

// Title implements pane.Pane.
func (p *Pane) Title() draw.Line { return p.list.Filtered() }

// Status implements pane.Pane.
func (p *Pane) Status() draw.Line {
	current, ok := p.list.Current()
	if !ok {
		return nil
	}
	var note draw.Line
	controller := p.details.Value.controller
	if err := p.disk(current).Err; err != nil {
		note = draw.Text(draw.Warning, "no disk figures: "+err.Error())
	} else if _, broker := p.seen[controller]; p.details.Loaded() && controller != kafka.NoLeader && !broker {
		note = draw.Textf(draw.Muted, "the controller is node %d", controller)
	}
	return draw.Dotted(p.env.Cluster.Staleness(), p.list.Count("broker"), note)
}

// View implements pane.Pane.
func (p *Pane) View(focused bool) []draw.Line {
	if p.cluster == nil {
		return p.env.Cluster.Placeholder(p.size)
	}
	return p.list.View(focused, "the cluster lists no brokers")
}

// Bindings implements pane.Pane.
func (p *Pane) Bindings() []pane.Binding {
	current, ok := p.list.Current()
	if !ok {
		return p.list.Bindings(p.env)
	}
	configs := func() {
		p.env.Push(settings.New(p.env, p.env.Client.BrokerName(current.ID), func(ctx context.Context) ([]kafka.Setting, error) {
			return p.env.Client.BrokerSettings(ctx, current.ID)
		}))
	}
	return append([]pane.Binding{
		{Action: keymap.Open, Hint: true, Label: "configs", Run: configs},
		{Action: keymap.Configs, Run: configs},
	}, p.list.Bindings(p.env)...)
}
