// Package pane is the contract between the root model and what it shows.
package pane

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"kscout/config"
	"kscout/kafka"
	"kscout/kafka/browse"
	"kscout/kafka/worker"
	"kscout/keymap"
	"kscout/tui/draw"
)

// Pane is one framed part of the screen. No method may block or do I/O.
type Pane interface {
	// Sync is called after every message with the area inside the frame, which
	// is empty while the pane is hidden. The pane starts and stops its jobs to suit.
	Sync(size draw.Size)
	// Title follows the pane's number and name, if it has them.
	Title() draw.Line
	Status() draw.Line
	View(focused bool) []draw.Line
	// Bindings says what actions do now. The first for an action counts.
	Bindings() []Binding
}

// Previewer is a pane with a companion, which is shown below it where there is room.
type Previewer interface {
	// Preview returns the companion, and how much of the height it should have.
	Preview(height int) (Pane, int)
}

// Dialog takes every key while it is open.
type Dialog interface {
	Update(tea.Msg)
	Draw(screen []draw.Line, size draw.Size)
	// Pending reports whether the dialog waits for the cluster, and will most likely close.
	Pending() bool
}

// KeyOf names the key that a message is, or returns "".
func KeyOf(msg tea.Msg) string {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		return key.String()
	}
	return ""
}

// Binding is what an action does in one place.
type Binding struct {
	Action keymap.Action
	Run    func()
	// Hint puts the action in the footer, under Label if that is set.
	Hint  bool
	Label string
	// Disabled is why the action cannot run now.
	Disabled string
}

// Movement binds the keys that move up and down.
func Movement(move func(by int), page int, first, last func()) []Binding {
	return []Binding{
		{Action: keymap.Up, Run: func() { move(-1) }},
		{Action: keymap.Down, Run: func() { move(1) }},
		{Action: keymap.PageUp, Run: func() { move(-page) }},
		{Action: keymap.PageDown, Run: func() { move(page) }},
		{Action: keymap.First, Run: first},
		{Action: keymap.Last, Run: last},
	}
}

// ID is one of the numbered panes.
type ID int

// The numbered panes, in order.
const (
	Brokers ID = iota
	Topics
	Partitions
	Messages
	Groups
)

// Host is what a pane can ask of the root.
type Host interface {
	// Browse opens a view in the messages pane, and goes there.
	Browse(browse.View)
	// Push shows a pane over the others until the user goes back.
	Push(Pane)
	Ask(Dialog)
	Dismiss(Dialog)
	// Notify shows a few words in the footer for a moment.
	Notify(draw.Line)
}

// Env is what the panes share.
type Env struct {
	Host
	Client *kafka.Client
	Worker *worker.Worker
	Config *config.Config
	Keys   *keymap.Map
	Zone   *time.Location
	// Cluster is the list of topics, which the root keeps fresh.
	Cluster Live[*kafka.Cluster]
	Lag     LagFeed
	// Topic is the one that the partitions and messages panes show.
	Topic string
}

// Now is the time in the displayed zone.
func (e *Env) Now() time.Time { return time.Now().In(e.Zone) }

// ViewOf is a topic's newest records, in the formats that the config gives it.
func (e *Env) ViewOf(topic string) browse.View {
	var view browse.View
	view.Topic, view.Formats = topic, e.Config.Formats(topic)
	return view
}
