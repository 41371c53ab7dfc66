package tui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"kscout/config"
	"kscout/kafka/format"
	"kscout/keymap"
	"kscout/tui/draw"
	"kscout/tui/groups"
)

func (a *app) View() tea.View {
	view := tea.NewView(draw.Render(a.screen(), a.options.ASCII))
	view.AltScreen = true
	return view
}

func (a *app) screen() []draw.Line {
	if a.size.Empty() {
		return nil
	}
	screen := make([]draw.Line, a.size.Height)
	// Placements come left before right, and fill their columns.
	for _, placed := range a.placements {
		focused := placed.pane == a.focused()
		var body []draw.Line
		if !placed.size.Inside().Empty() {
			body = placed.pane.View(focused)
		}
		for i, line := range draw.Frame(a.title(placed, focused), placed.pane.Status(), body, placed.size, focused) {
			screen[placed.y+i] = append(screen[placed.y+i], line...)
		}
	}
	screen[a.size.Height-1] = a.footer().Fit(a.size.Width)
	screen[0] = a.header().Fit(a.size.Width)
	if a.dialog != nil {
		a.dialog.Draw(screen, a.size)
	}
	return screen
}

func (a *app) title(placed placement, focused bool) draw.Line {
	i := slices.IndexFunc(a.panes, func(p numbered) bool { return p.Pane == placed.pane })
	if i < 0 {
		return placed.pane.Title()
	}
	style := draw.Plain
	if focused {
		style = draw.Key
		if len(a.placements) > 1 {
			style |= draw.Reverse
		}
	}
	return draw.Dotted(draw.Text(style, a.env.Keys.Key(a.panes[i].action)+" "+a.panes[i].name), placed.pane.Title())
}

func (a *app) header() draw.Line {
	context := a.options.Context
	style := draw.Bold
	if i := slices.Index(config.Colors, context.Color); i >= 0 {
		style |= draw.Reverse | (draw.Red + draw.Style(i))
	}
	name := draw.Text(style, cmp.Or(context.Name, strings.Join(context.Brokers, ","))).Cut(max(a.size.Width/4, 10))
	if context.ReadOnly {
		name = draw.Dotted(name, draw.Text(draw.Warning, "read-only"))
	}
	left := draw.Concat(draw.Text(draw.Key, " kscout  "), name, draw.Spaces(3), a.summary())
	clock := draw.Text(draw.Muted, a.env.Now().Format(" 15:04:05 MST "))
	if room := a.size.Width - clock.Width(); left.Width() <= room || a.heartbeat.Problem() == "" && room > 40 {
		return draw.Concat(left.Fit(room), clock)
	}
	return left
}

func (a *app) summary() draw.Line {
	switch problem := a.heartbeat.Problem(); {
	case problem != "" && a.heartbeat.Loaded():
		return draw.Text(draw.Bad, "not responding for "+format.Duration(time.Since(a.heartbeat.At)))
	case problem != "":
		return draw.Text(draw.Bad, "not responding")
	case !a.heartbeat.Loaded():
		return draw.Text(draw.Muted, "connecting…")
	}
	parts := []draw.Line{draw.Text(draw.Plain, format.Plural(len(a.heartbeat.Value.Brokers), "broker"))}
	if cluster := a.env.Cluster.Value; cluster != nil {
		parts = append(parts, draw.Text(draw.Plain, format.Plural(cluster.UserTopics, "topic")))
		if cluster.Offline > 0 {
			parts = append(parts, draw.Text(draw.Bad, format.Plural(cluster.Offline, "partition")+" offline"))
		} else if cluster.UnderReplicated > 0 {
			parts = append(parts, draw.Text(draw.Warning, format.Number(int64(cluster.UnderReplicated))+" under-replicated"))
		}
	}
	return draw.Dotted(append(parts, groups.Attention(a.env))...)
}

// footer shows as many hints as fit before the two that are always there.
func (a *app) footer() draw.Line {
	if a.notice != nil && time.Since(a.noticed) < noticeTime {
		return draw.Concat(draw.Spaces(1), a.notice)
	}
	hint := func(action keymap.Action, label string) draw.Line {
		keys := a.env.Keys
		return draw.Concat(draw.Spaces(1), draw.Text(draw.Key, keys.Key(action)), draw.Text(draw.Plain, " "+cmp.Or(label, keys.Entry(action).Label)+" "))
	}
	always := draw.Concat(hint(keymap.Palette, ""), hint(keymap.Help, ""))
	var line draw.Line
	var seen []keymap.Action
	for _, b := range a.bindings() {
		if next := hint(b.Action, b.Label); b.Hint && b.Disabled == "" && !slices.Contains(seen, b.Action) &&
			line.Width()+next.Width()+always.Width() <= a.size.Width+1 {
			line = append(line, next...)
		}
		seen = append(seen, b.Action)
	}
	return draw.Concat(line, always).Slice(0, a.size.Width)
}
