package scan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kscout/kafka"
	"kscout/kafka/format"
	"kscout/kafka/record"
)

// ErrExpired is the cause of a Gap that retention or a deletion made during the read.
var ErrExpired = errors.New("deleted before they could be read")

// Progress is how far a scan has come.
type Progress struct {
	// Done and Total count offsets. A follow's Total grows with the log.
	Done, Total int64
	// Records counts what was looked at, and Hits what was handed out.
	Records, Hits int64
	// Hidden counts the offsets of transaction markers and aborted records.
	Hidden int64
	// Waiting says what holds the scan up at the moment, or is nil.
	Waiting error
	// Gaps only grows, so an index into it tells which are new.
	Gaps []Gap
}

// Progress reports on the scan so far.
func (s *Scan) Progress() Progress {
	progress := s.progress
	progress.Gaps = slices.Clip(progress.Gaps)
	for _, p := range s.partitions {
		progress.Total += p.end - p.start
		switch {
		case progress.Waiting != nil || len(p.segments) == 0:
		case p.trouble != nil:
			progress.Waiting = p.trouble
		case p.fetching && time.Since(p.askedAt) > silence:
			progress.Waiting = &kafka.UnreachableError{Target: s.client.BrokerName(p.askedOf), Err: context.DeadlineExceeded}
		}
	}
	return progress
}

// Gap is offsets that could not be read. From equals To where they are not known.
type Gap struct {
	record.TopicPartition
	From, To int64
	Err      error
}

// Expired reports whether the records are gone, so that trying again cannot help.
func (g Gap) Expired() bool { return errors.Is(g.Err, ErrExpired) }

// PartialError is a read that left gaps. Everything else was handed out.
type PartialError struct{ Gaps []Gap }

// Partial returns a PartialError, or nil where there are no gaps.
func Partial(gaps []Gap) error {
	if len(gaps) == 0 {
		return nil
	}
	return &PartialError{Gaps: gaps}
}

func (e *PartialError) Unwrap() error { return e.Gaps[0].Err }

func (e *PartialError) Error() string {
	var causes []string
	byCause := map[string][]Gap{}
	for _, gap := range e.Gaps {
		cause := gap.Err.Error()
		if byCause[cause] == nil {
			causes = append(causes, cause)
		}
		byCause[cause] = append(byCause[cause], gap)
	}
	for i, cause := range causes {
		causes[i] = describeGaps(byCause[cause]) + ": " + cause
	}
	return "partial read, missing " + strings.Join(causes, "; ")
}

func describeGaps(gaps []Gap) string {
	from, to := gaps[0].From, gaps[0].To
	var partitions record.Partitions
	var offsets int64
	for _, gap := range gaps {
		partitions = append(partitions, gap.Partition)
		offsets += gap.To - gap.From
		from, to = min(from, gap.From), max(to, gap.To)
	}
	slices.Sort(partitions)
	switch partitions = slices.Compact(partitions); {
	case offsets == 0:
		return partitions.Label()
	case len(partitions) == 1 && offsets == to-from:
		return fmt.Sprintf("offsets %s to %s of %s", format.Number(from), format.Number(to-1), partitions.Label())
	}
	return format.Plural(offsets, "offset") + " of " + partitions.Label()
}
