package keymap

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write docs/keys.md")

func TestEveryDefaultKeyHasOneAction(t *testing.T) {
	seen := map[string]Action{}
	for _, entry := range table {
		for _, key := range entry.Keys {
			if other, taken := seen[key]; taken || !keyName.MatchString(key) {
				t.Errorf("%s: key %q is malformed, or also that of %q", entry.Action, key, other)
			}
			seen[key] = entry.Action
		}
	}
}

func TestTheUsersKeysWin(t *testing.T) {
	keys, err := New(map[string][]string{"tail": {"f", "ctrl+t"}})
	if err != nil {
		t.Fatal(err)
	}
	if keys.Action("f") != Tail || keys.Action("ctrl+t") != Tail || keys.Action("t") != "" || keys.Key(Filter) != ":filter" {
		t.Errorf("f=%q ctrl+t=%q t=%q, and filter is on %q", keys.Action("f"), keys.Action("ctrl+t"), keys.Action("t"), keys.Key(Filter))
	}
}

func TestBadBindingsNameTheCause(t *testing.T) {
	for want, overrides := range map[string]map[string][]string{
		"keys.tial: there is no such action": {"tial": {"t"}},
		`"control-t" is not a key`:           {"tail": {"control-t"}},
		`"shift+t" is not a key`:             {"tail": {"shift+t"}},
		"also the key of seek":               {"tail": {"x"}, "seek": {"x"}},
		"always quits":                       {"tail": {"ctrl+c"}},
	} {
		if _, err := New(overrides); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheReferenceIsCurrent(t *testing.T) {
	const path = "../docs/keys.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	keys, err := New(nil)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), "\n## ")
	want := introduction + keys.Reference()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("docs/keys.md is out of date: run go test ./keymap -update")
	}
}
