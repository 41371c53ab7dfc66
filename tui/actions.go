package tui

import (
	"slices"

	"kscout/keymap"
	"kscout/tui/draw"
	"kscout/tui/groups"
	"kscout/tui/pane"
)

// bindings is everything that can be done now: first the focused pane's, then the root's.
func (a *app) bindings() []pane.Binding {
	bindings := a.focused().Bindings()
	if len(a.stack) > 0 || a.focus != pane.Topics {
		bindings = append(bindings, pane.Binding{Action: keymap.Back, Hint: len(a.stack) > 0, Run: a.back})
	}
	for id, p := range a.panes {
		bindings = append(bindings, pane.Binding{Action: p.action, Hint: p.action == keymap.Groups && a.focus != pane.Groups && len(a.stack) == 0, Run: func() { a.focusOn(pane.ID(id)) }})
	}
	if topic := a.env.Topic; topic != "" && len(a.stack) == 0 && a.focus != pane.Groups {
		bindings = append(bindings, pane.Binding{Action: keymap.Readers, Run: func() { a.Push(groups.NewList(a.env, topic)) }})
	}
	cycle := func(by int) func() {
		return func() { a.focusOn(pane.ID((int(a.focus) + by + len(a.panes)) % len(a.panes))) }
	}
	return append(bindings,
		pane.Binding{Action: keymap.NextPane, Hint: len(a.stack) == 0, Run: cycle(1)},
		pane.Binding{Action: keymap.PreviousPane, Run: cycle(-1)},
		pane.Binding{Action: keymap.Zoom, Run: func() { a.zoomed = !a.zoomed }},
		pane.Binding{Action: keymap.Palette, Run: func() { a.Ask(newPalette(a.env, a.bindings(), a.run)) }},
		pane.Binding{Action: keymap.Help, Run: a.toggleHelp},
		pane.Binding{Action: keymap.Quit, Run: func() { a.quitting = true }},
	)
}

func bindingFor(bindings []pane.Binding, action keymap.Action) (pane.Binding, bool) {
	if i := slices.IndexFunc(bindings, func(b pane.Binding) bool { return b.Action == action }); i >= 0 {
		return bindings[i], true
	}
	return pane.Binding{}, false
}

// run does an action. One that belongs to the messages takes the user there,
// so that a seek or a tail is one key away from the topic list.
func (a *app) run(action keymap.Action) {
	binding, bound := bindingFor(a.bindings(), action)
	if !bound && a.env.Keys.Entry(action).Section == keymap.MessageSection && a.env.Topic != "" {
		a.focusOn(pane.Messages)
		a.sync()
		binding, bound = bindingFor(a.bindings(), action)
	}
	switch {
	case !bound:
	case binding.Disabled != "":
		a.Notify(draw.Text(draw.Warning, binding.Disabled))
	default:
		binding.Run()
	}
}

func (a *app) back() {
	switch {
	case len(a.stack) > 0:
		a.stack = a.stack[:len(a.stack)-1]
	case a.focus == pane.Messages:
		a.focus, a.stack = a.trail.focus, a.trail.stack
	default:
		a.focus = pane.Topics
	}
}

func (a *app) toggleHelp() {
	if _, showing := a.focused().(*help); showing {
		a.back()
	} else {
		a.Push(newHelp(a.env))
	}
}
