// Package config reads config.toml into plain data.
package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"kscout/kafka/serde"
)

// Config is the whole file. The zero value is what no file means.
type Config struct {
	DefaultContext string              `toml:"default_context"`
	Contexts       map[string]Context  `toml:"context"`
	Topics         []Topic             `toml:"topic"`
	Keys           map[string][]string `toml:"keys"`
	// Path is the file that was read, if there was one.
	Path string `toml:"-"`
}

// Context is one cluster.
type Context struct {
	// Name is empty for a cluster given by -b alone.
	Name     string   `toml:"-"`
	Brokers  []string `toml:"brokers"`
	ReadOnly bool     `toml:"read_only"`
	Color    Color    `toml:"color"`
}

// Color marks a context in the explorer. It is empty or one of Colors.
type Color string

// Colors are the colours that every terminal has, in the terminal's own order.
var Colors = []Color{"red", "green", "yellow", "blue", "magenta", "cyan"}

// Topic sets how some topics are shown.
type Topic struct {
	Match       Pattern     `toml:"match"`
	KeyFormat   *FormatName `toml:"key_format"`
	ValueFormat *FormatName `toml:"value_format"`
}

// FormatName is a format as the file spells it.
type FormatName struct{ serde.Format }

// Pattern is a regular expression for a whole name. The zero value matches every name.
type Pattern struct{ whole *regexp.Regexp }

// UnmarshalText compiles the expression.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	if _, err = regexp.Compile(string(text)); err == nil {
		p.whole, err = regexp.Compile(`^(?:` + string(text) + `)$`)
	}
	return err
}

// Matches reports whether the pattern covers all of name.
func (p Pattern) Matches(name string) bool { return p.whole == nil || p.whole.MatchString(name) }

// Formats returns a topic's formats. For each, the first rule that sets it wins.
func (c *Config) Formats(topic string) serde.Formats {
	var formats serde.Formats
	for _, rule := range slices.Backward(c.Topics) {
		if rule.KeyFormat != nil && rule.Match.Matches(topic) {
			formats.Key = rule.KeyFormat.Format
		}
		if rule.ValueFormat != nil && rule.Match.Matches(topic) {
			formats.Value = rule.ValueFormat.Format
		}
	}
	return formats
}

// Choose picks the cluster for --context and -b, either of which may be empty.
func (c *Config) Choose(name string, brokers []string) (Context, error) {
	if name == "" && len(brokers) == 0 {
		if name = c.DefaultContext; name == "" {
			return Context{}, errors.New("no cluster to open: pass -b HOST:PORT or --context NAME, or try: kscout demo")
		}
	}
	chosen, found := c.Contexts[name]
	if name != "" && !found {
		return Context{}, c.unknownContext(name)
	}
	if chosen.Name = name; len(brokers) > 0 {
		chosen.Brokers = brokers
	}
	// Naming a protected cluster by address is no way around its protection.
	for _, other := range c.Contexts {
		if other.ReadOnly && slices.ContainsFunc(brokers, other.hasBroker) {
			chosen.ReadOnly = true
		}
	}
	return chosen, nil
}

func (c Context) hasBroker(address string) bool {
	plain := func(address string) string { return strings.TrimSuffix(strings.ToLower(address), ":9092") }
	return slices.ContainsFunc(c.Brokers, func(own string) bool { return plain(own) == plain(address) })
}

func (c *Config) unknownContext(name string) error {
	if len(c.Contexts) == 0 {
		return fmt.Errorf("there is no context %q: the config has none", name)
	}
	return fmt.Errorf("there is no context %q: the config has %s", name, strings.Join(slices.Sorted(maps.Keys(c.Contexts)), ", "))
}

func (c *Config) validate() error {
	for _, name := range slices.Sorted(maps.Keys(c.Contexts)) {
		context := c.Contexts[name]
		if context.Brokers = SplitBrokers(context.Brokers...); len(context.Brokers) == 0 {
			return fmt.Errorf("context.%s.brokers: give at least one HOST:PORT", name)
		}
		if context.Color = Color(strings.ToLower(string(context.Color))); context.Color != "" && !slices.Contains(Colors, context.Color) {
			return fmt.Errorf("context.%s.color: %q is not one of %v", name, context.Color, Colors)
		}
		c.Contexts[name] = context
	}
	if _, found := c.Contexts[c.DefaultContext]; c.DefaultContext != "" && !found {
		return fmt.Errorf("default_context: %w", c.unknownContext(c.DefaultContext))
	}
	return nil
}

// SplitBrokers takes apart lists such as "a:9092, PLAINTEXT://b:9092".
func SplitBrokers(lists ...string) []string {
	var brokers []string
	for _, list := range lists {
		for address := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
			if scheme, rest, found := strings.Cut(address, "://"); found && strings.EqualFold(scheme, "plaintext") {
				address = rest
			}
			brokers = append(brokers, address)
		}
	}
	return brokers
}
