package draw

import (
	"bytes"
	"slices"

	"kscout/kafka/serde"
)

const (
	nullMark  = "<null>"
	emptyMark = "<empty>"
)

// Value draws a piece of a decoded value's text on one line. Null, empty and
// text that spells either of them all look different, with or without colour.
func Value(shape serde.Shape, text []byte) Line {
	switch shape {
	case serde.Null:
		return Text(Muted, nullMark)
	case serde.Empty:
		return Text(Muted, emptyMark)
	case serde.Document:
		return JSON(text, false)
	case serde.Number:
		return Data(Magenta, string(text))
	case serde.Binary:
		return Data(Yellow, string(text))
	case serde.Text:
	}
	if string(text) == nullMark || string(text) == emptyMark || len(bytes.TrimSpace(text)) == 0 {
		return Data(Plain, `"`+string(text)+`"`)
	}
	return Data(Plain, string(text))
}

// JSON colours a piece of a document, which may begin inside a string.
func JSON(text []byte, inString bool) Line {
	var line Line
	for len(text) > 0 {
		var size int
		style := Muted
		switch first := text[0]; {
		case inString || first == '"':
			if size, style = stringSize(text, inString), Green; size < len(text) && text[size] == ':' {
				style = Cyan
			}
			inString = false
		case isPunctuation(first):
			size = run(text, true)
		default:
			size, style = run(text, false), Magenta
		}
		line, text = append(line, Data(style, string(text[:size]))...), text[size:]
	}
	return line
}

// EndsInString reports whether a piece of a document stops inside a string.
func EndsInString(text []byte, inString bool) bool {
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			inString = !inString
		} else if inString && text[i] == '\\' {
			i++
		}
	}
	return inString
}

func stringSize(text []byte, opened bool) int {
	i := 1
	if opened {
		i = 0
	}
	for ; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return min(i+1, len(text))
}

func isPunctuation(b byte) bool { return bytes.IndexByte([]byte("{}[]:, "), b) >= 0 }

func run(text []byte, punctuation bool) int {
	if end := slices.IndexFunc(text, func(b byte) bool { return b == '"' || isPunctuation(b) != punctuation }); end >= 0 {
		return end
	}
	return len(text)
}
