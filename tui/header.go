package tui

import (
	"cmp"
	"slices"
	"time"

	"kscout/config"
	"kscout/kafka/format"
	"kscout/tui/draw"
	"kscout/tui/groups"
)

// header gives up the counts, and then the clock, before it cuts an alarm.
func (a *app) header() draw.Line {
	name := draw.Concat(draw.Text(draw.Key, " kscout  "), a.clusterName(), draw.Spaces(3))
	clock := draw.Text(draw.Muted, a.env.Now().Format(" 15:04:05 MST "))
	counts, alarms := a.summary()
	for _, summary := range []draw.Line{draw.Dotted(counts, alarms), alarms} {
		if left, room := draw.Concat(name, summary), a.size.Width-clock.Width(); left.Width() <= room {
			return draw.Concat(left.Fit(room), clock)
		}
	}
	return draw.Concat(name, alarms)
}

func (a *app) clusterName() draw.Line {
	context := a.options.Context
	style := draw.Bold
	if i := slices.Index(config.Colors, context.Color); i >= 0 {
		style |= draw.Reverse | (draw.Red + draw.Style(i))
	}
	name := draw.Text(style, cmp.Or(context.Name, context.Brokers[0])).Cut(max(a.size.Width/4, 10))
	if context.ReadOnly {
		return draw.Dotted(name, draw.Text(draw.Warning, "read-only"))
	}
	return name
}

func (a *app) summary() (counts, alarms draw.Line) {
	switch problem := a.heartbeat.Problem(); {
	case problem != "" && a.heartbeat.Loaded():
		return nil, draw.Text(draw.Bad, "not responding for "+format.Duration(time.Since(a.heartbeat.At)))
	case problem != "":
		return nil, draw.Text(draw.Bad, "not responding")
	case !a.heartbeat.Loaded():
		return draw.Text(draw.Muted, "connecting…"), nil
	}
	counts = draw.Text(draw.Plain, format.Plural(len(a.heartbeat.Value.Brokers), "broker"))
	if cluster := a.env.Cluster.Value; cluster != nil {
		counts = draw.Dotted(counts, draw.Text(draw.Plain, format.Plural(cluster.UserTopics, "topic")))
		if len(cluster.Down) > 0 {
			alarms = draw.Text(draw.Bad, format.Plural(len(cluster.Down), "broker")+" down")
		}
		if cluster.Offline > 0 {
			alarms = draw.Dotted(alarms, draw.Text(draw.Bad, format.Plural(cluster.Offline, "partition")+" offline"))
		} else if cluster.UnderReplicated > 0 {
			alarms = draw.Dotted(alarms, draw.Text(draw.Warning, format.Number(int64(cluster.UnderReplicated))+" under-replicated"))
		}
	}
	return counts, draw.Dotted(alarms, groups.Attention(a.env))
}
