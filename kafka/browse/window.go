// Package browse is the message list without a screen: a bounded window onto
// the merged log, which moves a page at a time in either direction.
//
// The window has a cut at each edge. Its rows are exactly the hits between the
// two, so no sequence of pages can skip or repeat a record.
package browse

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"kscout/kafka"
	"kscout/kafka/query"
	"kscout/kafka/record"
	"kscout/kafka/scan"
	"kscout/kafka/serde"
)

const (
	// DefaultPageSize is how many records one load brings.
	DefaultPageSize = 200
	// MaxPageSize leaves room in the window for the rows on screen.
	MaxPageSize = 2000

	maxRows  = 5000
	maxBytes = 48 << 20
	// maxPageBytes ends a page of large records early.
	maxPageBytes = 12 << 20
	// clipBytes is how much of a key or value a row keeps. Whole fetches the rest.
	clipBytes = 64 << 10
)

// View says what the list shows. An unset From starts at the newest records.
type View struct {
	scan.Range
	// Count makes the list that many records from the start and no more. Zero is endless.
	Count    int
	PageSize int
	Formats  serde.Formats
	Query    *query.Query
}

// Edge is one end of the window.
type Edge int

// Older is the top of the list.
const (
	Older Edge = iota
	Newer
)

// Window holds the loaded rows. Rows are numbered from the place where the
// view began: 0 is the first after it and -1 the last before it.
type Window struct {
	View View
	Plan *scan.Plan
	// Gaps is what the window is known to lack.
	Gaps []scan.Gap
	// Skipped counts records that a tail passed over. Paging back reads them.
	Skipped int64

	rows    []*record.Record
	first   int
	bytes   int
	maxRows int
	// cuts are the window's edges and bounds the log's, both by Edge.
	cuts, bounds [2]scan.Cut
	// seam is where the view began, if that was by offset and so at no one time.
	seam scan.Cut
	// reach is the furthest that each edge has been, in offsets and in rows.
	reach    [2]scan.Cut
	rowReach [2]int
}

// Open finds where a view begins, and returns a window with no rows yet.
func Open(ctx context.Context, client *kafka.Client, view View) (*Window, error) {
	plan, err := view.Plan(ctx, client)
	if err != nil {
		return nil, err
	}
	view.PageSize = cmp.Or(view.PageSize, DefaultPageSize)
	start := maps.Clone(plan.To)
	if !view.FromNewest() {
		for tp, offset := range plan.From {
			start[tp] = min(start[tp], offset)
		}
	}
	w := &Window{
		View: view, Plan: plan, Gaps: plan.Gaps, maxRows: maxRows,
		cuts: [2]scan.Cut{start, maps.Clone(start)}, bounds: [2]scan.Cut{plan.Starts(), maps.Clone(plan.To)},
		reach: [2]scan.Cut{maps.Clone(start), maps.Clone(start)},
	}
	if kind := plan.Range.From.Kind; kind == record.AtOffset || kind == record.AtOffsets || kind == record.LastRecords {
		w.seam = maps.Clone(start)
	}
	if view.Count > 0 && !view.FromNewest() {
		w.bounds[Older] = maps.Clone(start)
	}
	return w, nil
}

// Heading is the edge at which the view's first page loads.
func (v View) Heading() Edge {
	if v.FromNewest() {
		return Older
	}
	return Newer
}

// Scans reports whether a page may take long, because most records could be passed over.
func (v View) Scans() bool { return v.Query != nil || v.To.Kind == record.AtTime }

// FromNewest reports whether the view begins at the end and reads backwards.
func (v View) FromNewest() bool { return v.From.Kind == record.Unset }

// Partitions counts those that the window reads or has given up on.
func (w *Window) Partitions() int { return max(len(w.cuts[Newer]), len(w.Plan.Topic.Partitions)) }

// First is the number of the first loaded row.
func (w *Window) First() int { return w.first }

// End is the number after the last loaded row.
func (w *Window) End() int { return w.first + len(w.rows) }

// Rows returns the loaded rows with numbers from up to to.
func (w *Window) Rows(from, to int) []*record.Record {
	index := func(n int) int { return min(max(n-w.first, 0), len(w.rows)) }
	return w.rows[index(from):index(max(from, to))]
}

// Row returns a row by number, or nil if it is not loaded.
func (w *Window) Row(n int) *record.Record {
	if rows := w.Rows(n, n+1); len(rows) == 1 {
		return rows[0]
	}
	return nil
}

// Unread counts the offsets between an edge and that end of the log.
func (w *Window) Unread(edge Edge) int64 {
	if edge == Older {
		return distance(w.bounds[Older], w.cuts[Older])
	}
	return distance(w.cuts[Newer], w.bounds[Newer])
}

// Covered is the share of the log's offsets that has been read without a skip,
// including what has since left the window.
func (w *Window) Covered() float64 {
	total := distance(w.bounds[Older], w.bounds[Newer])
	if total == 0 {
		return 1
	}
	return float64(distance(w.reach[Older], w.reach[Newer])) / float64(total)
}

// Found counts the rows in what is Covered.
func (w *Window) Found() int64 { return int64(w.rowReach[Newer] - w.rowReach[Older]) }

// Ahead is how near to an edge the cursor may come before the next page loads.
// It shrinks for large records, or a load would push the cursor's own row out.
func (w *Window) Ahead(wanted int) int {
	if w.bytes > maxBytes/2 {
		return max(min(wanted, len(w.rows)/4), 1)
	}
	return wanted
}

func distance(from, to scan.Cut) int64 {
	var sum int64
	for tp, offset := range from {
		sum += max(to[tp]-offset, 0)
	}
	return sum
}

// More reports whether a load at the edge could bring rows.
func (w *Window) More(edge Edge) bool { return w.room(edge) > 0 && w.Unread(edge) > 0 }

// CountReached reports whether the view's Count stops the list at an edge.
func (w *Window) CountReached(edge Edge) bool { return w.room(edge) <= 0 }

func (w *Window) room(edge Edge) int {
	switch {
	case w.View.Count == 0:
		return w.View.PageSize
	case edge == Older:
		return min(w.View.PageSize, w.View.Count+w.first)
	}
	return min(w.View.PageSize, w.View.Count-w.End())
}

// Written counts the offsets by which the log has passed the window's bound.
func (w *Window) Written(now kafka.Extents) int64 { return distance(w.bounds[Newer], w.laterEnds(now)) }

// Extend moves the bound up to the log's present end.
func (w *Window) Extend(now kafka.Extents) { w.bounds[Newer] = w.laterEnds(now) }

func (w *Window) laterEnds(now kafka.Extents) scan.Cut {
	ends := maps.Clone(w.bounds[Newer])
	if w.View.To.Kind != record.Unset || w.View.Count > 0 {
		return ends
	}
	for tp, end := range ends {
		ends[tp] = max(end, now[tp].Readable(w.View.Isolation))
	}
	return ends
}

// Page is some rows for one edge, and where that edge is after them.
type Page struct {
	Edge Edge
	// Rows are oldest first.
	Rows     []*record.Record
	Cut      scan.Cut
	Progress scan.Progress
	// Restart, if set, is where the window begins again, because a tail has skipped ahead.
	Restart scan.Cut
	Skipped int64
	// Gaps are those found since the last page.
	Gaps []scan.Gap

	live bool
}

// Add takes in a page, and drops rows at the other edge if the window is full.
// Pages of two loads must not be mixed.
func (w *Window) Add(page Page) {
	w.Gaps = append(w.Gaps, page.Gaps...)
	if page.Restart != nil {
		w.first, w.rows, w.bytes = w.End()+int(page.Skipped), nil, 0
		w.cuts[Older] = page.Restart
		w.Skipped += page.Skipped
		// What was skipped has not been searched.
		w.reach[Older], w.rowReach[Older] = maps.Clone(page.Restart), w.first
	}
	for tp, offset := range page.Cut {
		if _, known := w.bounds[Older][tp]; !known {
			// The topic has grown under a tail.
			w.bounds[Older][tp], w.cuts[Older][tp] = 0, page.Restart[tp]
		}
		w.cuts[page.Edge][tp] = offset
		w.bounds[Newer][tp] = max(w.bounds[Newer][tp], offset)
		w.reach[Older][tp], w.reach[Newer][tp] = min(w.reach[Older][tp], offset), max(w.reach[Newer][tp], offset)
	}
	for _, r := range page.Rows {
		w.bytes += r.Footprint()
	}
	if page.Edge == Older {
		w.rows = slices.Concat(page.Rows, w.rows)
		w.first -= len(page.Rows)
	} else {
		w.rows = append(w.rows, page.Rows...)
	}
	w.rowReach = [2]int{min(w.rowReach[Older], w.first), max(w.rowReach[Newer], w.End())}
	if page.live {
		settle(w.rows, len(page.Rows))
	}
	for len(w.rows) > w.maxRows || w.bytes > maxBytes && len(w.rows) > 1 {
		w.evict(1 - page.Edge)
	}
}

func (w *Window) evict(edge Edge) {
	var r *record.Record
	if last := len(w.rows) - 1; edge == Older {
		r, w.rows[0], w.rows = w.rows[0], nil, w.rows[1:]
		w.cuts[Older][r.TopicPartition] = r.Offset + 1
		w.first++
	} else {
		r, w.rows[last], w.rows = w.rows[last], nil, w.rows[:last]
		w.cuts[Newer][r.TopicPartition] = r.Offset
	}
	w.bytes -= r.Footprint()
}
