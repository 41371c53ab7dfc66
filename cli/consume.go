package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"kscout/kafka/format"
	"kscout/kafka/query"
	"kscout/kafka/record"
	"kscout/kafka/scan"
	"kscout/kafka/serde"
)

const (
	// pipePatience is how long a read that should end waits for a partition to come back.
	pipePatience = 30 * time.Second
	// maxNewestBytes is how much --newest holds in memory. Beyond it the records are read twice.
	maxNewestBytes = 32 << 20
	outputBuffer   = 256 << 10
)

// pipeFlags are those of -C alone.
type pipeFlags struct {
	consume, exit, ordered, quiet bool
	template                      string
}

func (f *pipeFlags) register(flags *pflag.FlagSet) {
	flags.BoolVarP(&f.consume, "consume", "C", false, "print records instead of opening the explorer")
	flags.BoolVarP(&f.exit, "exit", "e", false, "with -C, end at the offsets seen at the start")
	flags.BoolVar(&f.ordered, "ordered", false, "with -C, merge partitions by time")
	flags.StringVarP(&f.template, "format", "f", `%s\n`, "with -C, print each record by `FORMAT`: %s %S %k %K %t %p %o %T %h %R")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "with -C, print no notices or progress")
}

// refuse reports a flag that the explorer would silently ignore.
func (f *pipeFlags) refuse(flags *pflag.FlagSet) error {
	for _, name := range []string{"exit", "format"} {
		if flags.Changed(name) {
			return fmt.Errorf("-%s needs -C", flags.Lookup(name).Shorthand)
		}
	}
	return nil
}

// consumer prints the hits of scans.
type consumer struct {
	session *session
	out     *bufio.Writer
	status  *statusLine
	// limit is -c, of which printed is used up.
	limit, printed int
	gaps           []scan.Gap
	hidden         int64
	misfits        int
	firstMisfit    error
}

func consume(ctx context.Context, s *session, read *readFlags, pipe *pipeFlags) error {
	if read.topic == "" {
		return errors.New("-C needs a topic: pass -t TOPIC")
	}
	req, err := read.parse(s)
	if err != nil {
		return err
	}
	template, err := format.ParseTemplate(pipe.template)
	if err != nil {
		return fmt.Errorf("-f: %w", err)
	}
	template.Terminal = isTerminal(s.streams.Out)
	template.Key, template.Value = asked(read.keyFormat, req.formats.Key), asked(read.valueFormat, req.formats.Value)

	c := &consumer{session: s, limit: read.count, out: bufio.NewWriterSize(s.streams.Out, outputBuffer), status: newStatusLine(s.streams, pipe.quiet)}
	defer c.status.clear()
	req.Patience = pipePatience
	plan, err := req.Plan(ctx, s.client)
	if err != nil {
		return err
	}
	c.gaps = plan.Gaps
	spec := plan.Spec()
	spec.Ordered, spec.Limit = pipe.ordered, read.count
	spec.Render = func(dst []byte, r *record.Record) ([]byte, error) {
		dst, err := template.Append(dst, r)
		if err != nil {
			err = fmt.Errorf("%s @ %d: %w", r.TopicPartition, r.Offset, err)
		}
		return dst, err
	}
	if req.query != nil {
		spec.Filter = req.query
	}
	switch {
	case read.newest > 0:
		err = c.printNewest(ctx, spec, read.newest)
	case pipe.exit || req.To.Kind != record.Unset:
		_, err = c.run(ctx, spec, c.print)
	case len(plan.Gaps) > 0:
		// It would run on without them, and never get to say so.
		return fmt.Errorf("cannot follow partition %d: %w; -p chooses others, and -e reads what can be read", plan.Gaps[0].Partition, plan.Gaps[0].Err)
	default:
		spec.Direction, spec.Patience, spec.Grow = scan.Follow, scan.Forever, plan.WholeTopic()
		// Interrupting is how a follow is meant to end.
		if _, err = c.run(ctx, spec, c.print); errors.Is(err, context.Canceled) {
			return c.result()
		}
	}
	if err != nil {
		return err
	}
	if req.To.Kind == record.Unset && len(c.gaps) == 0 && !c.full() {
		c.status.notice(c.ending(plan, req.query))
	}
	return c.result()
}

// asked returns nil, which prints raw bytes, unless a format was given on the command line.
func asked(flag string, as serde.Format) *serde.Format {
	if flag == "" {
		return nil
	}
	return &as
}

func (c *consumer) run(ctx context.Context, spec scan.Spec, each func([]scan.Hit) error) (scan.Cut, error) {
	s := scan.Start(ctx, c.session.client, spec)
	defer s.Close()
	for s.Next() {
		if err := each(s.Hits()); err != nil {
			return nil, err
		}
		c.status.update(s, spec.Direction == scan.Follow)
	}
	progress := s.Progress()
	c.gaps, c.hidden = append(c.gaps, progress.Gaps...), progress.Hidden
	return s.Rest(), ctx.Err()
}

func (c *consumer) full() bool { return c.limit > 0 && c.printed >= c.limit }

func (c *consumer) print(hits []scan.Hit) error {
	if len(hits) > 0 {
		c.status.makeWay()
	}
	for i := 0; i < len(hits) && !c.full(); i++ {
		if hits[i].Err != nil {
			if c.misfits++; c.misfits == 1 {
				c.firstMisfit = hits[i].Err
			}
		}
		c.printed++
		if _, err := c.out.Write(hits[i].Text); err != nil {
			return err
		}
	}
	// At once, so that a live stream reaches the next command promptly.
	return c.out.Flush()
}

// printNewest reads backwards to find the n newest hits, and prints them forwards.
func (c *consumer) printNewest(ctx context.Context, spec scan.Spec, n int) error {
	spec.Ordered = true
	backward := spec
	backward.Direction, backward.Limit = scan.Backward, n
	var held []scan.Hit
	size := 0
	oldest, err := c.run(ctx, backward, func(hits []scan.Hit) error {
		const overhead = 80
		for _, hit := range hits {
			if size += len(hit.Text) + overhead; size <= maxNewestBytes {
				hit.Text = slices.Clone(hit.Text)
				held = append(held, hit)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if size <= maxNewestBytes {
		slices.Reverse(held)
		return c.print(held)
	}
	// What the first pass could not count must not be printed by the second.
	for _, gap := range c.gaps {
		if from, read := oldest[gap.TopicPartition]; read {
			oldest[gap.TopicPartition] = max(from, gap.To)
		}
	}
	spec.From = oldest
	_, err = c.run(ctx, spec, c.print)
	return err
}

// ending says why the read is over.
func (c *consumer) ending(plan *scan.Plan, search *query.Query) string {
	text := fmt.Sprintf("end of %s: %s", plan.Topic.Name, format.Plural(c.printed, "record"))
	if search != nil {
		text += " " + search.Explain()
	}
	if remark := plan.Remark(); remark != "" {
		text += "; " + remark
	}
	if c.hidden > 0 {
		text += "; transaction markers and aborted records took " + format.Plural(c.hidden, "offset")
	}
	return text
}

func (c *consumer) result() error {
	if len(c.gaps) == 0 && c.misfits > 0 {
		return fmt.Errorf("%s did not fit the format and went out as text or hex; the first was %w", format.Plural(c.misfits, "record"), c.firstMisfit)
	}
	return scan.Partial(c.gaps)
}
