package widget

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"kscout/tui/draw"
	"kscout/tui/pane"
)

// Field is one row of a form: text, one of some choices, or a switch.
type Field struct {
	Label string
	// Placeholder says what empty text means.
	Placeholder string
	// Explain says how the value is being read. Its error stops the form from being sent.
	Explain func() (string, error)
	Hidden  bool
	Choice  int

	choices []string
	input   Input
}

var switchChoices = []string{"off", "on"}

// TextField holds typed text.
func TextField(label, text, placeholder string) *Field {
	return &Field{Label: label, Placeholder: placeholder, input: NewInput(text)}
}

// ChoiceField holds one of some choices.
func ChoiceField(label string, choices []string, chosen int) *Field {
	return &Field{Label: label, choices: choices, Choice: chosen}
}

// SwitchField is on or off.
func SwitchField(label string, on bool) *Field {
	field := ChoiceField(label, switchChoices, 0)
	if on {
		field.Choice = 1
	}
	return field
}

// Text is what a text field holds.
func (f *Field) Text() string { return strings.TrimSpace(f.input.Text()) }

// On is the state of a switch.
func (f *Field) On() bool { return f.Choice == 1 }

func (f *Field) explain() (string, error) {
	if f.Explain == nil {
		return "", nil
	}
	return f.Explain()
}

func (f *Field) update(msg tea.Msg) {
	key, n := pane.KeyOf(msg), len(f.choices)
	switch {
	case n == 0:
		f.input.Update(msg)
	case key == "left":
		f.Choice = (f.Choice + n - 1) % n
	case key == "right" || key == "space":
		f.Choice = (f.Choice + 1) % n
	case len(key) == 1:
		// A letter goes to the next choice that begins with it.
		for step := 1; step <= n; step++ {
			if next := (f.Choice + step) % n; strings.HasPrefix(f.choices[next], key) {
				f.Choice = next
				return
			}
		}
	}
}

func (f *Field) view(focused bool, width int) draw.Line {
	switch {
	case f.choices != nil && focused:
		return draw.Concat(draw.Text(draw.Accent, "‹ "), draw.Text(draw.Reverse, f.choices[f.Choice]), draw.Text(draw.Accent, " ›"))
	case f.choices != nil:
		return draw.Text(draw.Plain, "  "+f.choices[f.Choice])
	}
	text := draw.Data(draw.Plain, f.input.Text())
	if focused {
		text = f.input.View(width - 2)
	}
	if f.input.Text() == "" {
		text = draw.Concat(text, draw.Text(draw.Muted, f.Placeholder))
	}
	return draw.Concat(draw.Spaces(2), text)
}

// Form asks for several values in a box over the panes.
type Form struct {
	submission
	// Changed may hide and show fields.
	Changed func()
	// Submit must call done, now or later.
	Submit func(done func(error))

	title  string
	fields []*Field
	focus  int
}

// NewForm returns a form with the focus on its first field.
func NewForm(env *pane.Env, title string, fields ...*Field) *Form {
	return &Form{submission: submission{env: env}, title: title, fields: fields, Changed: func() {}}
}

func (f *Form) shown() []*Field {
	return slices.DeleteFunc(slices.Clone(f.fields), func(field *Field) bool { return field.Hidden })
}

// Update takes every key.
func (f *Form) Update(msg tea.Msg) {
	shown := f.shown()
	switch pane.KeyOf(msg) {
	case "esc":
		f.cancel(f)
	case "up", "shift+tab":
		f.focus = (f.focus + len(shown) - 1) % len(shown)
	case "down", "tab":
		f.focus = (f.focus + 1) % len(shown)
	case "enter":
		for i, field := range shown {
			if _, f.err = field.explain(); f.err != nil {
				f.focus = i
				return
			}
		}
		f.Submit(f.begin(f))
	default:
		if !f.pending {
			shown[f.focus].update(msg)
			f.err = nil
			f.Changed()
		}
	}
}

// Draw puts the form in the middle of the screen.
func (f *Form) Draw(screen []draw.Line, size draw.Size) {
	const widest, noteRows = 72, 3
	shown := f.shown()
	box := draw.Size{Width: min(size.Width, widest), Height: min(size.Height, len(shown)+noteRows+3)}
	inside := box.Inside()
	labelWidth := 0
	for _, field := range f.fields {
		labelWidth = max(labelWidth, len(field.Label)+3)
	}
	var body []draw.Line
	for i, field := range shown {
		label := draw.Text(draw.Plain, "  "+field.Label)
		if i == f.focus {
			label = draw.Text(draw.Key, "▸ "+field.Label)
		}
		body = append(body, draw.Concat(label.Fit(labelWidth), field.view(i == f.focus, inside.Width-labelWidth)))
	}
	rows := max(inside.Height-noteRows-1, 1)
	body = body[max(f.focus-rows+1, 0):]
	body = append(body[:min(rows, len(body))], nil)
	for _, line := range f.note(shown[f.focus].explain, inside.Width-4) {
		body = append(body, draw.Concat(draw.Spaces(2), line))
	}
	keys := draw.Text(draw.Muted, "↑↓ field · ‹› choose · enter apply · esc cancel")
	draw.Place(screen, draw.Frame(draw.Text(draw.Key, f.title), keys, body, box, true), (size.Width-box.Width)/2, (size.Height-box.Height)/3)
	draw.Place(screen, []draw.Line{draw.Spaces(size.Width)}, 0, max(size.Height-1, box.Height))
}
