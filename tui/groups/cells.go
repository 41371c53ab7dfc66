package groups

import (
	"time"

	"kscout/kafka/format"
	"kscout/kafka/lag"
	"kscout/tui/draw"
	"kscout/tui/widget"
)

var pending = draw.Text(draw.Muted, "·")

func verdictStyle(v lag.Verdict) draw.Style {
	switch {
	case v >= lag.Stalled:
		return draw.Bad
	case v >= lag.NoMembers:
		return draw.Warning
	case v == lag.TooFewSamples:
		return draw.Muted
	}
	return draw.Good
}

func verdict(r *lag.Report) draw.Line {
	if r.Verdict == lag.NoMembers && r.Lag == 0 {
		return draw.Text(draw.Muted, r.Verdict.String())
	}
	return draw.Text(verdictStyle(r.Verdict), r.Verdict.String())
}

func groupName(r *lag.Report, _ int) draw.Line {
	if r.NeedsAttention() {
		return draw.Text(draw.Bold, "! "+r.Name)
	}
	return draw.Text(draw.Plain, "  "+r.Name)
}

// groupLag marks a sum that lacks partitions with a plus, and an old one with a question mark.
func groupLag(r *lag.Report, _ int) draw.Line {
	switch {
	case r.Measured == 0 && (r.Err != nil || r.Failed > 0):
		return widget.Unknown
	case r.Measured == 0:
		return draw.Text(draw.Muted, "no commit")
	case r.Err != nil:
		return draw.Text(draw.Warning, format.Number(r.Lag)+"?")
	case r.Failed > 0:
		return draw.Text(draw.Warning, format.Number(r.Lag)+"+")
	}
	return draw.Text(draw.Plain, format.Number(r.Lag))
}

func groupAge(r *lag.Report, _ int) draw.Line {
	switch {
	case r.Aged && r.AgePartial:
		return draw.Text(draw.Plain, "~"+age(r.Age))
	case r.Aged:
		return draw.Text(draw.Plain, age(r.Age))
	case r.AgePartial:
		return pending
	}
	return nil
}

func age(d time.Duration) string {
	if d < time.Second {
		return "<1s"
	}
	return format.Duration(d)
}

func rate(r lag.Rate) draw.Line {
	switch {
	case !r.Known:
		return pending
	case r.PerSecond == 0:
		return draw.Text(draw.Muted, format.Rate(0))
	}
	return draw.Text(draw.Plain, format.Rate(r.PerSecond))
}

func catchUp(r *lag.Report) draw.Line {
	switch {
	case r.CatchUp > 0:
		return draw.Text(draw.Good, format.Duration(r.CatchUp))
	case r.Verdict == lag.FallingBehind || r.Verdict == lag.Stalled:
		return draw.Text(draw.Warning, "never")
	}
	return nil
}

func memberCount(r *lag.Report, _ int) draw.Line {
	switch {
	case r.Description == nil:
		return pending
	case r.Description.Err != nil:
		return widget.Unknown
	}
	return draw.Textf(draw.Plain, "%d", len(r.Description.Members))
}
