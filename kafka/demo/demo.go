// Package demo runs an embedded three-broker cluster on loopback, with
// history, live producers and consumer groups. Its data is made up.
package demo

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Cluster is the running demo.
type Cluster struct {
	fake    *kfake.Cluster
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	clients []*kgo.Client
}

// Start returns once the topics have their history and the groups their commits.
func Start(ctx context.Context) (*Cluster, error) {
	fake, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.ClusterID("kscout-demo"),
		kfake.BrokerConfigs(map[string]string{"group.initial.rebalance.delay.ms": "0"}))
	if err != nil {
		return nil, err
	}
	c := &Cluster{fake: fake}
	c.ctx, c.stop = context.WithCancel(ctx)
	for _, step := range []func() error{c.startTopics, c.startGroups} {
		if err := step(); err != nil {
			c.Close()
			return nil, err
		}
	}
	// The logs live in memory, so a demo that is left running must forget.
	c.every(time.Minute, func() {
		fake.Compact()
		fake.ApplyRetention()
	})
	return c, nil
}

// Brokers returns the addresses to connect to.
func (c *Cluster) Brokers() []string { return c.fake.ListenAddrs() }

// Close stops the traffic and the brokers.
func (c *Cluster) Close() {
	c.stop()
	c.running.Wait()
	var closing sync.WaitGroup
	for _, client := range c.clients {
		closing.Go(client.Close)
	}
	closing.Wait()
	c.fake.Close()
}

func (c *Cluster) client(id string, options ...kgo.Opt) (*kgo.Client, error) {
	client, err := kgo.NewClient(slices.Concat([]kgo.Opt{
		kgo.SeedBrokers(c.Brokers()...), kgo.ClientID(id), kgo.WithContext(c.ctx), kgo.DisableClientMetrics(),
	}, options)...)
	if err == nil {
		c.clients = append(c.clients, client)
	}
	return client, err
}

func (c *Cluster) every(interval time.Duration, do func()) {
	c.running.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				do()
			case <-c.ctx.Done():
				return
			}
		}
	})
}
