// Package cluster gives tests a Kafka cluster and ways to shape its logs.
//
// The cluster is kfake, or the real broker of test/broker/kafka.sh where
// KSCOUT_TEST_BROKERS names it.
package cluster

import (
	"context"
	"crypto/rand"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"kscout/kafka"
)

// Patience is how long a test waits for something that should happen at once.
const Patience = 60 * time.Second

// Cluster is a running cluster.
type Cluster struct {
	Brokers []string
	// Fake is nil for the real broker.
	Fake  *kfake.Cluster
	Admin *kadm.Client

	t        testing.TB
	producer *kgo.Client
}

// RealBrokers returns the real cluster's addresses, or nil if there is none.
func RealBrokers(t testing.TB) []string {
	t.Helper()
	list := os.Getenv("KSCOUT_TEST_BROKERS")
	if list == "" {
		return nil
	}
	brokers := strings.Split(list, ",")
	if !OnLoopback(brokers) {
		t.Fatalf("KSCOUT_TEST_BROKERS=%s: tests write to the cluster, so it must be on loopback", list)
	}
	return brokers
}

// OnLoopback reports whether every address is an IP address and port of this machine.
func OnLoopback(brokers []string) bool {
	for _, broker := range brokers {
		if address, err := netip.ParseAddrPort(broker); err != nil || !address.Addr().IsLoopback() {
			return false
		}
	}
	return true
}

// Start returns the real cluster if there is one, and otherwise a new kfake.
func Start(t testing.TB) *Cluster {
	t.Helper()
	if brokers := RealBrokers(t); brokers != nil {
		return connect(t, brokers, nil)
	}
	return StartFake(t)
}

// StartReal skips the test unless there is a real cluster.
func StartReal(t testing.TB) *Cluster {
	t.Helper()
	if RealBrokers(t) == nil {
		t.Skip("needs the real broker: see docs/testing.md")
	}
	return Start(t)
}

// StartFake returns a new kfake of three brokers, for tests that inject faults.
func StartFake(t testing.TB, options ...kfake.Opt) *Cluster {
	t.Helper()
	fake, err := kfake.NewCluster(append([]kfake.Opt{kfake.NumBrokers(3)}, options...)...)
	Must(t, err)
	t.Cleanup(fake.Close)
	return connect(t, fake.ListenAddrs(), fake)
}

func connect(t testing.TB, brokers []string, fake *kfake.Cluster) *Cluster {
	c := &Cluster{Brokers: brokers, Fake: fake, t: t}
	c.producer = c.Producer()
	c.Admin = kadm.NewClient(c.producer)
	return c
}

// Address is the argument for -b.
func (c *Cluster) Address() string { return strings.Join(c.Brokers, ",") }

// Kgo returns a stock franz-go client that closes with the test.
func (c *Cluster) Kgo(options ...kgo.Opt) *kgo.Client {
	c.t.Helper()
	client, err := kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(c.Brokers...), kgo.MetadataMinAge(10 * time.Millisecond), kgo.FetchMaxWait(100 * time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 20 * time.Millisecond }), kgo.RequestRetries(1000), kgo.DisableClientMetrics(),
	}, options...)...)
	Must(c.t, err)
	c.t.Cleanup(client.Close)
	return client
}

// Producer returns a client that writes each record to the partition that it names.
func (c *Cluster) Producer(options ...kgo.Opt) *kgo.Client {
	c.t.Helper()
	return c.Kgo(append([]kgo.Opt{kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.UnknownTopicRetries(-1)}, options...)...)
}

// Client returns our own client.
func (c *Cluster) Client() *kafka.Client {
	c.t.Helper()
	client, err := kafka.Connect(kafka.Config{Brokers: c.Brokers})
	Must(c.t, err)
	c.t.Cleanup(client.Close)
	return client
}

// Context ends when the test has waited long enough.
func (c *Cluster) Context() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	c.t.Cleanup(cancel)
	return ctx
}

// Name returns a name that no other test on the cluster has.
func Name(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:5]) }

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until done reports true.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
