package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"kscout/test/cluster"
	"kscout/test/terminal"
)

var (
	tailRate = flag.Int("rate", 50_000, "records a second for the tail")
	tailTime = flag.Duration("tail", 30*time.Second, "how long to tail")
	// Each key is the time at which its record was handed to the producer.
	sentKey = regexp.MustCompile(`t(\d{13})`)
)

func (b *bench) tail(ctx context.Context) error {
	topic := cluster.Name("bench")
	client, remove, err := b.producer(ctx, topic)
	if err != nil {
		return err
	}
	defer remove()
	if err := client.ProduceSync(ctx, kgo.StringRecord("first")).FirstErr(); err != nil {
		return err
	}
	term, err := terminal.Start(b.command(ctx, b.kscout, "-b", b.brokers, "-t", topic), 120, 35)
	if err != nil {
		return err
	}
	defer term.Close()
	if err := awaitText(term, "end of log"); err != nil {
		return err
	}
	idleKeys, err := keyTimes(term, 5*time.Second, func() {})
	if err != nil {
		return err
	}
	if err := typeAndAwait(term, "t", "tailing"); err != nil {
		return err
	}

	writing, stop := context.WithCancel(ctx)
	var wait sync.WaitGroup
	defer wait.Wait()
	defer stop()
	var written atomic.Int64
	began := time.Now()
	wait.Go(func() { flood(writing, client, &written) })
	if _, err := term.Await(cluster.Patience, sentKey.MatchString); err != nil {
		return err
	}

	// First only watching, for the bytes sent, and then with keys as well.
	var behind []time.Duration
	look := func() {
		if keys := sentKey.FindAllStringSubmatch(term.Screen(), -1); keys != nil {
			sent, _ := strconv.ParseInt(keys[len(keys)-1][1], 10, 64)
			behind = append(behind, time.Since(time.UnixMilli(sent)))
		}
	}
	before, quiet := len(term.Output()), time.Now()
	for ; time.Since(quiet) < *tailTime/2; time.Sleep(50 * time.Millisecond) {
		look()
	}
	bytesPerSecond := float64(len(term.Output())-before) / time.Since(quiet).Seconds()
	busyKeys, err := keyTimes(term, *tailTime/2, look)
	if err != nil {
		return err
	}
	rate := float64(written.Load()) / time.Since(began).Seconds()
	peak, err := b.quit(term)
	if err != nil {
		return err
	}

	spread := func(times []time.Duration) string {
		return fmt.Sprintf("median %d ms, 99th percentile %d ms, most %d ms (%d samples)",
			percentile(times, 50).Milliseconds(), percentile(times, 99).Milliseconds(), percentile(times, 100).Milliseconds(), len(times))
	}
	fmt.Printf("\ntail of %.0f records a second for %s, at 120x35\n", rate, *tailTime)
	fmt.Printf("  age of the newest row   %s\n  key to screen, tailing  %s\n  key to screen, idle     %s\n", spread(behind), spread(busyKeys), spread(idleKeys))
	fmt.Printf("  peak memory             %d MiB\n  to the terminal         %.0f bytes a second\n", peak, bytesPerSecond)
	return nil
}

func flood(ctx context.Context, client *kgo.Client, written *atomic.Int64) {
	random := rand.New(rand.NewPCG(3, 4))
	values := make([][]byte, 10_000)
	for i := range values {
		values[i] = order(random, i, "")
	}
	for began, sent := time.Now(), 0; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		for due := int(time.Since(began).Seconds() * float64(*tailRate)); sent < due && ctx.Err() == nil; sent++ {
			r := &kgo.Record{Key: fmt.Appendf(nil, "t%d-%d", time.Now().UnixMilli(), sent%100), Value: values[sent%len(values)]}
			client.Produce(ctx, r, func(_ *kgo.Record, err error) {
				if err == nil {
					written.Add(1)
				}
			})
		}
	}
}

// keyTimes opens and closes the seek prompt, which leaves a tail running, and times each key.
func keyTimes(term *terminal.Terminal, span time.Duration, between func()) ([]time.Duration, error) {
	var times []time.Duration
	for began := time.Now(); time.Since(began) < span || len(times)%2 == 1; between() {
		open := len(times)%2 == 0
		key := terminal.Escape
		if open {
			key = "o"
		}
		pressed := time.Now()
		if err := term.Type(key); err != nil {
			return nil, err
		}
		if _, err := term.Await(cluster.Patience, func(screen string) bool { return strings.Contains(screen, "seek:") == open }); err != nil {
			return nil, err
		}
		times = append(times, time.Since(pressed))
		time.Sleep(time.Duration(30+len(times)%17) * time.Millisecond)
	}
	return times, nil
}
