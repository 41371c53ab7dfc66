package widget

import (
	tea "charm.land/bubbletea/v2"

	"kscout/tui/draw"
	"kscout/tui/pane"
)

// submission is the state of a dialog whose input the cluster may yet refuse.
// The dialog stays open until then, so an error shows in place and what was typed stays.
type submission struct {
	env     *pane.Env
	pending bool
	err     error
	// Cancelled is called when the user leaves the dialog.
	Cancelled func()
}

func (s *submission) begin(dialog pane.Dialog) func(error) {
	s.pending, s.err = true, nil
	return func(err error) {
		if s.pending, s.err = false, err; err == nil {
			s.env.Dismiss(dialog)
		}
	}
}

func (s *submission) cancel(dialog pane.Dialog) {
	if s.env.Dismiss(dialog); s.Cancelled != nil {
		s.Cancelled()
	}
}

// note is the text beside the input: the error, or else the explanation.
func (s *submission) note(explain func() (string, error), width int) []draw.Line {
	switch {
	case s.err != nil:
		return draw.Paragraph(draw.Bad, s.err.Error(), width)
	case s.pending:
		return draw.Paragraph(draw.Muted, "asking the cluster…", width)
	}
	text, err := explain()
	if err != nil {
		return draw.Paragraph(draw.Warning, err.Error(), width)
	}
	if text == "" {
		return nil
	}
	return draw.Paragraph(draw.Muted, text, width)
}

// Prompt asks for one line at the bottom of the screen.
type Prompt struct {
	submission
	// Explain says how the text is being read.
	Explain func(text string) (string, error)
	Changed func(text string)
	// Move takes the arrow keys.
	Move func(by int)
	// Submit must call done, now or later.
	Submit func(text string, done func(error))

	label string
	input Input
}

// NewPrompt returns a prompt that does nothing until its functions are set.
func NewPrompt(env *pane.Env, label, text string) *Prompt {
	return &Prompt{
		submission: submission{env: env}, label: label, input: NewInput(text),
		Explain: func(string) (string, error) { return "", nil },
		Changed: func(string) {}, Move: func(int) {},
		Submit: func(_ string, done func(error)) { done(nil) },
	}
}

// Update takes every key.
func (p *Prompt) Update(msg tea.Msg) {
	switch pane.KeyOf(msg) {
	case "esc":
		p.cancel(p)
	case "enter":
		p.Submit(p.input.Text(), p.begin(p))
	case "up":
		p.Move(-1)
	case "down":
		p.Move(1)
	default:
		if !p.pending && p.input.Update(msg) {
			p.err = nil
			p.Changed(p.input.Text())
		}
	}
}

// Pending reports whether the prompt waits for the cluster.
func (s *submission) Pending() bool { return s.pending }

// Draw takes the place of the footer, with its note just above.
func (p *Prompt) Draw(screen []draw.Line, size draw.Size) {
	lines := p.note(func() (string, error) { return p.Explain(p.input.Text()) }, size.Width-2)
	label := draw.Text(draw.Key, p.label+": ")
	lines = append(lines, draw.Concat(label, p.input.View(size.Width-2-label.Width())))
	for i, line := range lines {
		lines[i] = draw.Concat(draw.Spaces(1), line).Fit(size.Width)
	}
	draw.Place(screen, lines, 0, size.Height-len(lines))
}
