package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"kscout/kafka/serde"
)

func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

// released is a config as users have it. Every later version must read it the same.
func released(t *testing.T) (string, *Config) {
	t.Helper()
	text, err := os.ReadFile("testdata/config.toml")
	if err != nil {
		t.Fatal(err)
	}
	config, err := load(t, string(text))
	if err != nil {
		t.Fatal(err)
	}
	return string(text), config
}

func TestChoose(t *testing.T) {
	_, config := released(t)
	for _, c := range []struct {
		name    string
		brokers []string
		want    Context
	}{
		{"", nil, Context{Name: "prod", Brokers: []string{"kafka-1:9092", "kafka-2:9092"}, ReadOnly: true, Color: "red"}},
		{"dev", nil, Context{Name: "dev", Brokers: []string{"localhost:9092"}}},
		{"dev", []string{"other:1"}, Context{Name: "dev", Brokers: []string{"other:1"}}},
		{"", []string{"other:1"}, Context{Brokers: []string{"other:1"}}},
		{"", []string{"KAFKA-2"}, Context{Brokers: []string{"KAFKA-2"}, ReadOnly: true}},
	} {
		if got, err := config.Choose(c.name, c.brokers); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q %v: got %+v, %v", c.name, c.brokers, got, err)
		}
	}
	if _, err := config.Choose("stage", nil); err == nil || !strings.Contains(err.Error(), "dev, prod") {
		t.Errorf("an unknown context: got %v", err)
	}
}

func TestTopicRulesMatchWholeNames(t *testing.T) {
	_, config := released(t)
	for topic, want := range map[string]serde.Formats{
		"sensors.raw": {Key: serde.Int64, Value: serde.MessagePack}, "my-sensors": {Value: serde.String},
	} {
		if got := config.Formats(topic); got != want {
			t.Errorf("%s: got %v, want %v", topic, got, want)
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	clean, want := released(t)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "BOM": "\ufeff" + clean, "UTF-16": wide} {
		got, err := load(t, text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if got.Path = want.Path; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"[context.a]\nbrokers = [\"b\"]\nreadonly = true": "config.toml:3: unknown key context.a.readonly",
		"[[mask]]\nfields = [\"card\"]":                   "config.toml:1: unknown key mask",
		"[context.a]\nread_only = \"yes\"":                "config.toml:2: ",
		"\n\ndefault_context = prod":                      "config.toml:3: ",
		"[context.a]":                                     "context.a.brokers",
		"[context.a]\nbrokers = [\"b\"]\ncolor = \"x\"":   "context.a.color",
		"default_context = \"a\"":                         `no context "a"`,
		"[[topic]]\nmatch = \"(\"":                        "missing closing )",
		"[[topic]]\nvalue_format = \"yaml\"":              `unknown format "yaml"`,
		strings.Repeat("#", maxFileBytes+1):               "larger than 4 MiB",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestOnlyTheUsualFileMayBeMissing(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if _, err := Load(""); err != nil {
		t.Error(err)
	}
	if _, err := Load(filepath.Join(t.TempDir(), "none.toml")); err == nil {
		t.Error("a named file that is missing was accepted")
	}
}
