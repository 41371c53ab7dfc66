package tui

import (
	"slices"
	"strings"

	"kscout/keymap"
	"kscout/tui/draw"
	"kscout/tui/pane"
	"kscout/tui/widget"
)

// help is the action table as a list.
type help struct {
	env  *pane.Env
	list widget.List[keymap.Action, keymap.Entry]
}

func newHelp(env *pane.Env) *help {
	h := &help{env: env}
	keys := func(e keymap.Entry) string { return strings.Join(e.Keys, " ") }
	h.list.Key = func(e keymap.Entry) keymap.Action { return e.Action }
	h.list.Text = func(e keymap.Entry) string { return keys(e) + " " + string(e.Action) + " " + e.Help }
	h.list.Columns = []widget.Column[keymap.Entry]{
		{Title: "WHERE", Spare: 1, Cell: func(e keymap.Entry, _ int) draw.Line {
			rows := h.list.Visible()
			if i := slices.IndexFunc(rows, func(row keymap.Entry) bool { return row.Section == e.Section }); i >= 0 && rows[i].Action != e.Action {
				return nil
			}
			return draw.Text(draw.Bold, string(e.Section))
		}},
		{Title: "KEYS", Cell: func(e keymap.Entry, _ int) draw.Line { return draw.Text(draw.Key, keys(e)) }},
		{Title: "DOES", Flex: true, Min: 46, Cell: func(e keymap.Entry, _ int) draw.Line { return draw.Text(draw.Plain, e.Help) }},
		{Title: "NAME IN [keys]", Spare: 2, Cell: func(e keymap.Entry, _ int) draw.Line { return draw.Text(draw.Muted, string(e.Action)) }},
	}
	h.list.SetRows(env.Keys.Entries())
	return h
}

func (h *help) Sync(size draw.Size) { h.list.Resize(size) }

func (h *help) Title() draw.Line { return draw.Dotted(draw.Text(draw.Key, "Help"), h.list.Filtered()) }

func (h *help) Status() draw.Line { return h.list.Count("action") }

func (h *help) View(focused bool) []draw.Line { return h.list.View(focused, "") }

func (h *help) Bindings() []pane.Binding { return h.list.Bindings(h.env) }
