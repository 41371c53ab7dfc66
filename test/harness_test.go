// Package test runs the built binary: in pipes, and in a pseudo-terminal.
package test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	// Imported so that go test sees a change in the program, and does not reuse a result.
	_ "kscout/cli"
	"kscout/test/cluster"
	"kscout/test/terminal"
)

var binary string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "kscout-test")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "kscout")
	if out, err := exec.Command("go", "build", "-o", binary, "kscout").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, out))
	}
	m.Run()
}

// noon is a fixed moment for records whose time shows on screen.
var noon = time.Date(2025, 6, 1, 12, 0, 0, 0, time.UTC)

func command(t *testing.T, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), binary, args...)
	command.Env = []string{"HOME=" + t.TempDir(), "TERM=xterm-256color", "LANG=C.UTF-8", "TZ=UTC"}
	return command
}

type result struct {
	out, err string
	status   int
}

func run(t *testing.T, args ...string) result {
	t.Helper()
	command := command(t, args...)
	var out, errOut bytes.Buffer
	command.Stdout, command.Stderr = &out, &errOut
	cluster.Must(t, command.Start())
	defer time.AfterFunc(cluster.Patience, func() { _ = command.Process.Kill() }).Stop()
	_ = command.Wait()
	return result{out.String(), errOut.String(), command.ProcessState.ExitCode()}
}

// consume runs -C on a topic, and wants it to succeed.
func consume(t *testing.T, c *cluster.Cluster, topic *cluster.Topic, args ...string) result {
	t.Helper()
	r := run(t, append([]string{"-C", "-b", c.Address(), "-t", topic.Name}, args...)...)
	if r.status != 0 {
		t.Fatalf("%v: exit status %d: %s", args, r.status, r.err)
	}
	return r
}

func (r result) wantLines(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(strings.Fields(r.out), " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func (r result) wantNotice(t *testing.T, want string) {
	t.Helper()
	if !strings.Contains(r.err, want) {
		t.Errorf("stderr is %q, want %q in it", r.err, want)
	}
}

// explorer is the binary in a terminal.
type explorer struct {
	*terminal.Terminal
	t *testing.T
}

func start(t *testing.T, width, height int, command *exec.Cmd) *explorer {
	t.Helper()
	term, err := terminal.Start(command, width, height)
	cluster.Must(t, err)
	t.Cleanup(term.Close)
	return &explorer{term, t}
}

// explore opens the explorer at 80x24.
func explore(t *testing.T, c *cluster.Cluster, args ...string) *explorer {
	t.Helper()
	return start(t, 80, 24, command(t, append([]string{"-b", c.Address()}, args...)...)).see("kscout")
}

func (e *explorer) press(keys ...string) *explorer {
	e.t.Helper()
	cluster.Must(e.t, e.Type(keys...))
	return e
}

func (e *explorer) until(what string, test func(screen string) bool) string {
	e.t.Helper()
	screen, err := e.Await(cluster.Patience, test)
	if err != nil {
		e.t.Fatalf("waiting for %s: %v", what, err)
	}
	return screen
}

// see waits for one screen that matches every pattern.
func (e *explorer) see(patterns ...string) *explorer {
	e.t.Helper()
	compiled := make([]*regexp.Regexp, len(patterns))
	for i, pattern := range patterns {
		compiled[i] = regexp.MustCompile(pattern)
	}
	e.until(fmt.Sprintf("%q", patterns), func(screen string) bool {
		return !slices.ContainsFunc(compiled, func(r *regexp.Regexp) bool { return !r.MatchString(screen) })
	})
	return e
}

// gone waits until the screen no longer matches.
func (e *explorer) gone(pattern string) *explorer {
	e.t.Helper()
	e.until("no "+pattern, func(screen string) bool { return !regexp.MustCompile(pattern).MatchString(screen) })
	return e
}

// Values in these tests look like v12 or v3.12, so that they can be picked off the screen.
var value = regexp.MustCompile(`\bv\d+(?:\.\d+)?\b`)

// rows waits until exactly these values are listed.
func (e *explorer) rows(want ...string) *explorer {
	e.t.Helper()
	e.until(fmt.Sprint("the rows ", want), func(screen string) bool { return slices.Equal(value.FindAllString(screen, -1), want) })
	return e
}

// values is v<from> up to v<to-1>.
func values(from, to int) []string {
	var all []string
	for i := from; i < to; i++ {
		all = append(all, fmt.Sprint("v", i))
	}
	return all
}

// numbered writes v0, v1 and so on a second apart, to each partition in turn.
func numbered(c *cluster.Cluster, partitions int32, n int) *cluster.Topic {
	topic := c.Topic(partitions)
	var records []*kgo.Record
	for i, text := range values(0, n) {
		records = append(records, cluster.Record(int32(i)%partitions, text, noon.Add(time.Duration(i)*time.Second)))
	}
	topic.Produce(records...)
	return topic
}

// field moves a form's focus down to a field.
func (e *explorer) field(label string) *explorer {
	e.t.Helper()
	focused := regexp.MustCompile(`│▸ (\S+(?: \S+)*)  `)
	for at := ""; at != label; {
		before := at
		e.until("a field of the form", func(screen string) bool {
			if found := focused.FindStringSubmatch(screen); found != nil && strings.Contains(screen, "esc cancel") {
				at = found[1]
			}
			return at != before
		})
		if at != label {
			e.press(terminal.Down)
		}
	}
	return e
}
