package widget

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"kscout/tui/draw"
)

// Input is one line of editable text.
type Input struct{ model textinput.Model }

// NewInput starts with the cursor after text.
func NewInput(text string) Input {
	in := Input{model: textinput.New()}
	in.model.KeyMap.Paste.SetEnabled(false) // A bastion has no clipboard to read.
	in.model.SetVirtualCursor(false)
	in.model.Focus()
	in.model.SetValue(text)
	return in
}

// Text is what has been typed.
func (in *Input) Text() string { return in.model.Value() }

// Update takes a key or a paste, and reports whether the text changed.
func (in *Input) Update(msg tea.Msg) bool {
	before := in.Text()
	in.model, _ = in.model.Update(msg)
	return in.Text() != before
}

// View draws the text, scrolled to keep the cursor within width.
func (in *Input) View(width int) draw.Line {
	text := []rune(in.Text() + " ")
	at := min(in.model.Position(), len(text)-1)
	head := draw.Concat(draw.Data(draw.Plain, string(text[:at])), draw.Data(draw.Reverse, string(text[at])))
	from := max(head.Width()-width, 0)
	return draw.Concat(head, draw.Data(draw.Plain, string(text[at+1:]))).Slice(from, from+width)
}
