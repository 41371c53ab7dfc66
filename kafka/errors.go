package kafka

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// ErrOffline means that a partition has no leader to read from.
var ErrOffline = errors.New("offline: no leader")

// ErrNoAnswer means that a reply said nothing of something that was asked.
var ErrNoAnswer = errors.New("the broker left it out of its reply")

// UnreachableError is a request that got no reply.
type UnreachableError struct {
	// Target names the broker or the cluster.
	Target string
	Err    error
}

func (e *UnreachableError) Unwrap() error { return e.Err }

func (e *UnreachableError) Error() string {
	if errors.Is(e.Err, context.DeadlineExceeded) || errors.Is(e.Err, os.ErrDeadlineExceeded) {
		return e.Target + " is not responding"
	}
	return "cannot reach " + e.Target + ": " + networkCause(e.Err)
}

func networkCause(err error) string {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return "cannot resolve host " + dns.Name
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		return call.Err.Error()
	}
	if _, first := errors.AsType[*kgo.ErrFirstReadEOF](err); first {
		return "it closed the connection at once; the port may need TLS or a login"
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "it closed the connection"
	}
	return err.Error()
}

func unreachable(target string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return &UnreachableError{Target: target, Err: err}
}

func (c *Client) clusterError(err error) error {
	return unreachable(strings.Join(c.seeds, ","), err)
}

func (c *Client) brokerError(broker int32, err error) error {
	if err == nil {
		return nil
	}
	return unreachable(c.BrokerName(broker), err)
}

// BrokerName names a broker in a message: "broker 2 (kafka-2:9092)".
func (c *Client) BrokerName(broker int32) string {
	if address := c.address(broker); address != "" {
		return fmt.Sprintf("broker %d (%s)", broker, address)
	}
	return fmt.Sprintf("broker %d", broker)
}

func (c *Client) address(broker int32) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.addresses[broker]
}

// refusal is a broker's error code, in words that fit on a line.
type refusal struct{ code *kerr.Error }

func (r refusal) Unwrap() error { return r.code }

func (r refusal) Error() string {
	if subject, denied := strings.CutSuffix(r.code.Message, "_AUTHORIZATION_FAILED"); denied {
		return "access to the " + strings.ToLower(subject) + " is denied"
	}
	return "the broker answered " + r.code.Message
}

// CodeError turns a response's error code into an error, or nil for none.
func CodeError(code int16) error {
	if code == 0 {
		return nil
	}
	return refusal{kerr.TypedErrorForCode(code)}
}

// Transient reports whether the same request may succeed with fresh metadata.
func Transient(err error) bool {
	return Unreachable(err) || errors.Is(err, ErrOffline) || errors.Is(err, ErrNoAnswer) || kerr.IsRetriable(err)
}

// Unreachable reports whether a request got no reply.
func Unreachable(err error) bool {
	_, silent := errors.AsType[*UnreachableError](err)
	return silent
}

// UnknownTopicError is a topic that the cluster does not have.
type UnknownTopicError struct {
	Topic string
	// Near holds existing names that the user may have meant.
	Near []string
}

func (e *UnknownTopicError) Error() string {
	text := fmt.Sprintf("topic %q does not exist", e.Topic)
	if len(e.Near) > 0 {
		text += "; did you mean " + strings.Join(e.Near, " or ") + "?"
	}
	return text
}
