package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"kscout/kafka"
	"kscout/kafka/query"
	"kscout/kafka/record"
	"kscout/kafka/scan"
	"kscout/kafka/serde"
)

// readFlags say which records to read. -C and the explorer's first view share them.
type readFlags struct {
	flags *pflag.FlagSet

	topic, partitions, from, to, where string
	keyFormat, valueFormat             string
	count, newest                      int
	uncommitted, trustTimestamps       bool
}

func (f *readFlags) register(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringVarP(&f.topic, "topic", "t", "", "read `TOPIC`")
	flags.StringVarP(&f.partitions, "partition", "p", "", "read only the partitions in `LIST`, such as 2 or 0,3-5")
	flags.IntVarP(&f.count, "count", "c", 0, "stop after `N` records")
	flags.StringVar(&f.from, "from", "", "start at `POS`: earliest, latest, 400, 0:400, -100, -15m, @14:30, a date, group:NAME")
	flags.StringVar(&f.to, "to", "", "end just before `POS`")
	flags.IntVar(&f.newest, "newest", 0, "read the `N` newest records of the whole topic, oldest first")
	flags.StringVar(&f.where, "where", "", "keep records that hold `TEXT`; all lower case ignores case")
	flags.StringVar(&f.keyFormat, "key-format", "", "decode keys as `FORMAT`")
	flags.StringVar(&f.valueFormat, "value-format", "", "decode values as `FORMAT`: auto, string, json, hex, base64, int32, uuid, msgpack, ...")
	flags.BoolVar(&f.uncommitted, "uncommitted", false, "read open and aborted transactions too")
	flags.BoolVar(&f.trustTimestamps, "trust-timestamps", false, "with a time in --to, end each partition at its first later record")
}

// request is readFlags, checked and parsed.
type request struct {
	scan.Range
	formats serde.Formats
	query   *query.Query
}

func (f *readFlags) parse(s *session) (request, error) {
	r := request{Range: scan.Range{Topic: f.topic, TrustTimestamps: f.trustTimestamps}, formats: s.config.Formats(f.topic)}
	if f.uncommitted {
		r.Isolation = kafka.ReadUncommitted
	}
	now := time.Now().In(s.zone)
	for _, step := range []struct {
		flag  string
		parse func() error
	}{
		{"partition", func() (err error) { r.Partitions, err = record.ParsePartitions(f.partitions); return }},
		{"from", func() (err error) { r.From, err = record.ParsePosition(f.from, now); return }},
		{"to", func() (err error) { r.To, err = record.ParsePosition(f.to, now); return }},
		{"key-format", func() (err error) { r.formats.Key, err = serde.ParseFormat(f.keyFormat); return }},
		{"value-format", func() (err error) { r.formats.Value, err = serde.ParseFormat(f.valueFormat); return }},
		{"where", func() (err error) { r.query, err = query.Parse(f.where, r.formats); return }},
		{"count", func() error { return atLeast(f.count, 0) }},
		{"newest", func() error { return atLeast(f.newest, 1) }},
	} {
		if !f.flags.Changed(step.flag) {
			continue
		}
		if f.topic == "" {
			return r, fmt.Errorf("--%s needs a topic: pass -t TOPIC", step.flag)
		}
		if err := step.parse(); err != nil {
			return r, fmt.Errorf("--%s: %w", step.flag, err)
		}
	}
	if r.From.After(r.To) {
		return r, errors.New("--from is after --to")
	}
	return r, nil
}

func atLeast(n, least int) error {
	if n < least {
		return fmt.Errorf("%d is less than %d", n, least)
	}
	return nil
}
