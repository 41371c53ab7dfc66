package cluster

import (
	"flag"
	"fmt"
	"testing"
)

// Seed makes rapid's properties the same on every run, unless flags say otherwise.
func Seed(t testing.TB, checks int) {
	t.Helper()
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]int{"rapid.seed": 1, "rapid.checks": checks} {
		if !given[name] {
			// Through the value, so that the flag does not count as given next time.
			Must(t, flag.Lookup(name).Value.Set(fmt.Sprint(value)))
		}
	}
}
