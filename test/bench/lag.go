package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"kscout/test/cluster"
	"kscout/test/terminal"
)

const crowdGroups = 2000

// lag runs on kfake, which shares the cores with the explorer.
func (b *bench) lag(ctx context.Context) error {
	fake, _, err := cluster.Crowd(ctx, crowdGroups)
	if fake != nil {
		defer fake.Close()
	}
	if err != nil {
		return err
	}
	brokers := strings.Join(fake.ListenAddrs(), ",")
	var topics, groups, printed []time.Duration
	var peak int
	for range b.runs {
		toTopics, toGroups, held, err := b.openGroups(ctx, brokers)
		if err != nil {
			return err
		}
		began := time.Now()
		if err := b.command(ctx, b.kscout, "lag", "-b", brokers, "--json").Run(); err != nil {
			return err
		}
		topics, groups, printed, peak = append(topics, toTopics), append(groups, toGroups), append(printed, time.Since(began)), max(peak, held)
	}
	fmt.Printf("\n%d groups over %d topics on kfake; medians of %d runs\n", crowdGroups, 5*crowdGroups, b.runs)
	fmt.Printf("  launch to topic names          %.3f s\n  then 5 to every group's lag    %.3f s\n", percentile(topics, 50).Seconds(), percentile(groups, 50).Seconds())
	fmt.Printf("  kscout lag --json, with ages   %.3f s\n  the explorer's peak memory     %d MiB\n", percentile(printed, 50).Seconds(), peak)
	return nil
}

func (b *bench) openGroups(ctx context.Context, brokers string) (toTopics, toGroups time.Duration, peak int, err error) {
	began := time.Now()
	term, err := terminal.Start(b.command(ctx, b.kscout, "-b", brokers), 80, 24)
	if err != nil {
		return 0, 0, 0, err
	}
	defer term.Close()
	if err := awaitText(term, "topic-00000"); err != nil {
		return 0, 0, 0, err
	}
	toTopics, began = time.Since(began), time.Now()
	if err := typeAndAwait(term, "5", "2,000 groups"); err != nil {
		return 0, 0, 0, err
	}
	toGroups = time.Since(began)
	time.Sleep(3 * time.Second)
	peak, err = b.quit(term)
	return toTopics, toGroups, peak, err
}
