package messages

import (
	"strings"

	"kscout/kafka/record"
	"kscout/tui/draw"
)

// lookBack is how many rows above the screen are searched for a partition's previous record.
const lookBack = 300

// marks names, for each row on screen, the groups whose first unread record it is.
func (p *Pane) marks(top int) map[*record.Record]draw.Line {
	readers := p.env.Lag.Readers(p.view.Topic)
	if len(readers) == 0 {
		return nil
	}
	w := p.window
	previous := map[int32]int64{}
	for _, r := range w.Rows(top-lookBack, top) {
		previous[r.Partition] = r.Offset
	}
	marks := map[*record.Record]draw.Line{}
	for _, r := range w.Rows(top, top+p.page()) {
		// A commit may fall on a marker or a compacted offset just before the row.
		// In a search the rows between are missing, so only an exact match counts.
		after, known := previous[r.Partition]
		if !known || p.view.Scans() {
			after = r.Offset - 1
		}
		previous[r.Partition] = r.Offset
		var names []string
		for _, group := range readers {
			if at := group.Partition(r.TopicPartition); at != nil && at.Measured() && at.Next > after && at.Next <= r.Offset {
				names = append(names, group.Name)
			}
		}
		if names != nil {
			marks[r] = draw.Text(draw.Blue|draw.Bold, " ◂ "+strings.Join(names, ", "))
		}
	}
	return marks
}
