// Command bench measures the built binary beside its peers. See docs/performance.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"kscout/test/cluster"
	"kscout/test/terminal"
)

// The benchmark runs itself under these names.
const (
	stockLoopCommand = "stock-loop"
	weighCommand     = "weigh"
)

// bench is what every benchmark needs.
type bench struct {
	brokers, self, kscout, home string
	runs                        int
	shape                       shape
}

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var b bench
	flag.StringVar(&b.brokers, "b", "", "the broker list that test/broker/kafka.sh printed")
	flag.IntVar(&b.runs, "runs", 7, "timed runs of each command")
	b.shape.register()
	flag.Parse()
	names := flag.Args()
	if len(names) > 0 && names[0] == stockLoopCommand {
		return stockLoop(ctx, b.brokers, names[1], names[2])
	}
	if len(names) > 0 && names[0] == weighCommand {
		return weigh(ctx, names[1:])
	}
	if len(names) == 0 {
		names = []string{"search", "tail", "lag"}
	}
	if !slices.Equal(names, []string{"lag"}) && !cluster.OnLoopback(strings.Split(b.brokers, ",")) {
		return errors.New("-b: the benchmark writes to the cluster, so give one on loopback")
	}

	var err error
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if b.home, err = os.MkdirTemp("", "kscout-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.home)
	b.kscout = filepath.Join(b.home, "kscout")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", b.kscout, "kscout").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	fmt.Printf("%d cores, %s/%s\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	benchmarks := map[string]func(context.Context) error{"search": b.search, "tail": b.tail, "lag": b.lag}
	for _, name := range names {
		benchmark, known := benchmarks[name]
		if !known {
			return fmt.Errorf("unknown benchmark %q: they are search, tail and lag", name)
		}
		if err := benchmark(ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// command runs with a home of its own, so that no config of the user's applies.
func (b *bench) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, b.self, append([]string{weighCommand}, args...)...)
	command.Env = []string{"HOME=" + b.home, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "LC_ALL=C"}
	return command
}

// weigh runs a command and notes its peak memory. It is a process of its own
// because a child's peak starts at the size of its parent.
func weigh(ctx context.Context, args []string) error {
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		return err
	}
	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" {
		peak >>= 10
	}
	return os.WriteFile(filepath.Join(os.Getenv("HOME"), "peak"), fmt.Append(nil, peak), 0o600)
}

// peakMiB is the most memory that any one process of the last command held.
func (b *bench) peakMiB() (int, error) {
	text, err := os.ReadFile(filepath.Join(b.home, "peak"))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(text))
}

// quit ends the explorer and returns its peak memory.
func (b *bench) quit(term *terminal.Terminal) (int, error) {
	if err := term.Type("q"); err != nil {
		return 0, err
	}
	if _, err := term.Wait(cluster.Patience); err != nil {
		return 0, err
	}
	return b.peakMiB()
}

func percentile(times []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)-1)*percent/100]
}
