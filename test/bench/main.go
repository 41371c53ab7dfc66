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
	"strings"
	"syscall"
	"time"

	"kscout/test/cluster"
)

// bench is what every benchmark needs.
type bench struct {
	brokers, kscout, home string
	runs                  int
	shape                 shape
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
	if len(names) == 0 {
		names = []string{"search", "tail", "lag"}
	}
	if !slices.Equal(names, []string{"lag"}) && !cluster.OnLoopback(strings.Split(b.brokers, ",")) {
		return errors.New("-b: the benchmark writes to the cluster, so give one on loopback")
	}

	var err error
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
func (b *bench) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, name, args...)
	command.Env = []string{"HOME=" + b.home, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "LC_ALL=C"}
	return command
}

// peakMiB is the most memory that a finished process, or any child of it, held.
func peakMiB(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak >> 20
	}
	return peak >> 10
}

func percentile(times []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)-1)*percent/100]
}
