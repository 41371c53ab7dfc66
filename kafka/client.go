// Package kafka talks to a cluster: metadata, offsets, configs, groups and raw
// fetches. Nothing in it joins a group, commits an offset or creates a topic.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

const (
	dialTimeout = 4 * time.Second
	// requestTimeout bounds one request that is not a fetch.
	requestTimeout = 15 * time.Second
	// hedgeDelay is how long one broker may sit on a request that any broker can answer.
	hedgeDelay = time.Second
	// ScreenPatience is how long figures on screen wait for a straggler: see Impatient.
	ScreenPatience = 1500 * time.Millisecond
)

// Config says how to reach a cluster.
type Config struct {
	Brokers []string
}

// Client is a connection to one cluster. It is safe for concurrent use.
type Client struct {
	seeds   []string
	options []kgo.Opt
	kgo     *kgo.Client
	lanes   lanePool

	mu sync.Mutex
	// addresses are the brokers of the last metadata reply.
	addresses map[int32]string
}

// Connect prepares a client. It dials nothing until the first request.
func Connect(config Config) (*Client, error) {
	if len(config.Brokers) == 0 {
		return nil, errors.New("no brokers given")
	}
	c := &Client{
		seeds: config.Brokers,
		options: []kgo.Opt{
			kgo.ClientID("kscout"),
			kgo.DialTimeout(dialTimeout),
			kgo.DisableClientMetrics(),
		},
	}
	var err error
	c.kgo, err = c.dial(
		kgo.SeedBrokers(config.Brokers...),
		kgo.RequestTimeoutOverhead(requestTimeout),
		capVersion(kmsg.OffsetFetch, lastOffsetFetchByName),
		// Callers retry with fresh metadata, and say meanwhile what is wrong.
		kgo.RequestRetries(2),
		kgo.RetryBackoffFn(func(int) time.Duration { return 20 * time.Millisecond }),
	)
	if err != nil {
		return nil, fmt.Errorf("bad broker address: %w", err)
	}
	return c, nil
}

func capVersion(key kmsg.Key, version int16) kgo.Opt {
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(key.Int16(), version)
	return kgo.MaxVersions(versions)
}

func (c *Client) dial(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(c.options, options)...)
}

// Close ends every connection, and with them every request under way.
func (c *Client) Close() {
	c.lanes.close()
	c.kgo.Close()
}

// detach returns when ctx ends but lets the call run on. Cancelling a request
// would kill a connection that other requests share.
func detach[T any](ctx context.Context, call func(context.Context) (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
		defer cancel()
		value, err := call(ctx)
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// request is a kmsg request whose response is an R.
type request[R any] interface {
	RequestWith(context.Context, kmsg.Requestor) (R, error)
}

type retrying struct{ *kgo.Broker }

func (b retrying) Request(ctx context.Context, req kmsg.Request) (kmsg.Response, error) {
	return b.RetriableRequest(ctx, req)
}

// ask sends a request to one broker.
func ask[R any](ctx context.Context, c *Client, broker int32, req request[R]) (R, error) {
	response, err := detach(ctx, func(ctx context.Context) (R, error) {
		return req.RequestWith(ctx, retrying{c.kgo.Broker(int(broker))})
	})
	return response, c.brokerError(broker, err)
}

// askAny sends a request to any broker. It asks the next one as well when a
// reply is late, so that one frozen broker does not stall the rest.
func askAny[R any](ctx context.Context, c *Client, build func() request[R]) (R, error) {
	type result struct {
		response R
		err      error
	}
	c.mu.Lock()
	tries := min(max(len(c.seeds), len(c.addresses)), 4)
	c.mu.Unlock()
	results := make(chan result, tries)
	hedge := time.NewTimer(0)
	defer hedge.Stop()
	for sent, failed := 0, 0; ; {
		select {
		case <-hedge.C:
			if sent == tries {
				continue
			}
			sent++
			hedge.Reset(hedgeDelay)
			go func() {
				response, err := detach(ctx, func(ctx context.Context) (R, error) { return build().RequestWith(ctx, c.kgo) })
				results <- result{response, err}
			}()
		case r := <-results:
			if failed++; r.err == nil || failed == tries || ctx.Err() != nil {
				return r.response, c.clusterError(r.err)
			}
			hedge.Reset(0)
		}
	}
}

type impatience struct{}

// Impatient lets a call to several brokers go without one that is far slower
// than the first to answer, and slower by at least some time. So a frozen
// broker blanks only its own figures, and a slow link blanks none.
func Impatient(ctx context.Context, least time.Duration) context.Context {
	return context.WithValue(ctx, impatience{}, least)
}

// eachBroker runs call for every broker at once, and collect for each result in turn.
func eachBroker[B comparable, W, R any](ctx context.Context, work map[B]W, call func(context.Context, B, W) (R, error), collect func(B, R, error)) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var wait sync.WaitGroup
	var mu sync.Mutex
	var cutOff *time.Timer
	began := time.Now()
	for broker, w := range work {
		wait.Go(func() {
			response, err := call(ctx, broker, w)
			mu.Lock()
			defer mu.Unlock()
			if least, impatient := ctx.Value(impatience{}).(time.Duration); impatient && err == nil && cutOff == nil {
				cutOff = time.AfterFunc(least+2*time.Since(began), func() { cancel(context.DeadlineExceeded) })
			}
			collect(broker, response, err)
		})
	}
	if wait.Wait(); cutOff != nil {
		cutOff.Stop()
	}
}
