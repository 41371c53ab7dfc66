package detail

import (
	"bytes"
	"time"

	"kscout/kafka/format"
	"kscout/kafka/record"
	"kscout/kafka/serde"
	"kscout/tui/draw"
)

type mode int

const (
	decoded mode = iota
	raw
	hexDump
)

var modeNames = []string{decoded: "decoded", raw: "raw", hexDump: "hex"}

const (
	labelWidth = 8
	// inlineBytes is the longest key or header that goes on its label's line.
	inlineBytes = 512
)

func label(name string) draw.Line { return draw.Text(draw.Muted, name).Fit(labelWidth) }

// layOut puts metadata, key and headers before the value, which may be of any length.
func layOut(r *record.Record, formats serde.Formats, mode mode, now time.Time) *text {
	t := &text{}
	t.addLine(draw.Concat(label("time"), timestamp(r, now)))
	t.addLine(draw.Concat(label("batch"), batch(r.Batch)))
	t.addPart(label("key"), r.Key, formats.Key, mode, true)
	for _, h := range r.Headers {
		name := draw.Data(draw.Cyan, h.Key[:min(len(h.Key), inlineBytes)])
		t.addPart(draw.Concat(label("header"), name, draw.Text(draw.Muted, ": ")), h.Value, serde.Auto, mode, true)
	}
	t.format = t.addPart(label("value"), r.Value, formats.Value, mode, false)
	return t
}

func timestamp(r *record.Record, now time.Time) draw.Line {
	if r.Timestamp < 0 {
		return draw.Text(draw.Muted, "none")
	}
	at := time.UnixMilli(r.Timestamp).In(now.Location())
	return draw.Dotted(draw.Text(draw.Plain, format.Time(at)), draw.Textf(draw.Muted, "@%d", r.Timestamp))
}

func batch(info record.BatchInfo) draw.Line {
	parts := []draw.Line{draw.Text(draw.Plain, info.Codec.String())}
	if info.ProducerID >= 0 {
		parts = append(parts, draw.Textf(draw.Plain, "producer %d", info.ProducerID))
	}
	if info.AppendTime {
		parts = append(parts, draw.Text(draw.Plain, "timed by the broker"))
	}
	if info.Transactional {
		parts = append(parts, draw.Text(draw.Plain, "transactional"))
	}
	return draw.Dotted(parts...)
}

// addPart adds a key, a header or the value, and returns the name of its format.
func (t *text) addPart(heading draw.Line, data []byte, as serde.Format, mode mode, inline bool) string {
	value := as.Decode(data)
	if len(data) == 0 {
		t.addLine(draw.Concat(heading, draw.Value(value.Shape, nil)))
		if data == nil {
			return "tombstone"
		}
		return "empty"
	}
	name := value.Format.String()
	about := draw.Dotted(draw.Text(draw.Muted, name), draw.Text(draw.Muted, format.Bytes(len(data))))
	if mode != decoded {
		value = serde.String.Decode(data)
	} else if value.Err != nil {
		about = draw.Dotted(about, draw.Text(draw.Bad, value.Err.Error()))
	}
	switch {
	case mode == hexDump:
		t.addLine(draw.Concat(heading, about))
		t.add(hexBlock(data))
	case inline && len(value.Text) <= inlineBytes && value.Err == nil:
		line := draw.Concat(heading, draw.Value(value.Shape, value.Line()))
		if value.Shape != serde.Text {
			line = draw.Concat(line, draw.Spaces(2), about)
		}
		t.addLine(line)
	case mode == raw:
		// Raw shows line feeds and tabs for what they are.
		t.addLine(draw.Concat(heading, about))
		t.add(textBlock(serde.Text, bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\t"), []byte(`\t`)), []byte("\n"), []byte("\\n\n"))))
	case value.Shape == serde.Document:
		t.addLine(draw.Concat(heading, about))
		t.add(textBlock(value.Shape, serde.Indent(value.Text)))
	default:
		t.addLine(draw.Concat(heading, about))
		t.add(textBlock(value.Shape, value.Text))
	}
	return name
}
