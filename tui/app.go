package tui

import (
	"context"
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"kscout/kafka"
	"kscout/kafka/browse"
	"kscout/kafka/worker"
	"kscout/keymap"
	"kscout/tui/brokers"
	"kscout/tui/draw"
	"kscout/tui/groups"
	"kscout/tui/messages"
	"kscout/tui/pane"
	"kscout/tui/partitions"
	"kscout/tui/topics"
)

const (
	// tickInterval moves the clock, and lets panes notice that a reply is late.
	tickInterval = 250 * time.Millisecond
	noticeTime   = 3 * time.Second
)

var (
	// The heartbeat is a tiny request, so it can be frequent where the topic list cannot.
	heartbeatPace = worker.Pace{Every: time.Second}
	topicListPace = worker.Pace{Every: 3 * time.Second, Slowest: 30 * time.Second}
)

type tickMsg struct{}

// numbered is one of the panes that are always there.
type numbered struct {
	pane.Pane
	name   string
	action keymap.Action
}

// app is the root model.
type app struct {
	options   Options
	env       *pane.Env
	heartbeat pane.Live[*kafka.Cluster]

	panes    []numbered
	brokers  *brokers.Pane
	topics   *topics.Pane
	messages *messages.Pane
	focus    pane.ID
	// stack holds the panes pushed over the others, and trail the way back from the messages.
	stack []pane.Pane
	trail trail
	// synced is every pane that was told it is visible.
	synced []pane.Pane
	dialog pane.Dialog
	// typeahead holds keys pressed while a dialog waits for the cluster.
	typeahead []tea.Msg

	size       draw.Size
	zoomed     bool
	placements []placement
	notice     draw.Line
	noticed    time.Time
	quitting   bool
}

// trail is where the user was before going to the messages.
type trail struct {
	focus pane.ID
	stack []pane.Pane
}

func newApp(options Options, jobs *worker.Worker) *app {
	a := &app{options: options, focus: pane.Topics, trail: trail{focus: pane.Topics}}
	a.env = &pane.Env{
		Host: a, Client: options.Client, Worker: jobs, Config: options.Config,
		Keys: options.Keys, Zone: options.Zone, Topic: options.View.Topic,
	}
	a.brokers, a.topics, a.messages = brokers.New(a.env), topics.New(a.env), messages.New(a.env, options.View)
	a.panes = []numbered{
		pane.Brokers:    {a.brokers, "Brokers", keymap.Brokers},
		pane.Topics:     {a.topics, "Topics", keymap.Topics},
		pane.Partitions: {partitions.New(a.env), "Partitions", keymap.Partitions},
		pane.Messages:   {a.messages, "Messages", keymap.Messages},
		pane.Groups:     {groups.NewList(a.env, ""), "Groups", keymap.Groups},
	}
	if options.View.Topic != "" {
		a.focus = pane.Messages
	}
	return a
}

func (a *app) Init() tea.Cmd {
	a.sync()
	return tea.Batch(a.listen, tick())
}

func (a *app) listen() tea.Msg {
	if replies := a.env.Worker.Replies(); replies != nil {
		return replies
	}
	return nil
}

func tick() tea.Cmd { return tea.Every(tickInterval, func(time.Time) tea.Msg { return tickMsg{} }) }

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.size = draw.Size{Width: msg.Width, Height: msg.Height}
	case tea.KeyPressMsg, tea.PasteMsg:
		a.input(msg)
	case []worker.Reply:
		for _, reply := range msg {
			reply.Deliver()
		}
		cmd = a.listen
	case tickMsg:
		cmd = tick()
	}
	a.sync()
	a.replayTypeahead()
	if a.quitting {
		return a, tea.Quit
	}
	return a, cmd
}

func (a *app) input(msg tea.Msg) {
	key := pane.KeyOf(msg)
	switch {
	case key == keymap.Interrupt:
		a.quitting = true
	case a.dialog != nil && a.dialog.Pending() && key != "esc":
		a.typeahead = append(a.typeahead, msg)
	case a.dialog != nil:
		a.typeahead = nil
		a.dialog.Update(msg)
	default:
		a.notice = nil
		a.run(a.env.Keys.Action(key))
	}
}

// replayTypeahead gives keys to the pane if the dialog closed. If it stayed
// open with an error they are dropped, since they were not meant for it.
func (a *app) replayTypeahead() {
	if a.dialog != nil && a.dialog.Pending() {
		return
	}
	keys := a.typeahead
	if a.typeahead = nil; a.dialog == nil {
		for _, key := range keys {
			a.input(key)
			a.sync()
		}
	}
}

// sync lays the screen out, and tells each pane what it has of it.
func (a *app) sync() {
	client := a.env.Client
	a.heartbeat.Watch(a.env.Worker, "", heartbeatPace, func(ctx context.Context) (*kafka.Cluster, error) { return client.Topics(ctx) }, nil)
	// A broker that comes or goes moves leaders, so the list is read again at once.
	var alive string
	if a.env.Cluster.Loaded() && a.heartbeat.Loaded() && !slices.Equal(a.heartbeat.Value.Brokers, a.env.Cluster.Value.Brokers) {
		alive = fmt.Sprint(a.heartbeat.Value.Brokers)
	}
	a.env.Cluster.Watch(a.env.Worker, alive, topicListPace, client.Cluster, nil)

	a.placements = a.layout()
	order := make([]pane.Pane, 0, len(a.panes)+2)
	for _, p := range a.panes {
		order = append(order, p.Pane)
	}
	before := a.synced
	a.synced = nil
	for _, placed := range a.placements {
		a.synced = append(a.synced, placed.pane)
	}
	for _, p := range slices.Concat(before, a.synced) {
		if !slices.Contains(order, p) {
			order = append(order, p)
		}
	}
	// Twice, because what one pane chooses may be shown by one that came before it.
	for _, p := range slices.Concat(order, order) {
		var size draw.Size
		if i := slices.Index(a.synced, p); i >= 0 {
			size = a.placements[i].size.Inside()
		}
		p.Sync(size)
	}
	a.env.Lag.Sync(a.env.Worker, client)
}

// focused is the pane that gets the keys.
func (a *app) focused() pane.Pane {
	if len(a.stack) > 0 {
		return a.stack[len(a.stack)-1]
	}
	return a.panes[a.focus].Pane
}

func (a *app) focusOn(id pane.ID) {
	if id == pane.Messages && a.focus != pane.Messages {
		a.trail = trail{focus: pane.Topics}
	}
	a.focus, a.stack = id, nil
}

// Browse implements pane.Host.
func (a *app) Browse(view browse.View) {
	a.trail = trail{a.focus, a.stack}
	a.focus, a.stack = pane.Messages, nil
	a.messages.Browse(view)
}

// Push implements pane.Host.
func (a *app) Push(p pane.Pane) { a.stack = append(a.stack, p) }

// Ask implements pane.Host.
func (a *app) Ask(dialog pane.Dialog) { a.dialog = dialog }

// Dismiss implements pane.Host.
func (a *app) Dismiss(dialog pane.Dialog) {
	if a.dialog == dialog {
		a.dialog = nil
	}
}

// Notify implements pane.Host.
func (a *app) Notify(notice draw.Line) { a.notice, a.noticed = notice, time.Now() }
