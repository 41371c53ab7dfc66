package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"kscout/config"
	"kscout/kafka"
	"kscout/keymap"
)

// globalFlags are those that every command takes.
type globalFlags struct {
	streams               Streams
	brokers               []string
	context, config, zone string
	readOnly, ascii       bool
}

func (g *globalFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&g.brokers, "brokers", "b", nil, "bootstrap brokers, as `HOST:PORT,...`")
	flags.StringVar(&g.context, "context", "", "use the context `NAME` from the config")
	flags.StringVar(&g.config, "config", "", "read the config from `FILE`")
	flags.StringVar(&g.zone, "tz", "", "show and read times in `ZONE`, such as UTC, Asia/Seoul or +09:00")
	flags.BoolVar(&g.readOnly, "read-only", false, "refuse every write")
	flags.BoolVar(&g.ascii, "ascii", false, "draw with ASCII characters only")
}

// session is what a command works with. Whoever opens one closes its client.
type session struct {
	streams Streams
	config  *config.Config
	keys    *keymap.Map
	context config.Context
	client  *kafka.Client
	zone    *time.Location
	ascii   bool
}

func (g *globalFlags) connect() (*session, error) {
	return g.connectTo(func(file *config.Config) (config.Context, error) {
		return file.Choose(g.context, config.SplitBrokers(g.brokers...))
	})
}

func (g *globalFlags) connectTo(choose func(*config.Config) (config.Context, error)) (*session, error) {
	s := &session{streams: g.streams, ascii: g.ascii}
	var err error
	if s.zone, err = parseZone(g.zone); err != nil {
		return nil, err
	}
	if s.config, err = config.Load(g.config); err != nil {
		return nil, err
	}
	if s.keys, err = keymap.New(s.config.Keys); err != nil {
		return nil, fmt.Errorf("%s: %w", s.config.Path, err)
	}
	if s.context, err = choose(s.config); err != nil {
		return nil, err
	}
	s.context.ReadOnly = s.context.ReadOnly || g.readOnly
	s.client, err = kafka.Connect(kafka.Config{Brokers: s.context.Brokers})
	return s, err
}

func parseZone(name string) (*time.Location, error) {
	switch strings.ToLower(name) {
	case "", "local":
		return time.Local, nil
	case "utc", "z":
		return time.UTC, nil
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if at, err := time.Parse(layout, name); err == nil {
			_, seconds := at.Zone()
			return time.FixedZone(at.Format("-07:00"), seconds), nil
		}
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("--tz: unknown zone %q; write a name such as UTC or Asia/Seoul, or an offset such as +09:00", name)
	}
	return zone, nil
}
