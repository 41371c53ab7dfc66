package kafka

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Setting is one config entry of a topic or a broker.
type Setting struct {
	Name, Value string
	// Source says where the value is set: topic, broker, cluster, file or default.
	Source    string
	Sensitive bool
}

// DefaultSource is the Source of a setting that nobody changed.
const DefaultSource = "default"

var settingSources = map[kmsg.ConfigSource]string{
	kmsg.ConfigSourceDynamicTopicConfig:         "topic",
	kmsg.ConfigSourceDynamicBrokerConfig:        "broker",
	kmsg.ConfigSourceDynamicDefaultBrokerConfig: "cluster",
	kmsg.ConfigSourceStaticBrokerConfig:         "file",
	kmsg.ConfigSourceDefaultConfig:              DefaultSource,
}

// TopicSettings lists a topic's configs by name.
func (c *Client) TopicSettings(ctx context.Context, topic string) ([]Setting, error) {
	response, err := c.describeTopics(ctx, []string{topic}, nil)
	return onlySettings(response, err)
}

// BrokerSettings lists a broker's configs by name.
func (c *Client) BrokerSettings(ctx context.Context, broker int32) ([]Setting, error) {
	response, err := ask(ctx, c, broker, &kmsg.DescribeConfigsRequest{Resources: []kmsg.DescribeConfigsRequestResource{
		{ResourceType: kmsg.ConfigResourceTypeBroker, ResourceName: strconv.Itoa(int(broker))},
	}})
	return onlySettings(response, err)
}

func (c *Client) describeTopics(ctx context.Context, topics, names []string) (*kmsg.DescribeConfigsResponse, error) {
	return askAny(ctx, c, func() request[*kmsg.DescribeConfigsResponse] {
		req := kmsg.NewPtrDescribeConfigsRequest()
		for _, topic := range topics {
			req.Resources = append(req.Resources, kmsg.DescribeConfigsRequestResource{
				ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic, ConfigNames: names,
			})
		}
		return req
	})
}

func onlySettings(response *kmsg.DescribeConfigsResponse, err error) ([]Setting, error) {
	if err != nil {
		return nil, err
	}
	if len(response.Resources) == 0 {
		return nil, ErrNoAnswer
	}
	var settings []Setting
	for _, c := range response.Resources[0].Configs {
		settings = append(settings, Setting{Name: c.Name, Value: text(c.Value), Source: settingSources[c.Source], Sensitive: c.IsSensitive})
	}
	slices.SortFunc(settings, func(a, b Setting) int { return cmp.Compare(a.Name, b.Name) })
	return settings, CodeError(response.Resources[0].ErrorCode)
}

// Retention says when a topic's records go away.
type Retention struct {
	Compact bool
	// Time and Bytes are zero where they set no limit. Bytes is for each partition.
	Time  time.Duration
	Bytes int64
	Err   error
}

// Retentions reads the retention of each topic. Every topic gets an entry.
func (c *Client) Retentions(ctx context.Context, topics []string) map[string]Retention {
	retentions := make(map[string]Retention, len(topics))
	if len(topics) == 0 {
		return retentions
	}
	response, err := c.describeTopics(ctx, topics, []string{"cleanup.policy", "retention.ms", "retention.bytes"})
	for _, topic := range topics {
		retentions[topic] = Retention{Err: cmp.Or(err, ErrNoAnswer)}
	}
	if err == nil {
		for _, resource := range response.Resources {
			retentions[resource.ResourceName] = newRetention(resource)
		}
	}
	return retentions
}

func newRetention(resource kmsg.DescribeConfigsResponseResource) Retention {
	values := map[string]string{}
	for _, c := range resource.Configs {
		values[c.Name] = text(c.Value)
	}
	policy := values["cleanup.policy"]
	retention := Retention{Compact: strings.Contains(policy, "compact"), Err: CodeError(resource.ErrorCode)}
	if !strings.Contains(policy, "delete") {
		return retention
	}
	if milli, err := strconv.ParseInt(values["retention.ms"], 10, 64); err == nil && milli >= 0 && milli < math.MaxInt64/int64(time.Millisecond) {
		retention.Time = time.Duration(max(milli, 1)) * time.Millisecond
	}
	if size, err := strconv.ParseInt(values["retention.bytes"], 10, 64); err == nil && size >= 0 {
		retention.Bytes = max(size, 1)
	}
	return retention
}
