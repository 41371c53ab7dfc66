// Package keymap lists every action of the explorer once. Dispatch, the footer,
// help, the palette, [keys] in the config and the key reference all read it.
package keymap

// Action is the id of something that a key can do, as [keys] spells it.
type Action string

// Section groups actions in help.
type Section string

// Entry is one row of the action table.
type Entry struct {
	Action  Action
	Keys    []string
	Section Section
	// Label is a word for the footer, and Help a phrase for everywhere else.
	Label, Help string
}

// The sections, in the order of the table.
const (
	panes  Section = "Panes"
	moving Section = "Moving"
	lists  Section = "Lists"
	// MessageSection holds the actions that work from any pane, by going to the messages first.
	MessageSection Section = "Messages"
	records        Section = "Record"
	general        Section = "General"
)

var table []Entry

func define(section Section, action Action, label, help string, keys ...string) Action {
	table = append(table, Entry{Action: action, Keys: keys, Section: section, Label: label, Help: help})
	return action
}

// The actions. A pane says what each one does there.
var (
	Brokers      = define(panes, "brokers", "brokers", "Go to the brokers", "1")
	Topics       = define(panes, "topics", "topics", "Go to the topics", "2")
	Partitions   = define(panes, "partitions", "partitions", "Go to the partitions", "3")
	Messages     = define(panes, "messages", "messages", "Go to the messages", "4")
	Groups       = define(panes, "groups", "groups", "Go to the groups", "5")
	NextPane     = define(panes, "next_pane", "panes", "Go to the next pane", "tab")
	PreviousPane = define(panes, "previous_pane", "panes", "Go to the previous pane", "shift+tab")
	Zoom         = define(panes, "zoom", "zoom", "Give the pane the whole window, or give it back", "z")

	Up       = define(moving, "up", "up", "Move up", "up", "k")
	Down     = define(moving, "down", "down", "Move down", "down", "j")
	Left     = define(moving, "left", "left", "Scroll left", "left", "h")
	Right    = define(moving, "right", "right", "Scroll right", "right", "l")
	PageUp   = define(moving, "page_up", "page up", "Move up a page", "pgup", "ctrl+b", "b")
	PageDown = define(moving, "page_down", "page down", "Move down a page", "pgdown", "ctrl+f", "space")
	First    = define(moving, "first", "first", "Go to the first row, or the oldest record", "g", "home")
	Last     = define(moving, "last", "last", "Go to the last row, or the newest record", "G", "end")
	Open     = define(moving, "open", "open", "Go in", "enter")
	Back     = define(moving, "back", "back", "Stop the running read, or go back", "esc")

	Search   = define(lists, "search", "search", "Filter a list, search the log, find in a record", "/")
	Sort     = define(lists, "sort", "sort", "Sort by the next column", "s")
	Reverse  = define(lists, "reverse", "reverse", "Reverse the order", "S")
	Internal = define(lists, "internal", "internal", "Show or hide internal topics", "i")
	Configs  = define(lists, "configs", "configs", "Show the configs of the topic or broker", "c")
	Readers  = define(lists, "readers", "readers", "List the groups that read the topic", "L")

	Seek    = define(MessageSection, "seek", "seek", "Seek to an offset, a time or a group", "o")
	Filter  = define(MessageSection, "filter", "filter", "Open the filter form", "f")
	Tail    = define(MessageSection, "tail", "tail", "Turn tail on or off", "t")
	Headers = define(MessageSection, "headers", "headers", "Show or hide the headers column", "H")
	Reload  = define(MessageSection, "reload", "reload", "Go on with a stopped read, or read again", "r")

	View           = define(records, "view", "view", "Decoded, raw or hex; in a group, the next table", "v")
	Wrap           = define(records, "wrap", "wrap", "Wrap long lines, or cut them", "w")
	NextMatch      = define(records, "next_match", "next match", "Go to the next match", "n")
	PreviousMatch  = define(records, "previous_match", "previous match", "Go to the previous match", "N")
	NextRecord     = define(records, "next_record", "next", "Show the next record", "]", "J")
	PreviousRecord = define(records, "previous_record", "previous", "Show the previous record", "[", "K")

	Palette = define(general, "palette", "commands", "Open the command palette", ":")
	Help    = define(general, "help", "help", "Show the keys", "?")
	Quit    = define(general, "quit", "quit", "Quit", "q")
)
