package messages

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"kscout/kafka"
	"kscout/kafka/browse"
	"kscout/kafka/format"
	"kscout/kafka/query"
	"kscout/kafka/record"
	"kscout/kafka/serde"
	"kscout/tui/widget"
)

type offsetMode int

const (
	modeNewest offsetMode = iota
	modeLastN
	modeEarliest
	modeFromNow
	modeOffset
	modeDate
	modeGroup
)

// modes lists each offset mode with the field that it asks for, if any.
var modes = []struct{ name, help, label, placeholder string }{
	modeNewest:   {name: "newest", help: "the newest records of the whole topic"},
	modeLastN:    {"last N of each partition", "the same number of records from every partition", "N", "such as 100"},
	modeEarliest: {name: "earliest", help: "from the oldest record"},
	modeFromNow:  {name: "from now", help: "tail, showing only what arrives"},
	modeOffset:   {"custom offset", "from an offset", "Offset", "400, -100 or 0:400,1:250"},
	modeDate:     {"date", "from a time", "Date", "2027-01-02 14:30, 14:30 or -15m"},
	modeGroup:    {"group position", "from where a group has committed", "Group", "the group's name"},
}

// filterForm is the form's fields, and how they become a view.
type filterForm struct {
	pane *Pane

	partitions, mode, until, count, pageSize *widget.Field
	keyFormat, valueFormat                   *widget.Field
	headers, uncommitted, trust              *widget.Field
	// starts has the field of each mode that asks for one.
	starts map[offsetMode]*widget.Field
}

func (p *Pane) askFilter() {
	f := newFilterForm(p)
	fields := []*widget.Field{f.partitions, f.mode}
	for mode := range modes {
		if field := f.starts[offsetMode(mode)]; field != nil {
			fields = append(fields, field)
		}
	}
	form := widget.NewForm(p.env, "Filter · "+p.view.Topic,
		append(fields, f.until, f.trust, f.count, f.pageSize, f.keyFormat, f.valueFormat, f.headers, f.uncommitted)...)
	form.Changed = f.showRelevant
	form.Cancelled = func() {
		if form.Pending() {
			p.opening.Stop()
		}
	}
	form.Submit = f.submit
	f.showRelevant()
	p.env.Ask(form)
}

func newFilterForm(p *Pane) *filterForm {
	view := p.view
	number := func(n, unset int) string {
		if n == unset || n == 0 {
			return ""
		}
		return strconv.Itoa(n)
	}
	var names []string
	for _, mode := range modes {
		names = append(names, mode.name)
	}
	chosen, start := modeOf(view.From)
	f := &filterForm{
		pane:        p,
		partitions:  widget.TextField("Partitions", strings.TrimPrefix(view.Partitions.String(), "all"), "all"),
		mode:        widget.ChoiceField("Offset mode", names, int(chosen)),
		until:       widget.TextField("Until", view.To.String(), "the end"),
		trust:       widget.SwitchField("Trust timestamps", view.TrustTimestamps),
		count:       widget.TextField("Count", number(view.Count, 0), "no limit"),
		pageSize:    widget.TextField("Page size", number(view.PageSize, browse.DefaultPageSize), strconv.Itoa(browse.DefaultPageSize)),
		keyFormat:   widget.ChoiceField("Key format", serde.FormatNames, int(view.Formats.Key)),
		valueFormat: widget.ChoiceField("Value format", serde.FormatNames, int(view.Formats.Value)),
		headers:     widget.SwitchField("Headers", p.rows.headers),
		uncommitted: widget.SwitchField("Uncommitted", view.Isolation == kafka.ReadUncommitted),
		starts:      map[offsetMode]*widget.Field{},
	}
	for i, mode := range modes {
		if text := ""; mode.label != "" {
			if offsetMode(i) == chosen {
				text = start
			}
			f.starts[offsetMode(i)] = widget.TextField(mode.label, text, mode.placeholder)
		}
	}
	f.explain()
	return f
}

func modeOf(from record.Position) (offsetMode, string) {
	switch from.Kind {
	case record.LastRecords:
		return modeLastN, strconv.FormatInt(from.Offset, 10)
	case record.Earliest:
		return modeEarliest, ""
	case record.Latest:
		return modeFromNow, ""
	case record.AtOffset, record.AtOffsets:
		return modeOffset, from.String()
	case record.AtTime:
		return modeDate, from.String()
	case record.AtGroup:
		return modeGroup, from.Group
	case record.Unset:
	}
	return modeNewest, ""
}

func (f *filterForm) explain() {
	says := func(text string) func() (string, error) { return func() (string, error) { return text, nil } }
	f.partitions.Explain = func() (string, error) {
		_, err := record.ParsePartitions(f.partitions.Text())
		return "all, or a list such as 0,3-5", err
	}
	f.mode.Explain = func() (string, error) { return modes[f.mode.Choice].help, nil }
	for _, field := range f.starts {
		field.Explain = func() (string, error) {
			from, err := f.from()
			return "→ " + format.Position(from), err
		}
	}
	f.until.Explain = func() (string, error) {
		if f.until.Text() == "" {
			return "an optional position; the list ends just before it", nil
		}
		return f.pane.explainPosition(f.until.Text())
	}
	f.trust.Explain = says("on: faster, since each partition ends at its first later record; off: also finds earlier records that were written after that")
	f.count.Explain = func() (string, error) {
		_, err := wholeNumber(f.count, math.MaxInt32)
		return "show this many records and stop; empty scrolls without end", err
	}
	f.pageSize.Explain = func() (string, error) {
		_, err := wholeNumber(f.pageSize, browse.MaxPageSize)
		return "how many records one load brings", err
	}
	f.keyFormat.Explain = says(strings.Join(serde.FormatNames, ", "))
	f.valueFormat.Explain = f.keyFormat.Explain
	f.headers.Explain = says("show headers as a column; an open record always lists them")
	f.uncommitted.Explain = says("also show records of open and aborted transactions")
}

func (f *filterForm) showRelevant() {
	for mode, field := range f.starts {
		field.Hidden = int(mode) != f.mode.Choice
	}
	until, _ := f.to()
	f.trust.Hidden = until.Kind != record.AtTime
}

// wholeNumber reads a field, and gives zero for an empty one.
func wholeNumber(field *widget.Field, most int) (int, error) {
	if field.Text() == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(strings.ReplaceAll(field.Text(), ",", ""))
	if err != nil || n < 1 || n > most {
		return 0, fmt.Errorf("%s must be a number from 1 to %s", field.Label, format.Number(int64(most)))
	}
	return n, nil
}

func (f *filterForm) from() (record.Position, error) {
	mode := offsetMode(f.mode.Choice)
	field := f.starts[mode]
	if field != nil && field.Text() == "" {
		return record.Position{}, fmt.Errorf("%s is needed: %s", field.Label, field.Placeholder)
	}
	switch mode {
	case modeLastN:
		n, err := wholeNumber(field, math.MaxInt32)
		return record.Position{Kind: record.LastRecords, Offset: int64(n)}, err
	case modeEarliest:
		return record.Position{Kind: record.Earliest}, nil
	case modeFromNow:
		return record.Position{Kind: record.Latest}, nil
	case modeOffset:
		return record.ParsePosition(field.Text(), f.pane.env.Now())
	case modeDate:
		// Here 14:30 can only be a time.
		return record.ParsePosition("@"+strings.TrimPrefix(field.Text(), "@"), f.pane.env.Now())
	case modeGroup:
		return record.Position{Kind: record.AtGroup, Group: strings.TrimPrefix(field.Text(), "group:")}, nil
	case modeNewest:
	}
	return record.Position{}, nil
}

func (f *filterForm) to() (record.Position, error) {
	if f.until.Text() == "" {
		return record.Position{}, nil
	}
	return record.ParsePosition(f.until.Text(), f.pane.env.Now())
}

// submit runs once every field has passed its Explain, so their errors are spent.
func (f *filterForm) submit(done func(error)) {
	p := f.pane
	view := p.view
	view.Partitions, _ = record.ParsePartitions(f.partitions.Text())
	view.From, _ = f.from()
	view.To, _ = f.to()
	view.Count, _ = wholeNumber(f.count, math.MaxInt32)
	view.PageSize, _ = wholeNumber(f.pageSize, browse.MaxPageSize)
	view.Formats = serde.Formats{Key: serde.Format(f.keyFormat.Choice), Value: serde.Format(f.valueFormat.Choice)}
	view.TrustTimestamps, view.Isolation = f.trust.On(), kafka.ReadCommitted
	if f.uncommitted.On() {
		view.Isolation = kafka.ReadUncommitted
	}
	tail := tailOff
	if offsetMode(f.mode.Choice) == modeFromNow {
		tail = tailOn
	}
	var err error
	switch {
	case tail == tailOn && view.To.Kind != record.Unset:
		err = errors.New("from now has no end: clear Until, or give a Count")
	case view.From.After(view.To):
		err = errors.New("the start is after Until")
	case view.Query != nil:
		view.Query, err = query.Parse(view.Query.String(), view.Formats)
	}
	if err != nil {
		done(err)
		return
	}
	p.open(view, tail, func(err error) {
		if done(err); err == nil {
			p.rows.headers = f.headers.On()
		}
	})
}
