package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"kscout/kafka/format"
	"kscout/kafka/lag"
	"kscout/kafka/monitor"
	"kscout/kafka/worker"
)

const leastInterval = 100 * time.Millisecond

// lagCommand is kscout lag.
type lagCommand struct {
	json, watch, waits         bool
	waitBelow                  int64
	interval, timeout, observe time.Duration

	session *session
	groups  []string
	monitor *monitor.Monitor
}

func newLag(global *globalFlags) *cobra.Command {
	var c lagCommand
	cmd := &cobra.Command{
		Use:   "lag [GROUP...]",
		Short: "Show consumer-group lag, and say whether it matters",
		Example: `  kscout lag                                  every group, worst first
  kscout lag billing --observe 40s            one group's partitions, watched long enough for a verdict
  kscout lag --watch
  kscout lag billing --wait-below 100 --timeout 10m`,
		RunE: func(cmd *cobra.Command, groups []string) (err error) {
			c.waits = cmd.Flags().Changed("wait-below")
			if err := c.check(cmd.Flags().Changed("timeout")); err != nil {
				return err
			}
			if c.session, err = global.connect(); err != nil {
				return err
			}
			defer c.session.client.Close()
			c.groups = slices.Compact(slices.Sorted(slices.Values(groups)))
			c.monitor = monitor.New(c.session.client, c.groups...)
			return c.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&c.json, "json", false, "print a JSON array; with --watch, one on each line")
	flags.DurationVar(&c.observe, "observe", 0, "watch for this long before printing, so that trends and stalls can be judged")
	flags.BoolVar(&c.watch, "watch", false, "print again after every interval")
	flags.Int64Var(&c.waitBelow, "wait-below", 0, "wait until each group's lag is below `N`")
	flags.DurationVar(&c.timeout, "timeout", 5*time.Minute, "with --wait-below, fail after this long; 0 waits without end")
	flags.DurationVar(&c.interval, "interval", 2*time.Second, "the pause between samples")
	return cmd
}

func (c *lagCommand) check(hasTimeout bool) error {
	switch {
	case c.waits && c.waitBelow < 1:
		return errors.New("--wait-below: no lag is below that; 1 waits until everything is read")
	case hasTimeout && !c.waits:
		return errors.New("--timeout needs --wait-below")
	case c.observe != 0 && (c.watch || c.waits):
		return errors.New("--observe prints once, so it does not go with --watch or --wait-below")
	case c.interval < leastInterval:
		return fmt.Errorf("--interval: the least is %s", leastInterval)
	case c.timeout < 0 || c.observe < 0:
		return errors.New("a duration cannot be negative")
	}
	return nil
}

func (c *lagCommand) sample(ctx context.Context) (*lag.Snapshot, error) {
	return c.monitor.Sample(ctx, monitor.Focus{Everything: true})
}

func (c *lagCommand) run(ctx context.Context) error {
	began := time.Now()
	limited := ctx
	if c.waits && c.timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	// The first sample must work. Later ones may fail, since outlasting trouble is the point of watching.
	snapshot, err := c.sample(limited)
	if err != nil {
		return err
	}
	if missing := c.missing(snapshot); missing != nil && !c.waits && snapshot.Err == nil {
		return cmp.Or(missing, c.print(snapshot))
	}
	status := newStatusLine(c.session.streams, false)
	defer status.clear()
	for {
		obstacle := err
		switch {
		case c.waits && err == nil:
			if obstacle = c.notBelow(snapshot); obstacle == nil {
				status.clear()
				return c.print(snapshot)
			}
		case !c.waits && !c.watch && time.Since(began) >= c.observe:
			status.clear()
			return cmp.Or(err, c.incomplete(snapshot), c.print(snapshot))
		}
		if err := c.report(status, snapshot, obstacle, err != nil); err != nil && c.waits {
			// Not the closed pipe, which counts as success.
			return fmt.Errorf("the output was closed while waiting: %w", obstacle)
		} else if err != nil {
			return err
		}
		if worker.Sleep(limited, c.interval) {
			var next *lag.Snapshot
			if next, err = c.sample(limited); err == nil {
				snapshot = next
			}
		}
		switch {
		case ctx.Err() != nil && c.watch && !c.waits:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case limited.Err() != nil:
			status.clear()
			return cmp.Or(fmt.Errorf("timed out after %s: %w", c.timeout, obstacle), c.print(snapshot))
		}
	}
}

// report shows a sample that is not the last.
func (c *lagCommand) report(status *statusLine, snapshot *lag.Snapshot, obstacle error, failed bool) error {
	switch {
	case failed:
		status.notice(obstacle.Error())
	case c.watch:
		return c.print(snapshot)
	case obstacle != nil:
		status.progress("waiting: " + obstacle.Error())
	default:
		status.progress("observing")
	}
	return nil
}

func (c *lagCommand) print(snapshot *lag.Snapshot) error {
	out := c.session.streams.Out
	if c.json {
		return writeLagJSON(out, snapshot.Reports)
	}
	heading := ""
	if c.watch {
		if heading = time.Now().In(c.session.zone).Format("2006-01-02 15:04:05 MST") + "\n"; isTerminal(out) {
			heading = ansi.CursorHomePosition + ansi.EraseEntireScreen + heading
		} else {
			heading = "\n" + heading
		}
	}
	_, err := fmt.Fprint(out, heading+lagTables(snapshot.Reports, len(c.groups) > 0))
	return err
}

func (c *lagCommand) missing(snapshot *lag.Snapshot) error {
	for _, group := range c.groups {
		if snapshot.Report(group) == nil {
			return fmt.Errorf("group %q does not exist, or you may not see it", group)
		}
	}
	return nil
}

// incomplete says what the snapshot lacks.
func (c *lagCommand) incomplete(snapshot *lag.Snapshot) error {
	if err := cmp.Or(snapshot.Err, c.missing(snapshot)); err != nil {
		return err
	}
	for _, r := range snapshot.Reports {
		if r.Err != nil {
			return fmt.Errorf("no figures for group %q: %w", r.Name, r.Err)
		}
		for _, p := range r.Partitions {
			if p.Err != nil {
				return fmt.Errorf("no figures for %s of group %q: %w", p.TopicPartition, r.Name, p.Err)
			}
		}
	}
	return nil
}

// notBelow says why the wait goes on. A lag that is not known is never taken for a small one.
func (c *lagCommand) notBelow(snapshot *lag.Snapshot) error {
	if err := c.incomplete(snapshot); err != nil {
		return err
	}
	for _, r := range snapshot.Reports {
		switch {
		case r.Lag >= c.waitBelow:
			return fmt.Errorf("the lag of group %q is %s", r.Name, format.Number(r.Lag))
		case r.Measured == 0 && len(c.groups) > 0:
			return fmt.Errorf("group %q has no commit", r.Name)
		}
		for _, p := range r.Partitions {
			if !p.HasCommit && p.End > p.Start {
				return fmt.Errorf("group %q has no commit in %s, which holds records", r.Name, p.TopicPartition)
			}
		}
	}
	return nil
}
