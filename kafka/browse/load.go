package browse

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"kscout/kafka"
	"kscout/kafka/record"
	"kscout/kafka/scan"
)

// pageInterval spaces out the pages of a slow load, so that the screen is not redrawn for each hit.
const pageInterval = 100 * time.Millisecond

// Read runs in the background and sends pages for Window.Add, until it is done
// or send reports false. It shares no memory with the window.
type Read func(ctx context.Context, client *kafka.Client, send func(Page) bool) error

func (w *Window) spec(from, to scan.Cut) scan.Spec {
	spec := w.Plan.Spec()
	spec.From, spec.To, spec.Within, spec.Clip = maps.Clone(from), maps.Clone(to), w.Plan.Until(), clipBytes
	if w.View.Query != nil {
		spec.Filter = w.View.Query
	}
	return spec
}

// Load returns the read of one page beyond an edge. A search sends its hits as they come.
func (w *Window) Load(edge Edge) Read {
	// The two sides of a seam are merged apart. A load that ran across would mix them.
	from, to := w.cuts[Newer], w.bounds[Newer]
	if edge == Newer && distance(from, w.seam) > 0 {
		to = w.seam
	}
	if edge == Older {
		if from, to = w.bounds[Older], w.cuts[Older]; distance(w.seam, to) > 0 {
			from = w.seam
		}
	}
	spec := w.spec(from, to)
	if edge == Older {
		spec.Direction = scan.Backward
	}
	spec.Ordered, spec.Limit = true, w.room(edge)
	return func(ctx context.Context, client *kafka.Client, send func(Page) bool) error {
		s := scan.Start(ctx, client, spec)
		defer s.Close()
		var rows []*record.Record
		var gaps gapFeed
		size, sent := 0, time.Now()
		for more := true; more; {
			more = s.Next()
			for _, hit := range s.Hits() {
				rows = append(rows, hit.Record)
				size += hit.Record.Footprint()
			}
			if more = more && size < maxPageBytes; more && time.Since(sent) < pageInterval {
				continue
			}
			if edge == Older {
				slices.Reverse(rows)
			}
			progress := s.Progress()
			more = send(Page{Edge: edge, Rows: rows, Cut: s.Rest(), Progress: progress, Gaps: gaps.fresh(progress.Gaps)}) && more
			rows, sent = nil, time.Now()
		}
		return ctx.Err()
	}
}

// Fill loads one page and waits for it.
func (w *Window) Fill(ctx context.Context, client *kafka.Client, edge Edge) error {
	if !w.More(edge) {
		return nil
	}
	return w.Load(edge)(ctx, client, func(page Page) bool {
		w.Add(page)
		return true
	})
}

// gapFeed passes on each of a scan's gaps once.
type gapFeed int

func (f *gapFeed) fresh(all []scan.Gap) []scan.Gap {
	fresh := all[*f:]
	*f = gapFeed(len(all))
	return fresh
}

// Clipped reports whether a row holds only the beginning of its key, its value or a header's value.
func Clipped(row *record.Record, part []byte) bool { return row.Omitted > 0 && len(part) == clipBytes }

// Whole returns the read of one record, for a row that was clipped.
func (w *Window) Whole(id record.ID) func(context.Context, *kafka.Client) (*record.Record, error) {
	spec := w.Plan.Spec()
	spec.From, spec.To, spec.Within = scan.Cut{id.TopicPartition: id.Offset}, scan.Cut{id.TopicPartition: id.Offset + 1}, nil
	return func(ctx context.Context, client *kafka.Client) (*record.Record, error) {
		s := scan.Start(ctx, client, spec)
		defer s.Close()
		for s.Next() {
			if hits := s.Hits(); len(hits) > 0 {
				return hits[0].Record, nil
			}
		}
		if err := s.Err(); err != nil {
			return nil, err
		}
		return nil, errors.New("the record is no longer in the log")
	}
}
