package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"kscout/test/cluster"
	"kscout/test/terminal"
)

// kcatAtItsBest is large queues and a short fetch wait.
const kcatAtItsBest = "-X fetch.wait.max.ms=10 -X queued.min.messages=10000000 -X queued.max.messages.kbytes=2097151"

// contender is a shell command line. The first of a race is ours.
type contender struct{ name, line string }

func (b *bench) search(ctx context.Context) error {
	topic := cluster.Name("bench")
	client, remove, err := b.producer(ctx, topic)
	if err != nil {
		return err
	}
	defer remove()
	size, err := b.shape.fill(ctx, client)
	if err != nil {
		return err
	}
	fmt.Printf("\n%d JSON records of %d B, %s, %d partitions; medians of %d runs\n", b.shape.records, size/b.shape.records, b.shape.codec, b.shape.partitions, b.runs)
	ours := fmt.Sprintf("'%s' -C -b %s -t %s -e -q", b.kscout, b.brokers, topic)
	kcat := fmt.Sprintf("kcat -C -b %s -t %s -e -q %s", b.brokers, topic, kcatAtItsBest)
	stock := fmt.Sprintf("'%s' -b %s %s %s", b.self, b.brokers, stockLoopCommand, topic)
	// Status 1 only means that there was no match.
	grep := func(args string) string { return kcat + " | { grep " + args + " || [ $? = 1 ]; }" }
	exact := func(text string) []contender {
		return []contender{{"kscout --where", ours + " --where " + text}, {"stock kgo loop", stock + " " + text}, {"kcat | grep -F", grep("-F " + text)}}
	}
	lower := strings.ToLower(rareText)
	for _, race := range []struct {
		title      string
		contenders []contender
	}{
		{"rare text, exact case", exact(rareText)},
		{"rare text, any case", []contender{{"kscout --where", ours + " --where " + lower}, {"kcat | grep -iF", grep("-iF " + lower)}}},
		{"digits, for which no batch can be skipped", exact("777.77")},
		{"every value", []contender{{"kscout", ours + " | wc -c"}, {"kcat", kcat + " | wc -c"}}},
	} {
		if err := b.race(ctx, race.title, race.contenders); err != nil {
			return err
		}
	}
	return b.explorerSearch(ctx, topic)
}

// race runs the contenders in turns, after one round to warm up, and checks that they agree.
func (b *bench) race(ctx context.Context, title string, contenders []contender) error {
	times, peaks := make([][]time.Duration, len(contenders)), make([]int, len(contenders))
	var answer []string
	for run := range b.runs + 1 {
		for i, c := range contenders {
			command := b.command(ctx, "bash", "-o", "pipefail", "-c", c.line)
			command.Stderr = os.Stderr
			began := time.Now()
			out, err := command.Output()
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			if run > 0 {
				times[i] = append(times[i], time.Since(began))
			}
			peak, err := b.peakMiB()
			if err != nil {
				return err
			}
			peaks[i] = max(peaks[i], peak)
			lines := slices.Sorted(strings.Lines(string(out)))
			if answer != nil && !slices.Equal(lines, answer) {
				return fmt.Errorf("%s: %s gave another answer: %d lines, not %d", title, c.name, len(lines), len(answer))
			}
			answer = lines
		}
	}
	fmt.Printf("\n%s (%d lines, the same from each)\n", title, len(answer))
	for i, c := range contenders {
		median := percentile(times[i], 50)
		fmt.Printf("  %-16s %6.3f s  %5.1fx  %5d MiB\n", c.name, median.Seconds(), median.Seconds()/percentile(times[0], 50).Seconds(), peaks[i])
	}
	return nil
}

func (b *bench) explorerSearch(ctx context.Context, topic string) error {
	term, err := terminal.Start(b.command(ctx, b.kscout, "-b", b.brokers, "-t", topic), 120, 35)
	if err != nil {
		return err
	}
	defer term.Close()
	var times []time.Duration
	for range b.runs {
		if err := awaitText(term, "end of log"); err != nil {
			return err
		}
		began := time.Now()
		if err := typeAndAwait(term, "/"+rareText+terminal.Enter, fmt.Sprintf("%d found · search complete", rareHits)); err != nil {
			return err
		}
		times = append(times, time.Since(began))
		if err := term.Type(terminal.Escape); err != nil {
			return err
		}
	}
	peak, err := b.quit(term)
	fmt.Printf("\nrare text, exact case, in the explorer\n  %-16s %6.3f s  %13d MiB\n", "key to complete", percentile(times, 50).Seconds(), peak)
	return err
}

func awaitText(term *terminal.Terminal, text string) error {
	_, err := term.Await(cluster.Patience, func(screen string) bool { return strings.Contains(screen, text) })
	return err
}

func typeAndAwait(term *terminal.Terminal, keys, text string) error {
	if err := term.Type(keys); err != nil {
		return err
	}
	return awaitText(term, text)
}

// stockLoop is a peer: franz-go's consumer as its README uses it.
func stockLoop(ctx context.Context, brokers, topic, text string) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(brokers, ",")...), kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	if err != nil {
		return err
	}
	ends, err := kadm.NewClient(client).ListEndOffsets(ctx, topic)
	if err != nil {
		return err
	}
	var left int64
	ends.Each(func(end kadm.ListedOffset) { left += end.Offset })
	out, needle := bufio.NewWriter(os.Stdout), []byte(text)
	for left > 0 {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return err
		}
		fetches.EachRecord(func(r *kgo.Record) {
			if left--; bytes.Contains(r.Value, needle) {
				fmt.Fprintf(out, "%s\n", r.Value)
			}
		})
	}
	return out.Flush()
}
