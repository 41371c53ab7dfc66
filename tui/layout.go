package tui

import (
	"kscout/tui/draw"
	"kscout/tui/pane"
)

// Below these sizes the focused pane has the window to itself.
const (
	splitWidth  = 110
	splitHeight = 20
	// Below these a pane has no preview.
	previewHeight = 28
	previewWidth  = 68
)

// placement is a pane's frame on the screen.
type placement struct {
	pane pane.Pane
	x, y int
	size draw.Size
}

// layout divides the window between the header and the footer. The lists are
// on the left, and what they lead to is on the right.
func (a *app) layout() []placement {
	body := draw.Size{Width: a.size.Width, Height: a.size.Height - 2}
	if body.Empty() {
		return nil
	}
	focused := a.focused()
	if a.zoomed || body.Width < splitWidth || body.Height < splitHeight || a.focus == pane.Groups && body.Width < splitWidth+40 {
		return []placement{{focused, 0, 1, body}}
	}

	left, main := min(max(body.Width/4, 30), 44), focused
	if len(a.stack) == 0 && a.focus < pane.Messages {
		left, main = min(max(body.Width*11/20, 62), 100), a.panes[pane.Messages].Pane
	}
	brokers := min(a.brokers.Len(), 4) + 3
	if a.focus == pane.Brokers {
		brokers = min(a.brokers.Len()+3, body.Height/2)
	}
	brokers = max(brokers, 4)
	partitions := (body.Height - brokers) * 2 / 5
	if a.focus == pane.Partitions {
		partitions = (body.Height - brokers) * 2 / 3
	}
	partitions = max(partitions, body.Height-brokers-max(a.topics.Len()+3, 8))
	topics := body.Height - brokers - partitions
	placements := []placement{
		{a.panes[pane.Brokers].Pane, 0, 1, draw.Size{Width: left, Height: brokers}},
		{a.panes[pane.Topics].Pane, 0, 1 + brokers, draw.Size{Width: left, Height: topics}},
		{a.panes[pane.Partitions].Pane, 0, 1 + brokers + topics, draw.Size{Width: left, Height: partitions}},
	}

	right := draw.Size{Width: body.Width - left, Height: body.Height}
	if previewer, ok := main.(pane.Previewer); ok && body.Height >= previewHeight && right.Width >= previewWidth {
		if preview, height := previewer.Preview(body.Height); height > 0 {
			right.Height -= height
			placements = append(placements, placement{preview, left, 1 + right.Height, draw.Size{Width: right.Width, Height: height}})
		}
	}
	return append(placements, placement{main, left, 1, right})
}
