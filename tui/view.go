package tui

import (
	"cmp"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"kscout/keymap"
	"kscout/tui/draw"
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
