package keymap

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Interrupt quits from anywhere, a text field included, and cannot be rebound.
const Interrupt = "ctrl+c"

// keyName is how the terminal's keys are spelt. A shifted character is itself: T, not shift+t.
var keyName = regexp.MustCompile(`^(?:[^\s\pC]|(?:ctrl\+)?(?:alt\+)?(?:[^\s\pC\p{Lu}]|(?:shift\+)?(?:` +
	`up|down|left|right|pgup|pgdown|home|end|enter|esc|tab|space|backspace|delete|insert|f[1-9]|f1[0-2])))$`)

// Map is the action table with the user's keys applied.
type Map struct {
	entries []Entry
	actions map[string]Action
}

// New applies [keys]. The user's keys replace an action's defaults, and are
// taken away from any other action that has them by default.
func New(overrides map[string][]string) (*Map, error) {
	m := &Map{entries: slices.Clone(table), actions: map[string]Action{}}
	for _, id := range slices.Sorted(maps.Keys(overrides)) {
		if m.Entry(Action(id)).Action == "" {
			return nil, fmt.Errorf("keys.%s: there is no such action; the actions are %s", id, strings.Join(ids(), ", "))
		}
		for _, key := range overrides[id] {
			other, taken := m.actions[key]
			switch {
			case key == Interrupt:
				return nil, fmt.Errorf("keys.%s: %s always quits", id, key)
			case !keyName.MatchString(key):
				return nil, fmt.Errorf("keys.%s: %q is not a key; write a character or a name such as pgup, f5 or ctrl+t", id, key)
			case taken && other != Action(id):
				return nil, fmt.Errorf("keys.%s: %q is also the key of %s", id, key, other)
			}
			m.actions[key] = Action(id)
		}
	}
	for i := range m.entries {
		entry := &m.entries[i]
		if keys, overridden := overrides[string(entry.Action)]; overridden {
			entry.Keys = keys
			continue
		}
		entry.Keys = slices.DeleteFunc(slices.Clone(entry.Keys), func(key string) bool { return m.actions[key] != "" })
		for _, key := range entry.Keys {
			m.actions[key] = entry.Action
		}
	}
	return m, nil
}

func ids() []string {
	ids := make([]string, len(table))
	for i, entry := range table {
		ids[i] = string(entry.Action)
	}
	return ids
}

// Action returns what a key does, or "".
func (m *Map) Action(key string) Action { return m.actions[key] }

// Entries returns the table in order.
func (m *Map) Entries() []Entry { return m.entries }

// Entry returns one row of the table.
func (m *Map) Entry(action Action) Entry {
	for _, entry := range m.entries {
		if entry.Action == action {
			return entry
		}
	}
	return Entry{}
}

// Key names an action in a hint: its first key, or its palette command if it has none.
func (m *Map) Key(action Action) string {
	if keys := m.Entry(action).Keys; len(keys) > 0 {
		return keys[0]
	}
	return ":" + string(action)
}

// Reference is the table as Markdown, for the manual.
func (m *Map) Reference() string {
	var out strings.Builder
	var section Section
	for _, entry := range m.entries {
		if entry.Section != section {
			section = entry.Section
			fmt.Fprintf(&out, "\n## %s\n\n| Keys | Action | Does |\n|---|---|---|\n", section)
		}
		fmt.Fprintf(&out, "| `%s` | `%s` | %s |\n", strings.Join(entry.Keys, "` `"), entry.Action, entry.Help)
	}
	return out.String()
}
