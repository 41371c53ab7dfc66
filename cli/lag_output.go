package cli

import (
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"kscout/kafka/format"
	"kscout/kafka/lag"
)

// groupJSON is one element of lag --json. What is not known is null.
type groupJSON struct {
	Group      string          `json:"group"`
	State      string          `json:"state"`
	Verdict    string          `json:"verdict"`
	Lag        *int64          `json:"lag"`
	Type       string          `json:"type"`
	Members    *int            `json:"members"`
	Evidence   string          `json:"evidence"`
	Warnings   []string        `json:"warnings"`
	AgeMs      *int64          `json:"age_ms"`
	WriteRate  *float64        `json:"write_rate"`
	ReadRate   *float64        `json:"read_rate"`
	CatchUpMs  *int64          `json:"catch_up_ms"`
	Partitions []partitionJSON `json:"partitions"`
}

type partitionJSON struct {
	Topic     string   `json:"topic"`
	Partition int32    `json:"partition"`
	Committed *int64   `json:"committed"`
	End       *int64   `json:"end"`
	Lag       *int64   `json:"lag"`
	Expired   int64    `json:"expired"`
	AgeMs     *int64   `json:"age_ms"`
	ClientID  *string  `json:"client_id"`
	Host      *string  `json:"host"`
	Notes     []string `json:"notes"`
}

func when[T any](known bool, value T) *T {
	if !known {
		return nil
	}
	return &value
}

func members(r *lag.Report) *int {
	if r.Description == nil || r.Description.Err != nil {
		return nil
	}
	return new(len(r.Description.Members))
}

func newGroupJSON(r *lag.Report) groupJSON {
	g := groupJSON{
		Group: r.Name, State: r.State, Verdict: r.Verdict.String(), Type: string(r.Type), Evidence: r.Evidence,
		Warnings: append([]string{}, r.Warnings...), Partitions: []partitionJSON{},
	}
	// Old figures would pass for current ones.
	if r.Err != nil {
		return g
	}
	rate := func(rate lag.Rate) *float64 { return when(rate.Known, math.Round(rate.PerSecond*100)/100) }
	g.Lag, g.Members, g.AgeMs = when(r.Measured > 0 || r.Failed == 0, r.Lag), members(r), when(r.Aged, r.Age.Milliseconds())
	g.WriteRate, g.ReadRate, g.CatchUpMs = rate(r.Write), rate(r.Read), when(r.CatchUp > 0, r.CatchUp.Milliseconds())
	for _, p := range r.Partitions {
		row := partitionJSON{
			Topic: p.Topic, Partition: p.Partition, Committed: when(p.HasCommit, p.Committed), End: when(p.Err == nil, p.End),
			Lag: when(p.Measured(), p.Lag), Expired: p.Expired, AgeMs: when(p.Aged, p.Age.Milliseconds()),
			Notes: append([]string{}, p.Notes()...),
		}
		if p.Owner != nil {
			row.ClientID, row.Host = &p.Owner.ClientID, &p.Owner.Host
		}
		g.Partitions = append(g.Partitions, row)
	}
	return g
}

func writeLagJSON(out io.Writer, reports []*lag.Report) error {
	groups := make([]groupJSON, len(reports))
	for i, r := range reports {
		groups[i] = newGroupJSON(r)
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(groups)
}

// cell spells a figure, or a dash for one that is not known.
func cell[T any](value *T, spell func(T) string) string {
	if value == nil {
		return "-"
	}
	return spell(*value)
}

// lagTables spells the same figures as the JSON. Numbers have no commas, for awk.
func lagTables(reports []*lag.Report, withPartitions bool) string {
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	duration := func(milli int64) string { return format.Duration(time.Duration(milli) * time.Millisecond) }
	same := func(text string) string { return text }
	groups := [][]string{{"GROUP", "STATE", "MEMBERS", "LAG", "AGE", "WRITE", "READ", "ETA", "VERDICT"}}
	partitions := [][]string{{"GROUP", "TOPIC", "PARTITION", "COMMITTED", "END", "LAG", "AGE", "CLIENT", "HOST", "NOTES"}}
	for _, r := range reports {
		g := newGroupJSON(r)
		total := "-"
		if r.Measured > 0 && r.Err == nil {
			if total = number(r.Lag); r.Failed > 0 {
				total += "+"
			}
		}
		groups = append(groups, []string{
			g.Group, g.State, cell(g.Members, strconv.Itoa), total, cell(g.AgeMs, duration),
			cell(g.WriteRate, format.Rate), cell(g.ReadRate, format.Rate), cell(g.CatchUpMs, duration), g.Verdict + ": " + r.Explanation(),
		})
		for _, p := range g.Partitions {
			partitions = append(partitions, []string{
				g.Group, p.Topic, number(int64(p.Partition)), cell(p.Committed, number), cell(p.End, number), cell(p.Lag, number),
				cell(p.AgeMs, duration), cell(p.ClientID, same), cell(p.Host, same), strings.Join(p.Notes, ", "),
			})
		}
	}
	if withPartitions && len(partitions) > 1 {
		return table(groups) + "\n" + table(partitions)
	}
	return table(groups)
}

// table aligns by cells on the terminal, which text/tabwriter does not count.
func table(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			row[i] = format.Safe(row[i])
			widths[i] = max(widths[i], ansi.StringWidthWc(row[i]))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, text := range row {
			line.WriteString(text + strings.Repeat(" ", widths[i]-ansi.StringWidthWc(text)+2))
		}
		out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return out.String()
}
