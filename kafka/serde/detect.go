package serde

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// detect is the auto format. It takes binary data for MessagePack or CBOR only
// where all of it is one map, since almost any short input is some scalar.
func detect(data []byte) Value {
	if IsText(data) {
		if startsDocument(data) && json.Valid(data) {
			return Value{Shape: Document, Format: JSON, Text: data}
		}
		return Value{Shape: Text, Format: String, Text: data}
	}
	switch first := data[0]; {
	case first > 0x80 && first <= 0x8f, first == 0xde, first == 0xdf:
		if text, err := messagePackToJSON(data); err == nil && hasNamedField(text) {
			return Value{Shape: Document, Format: MessagePack, Text: text}
		}
	case first > 0xa0 && first <= 0xbf, bytes.HasPrefix(data, cborMagic):
		if text, err := cborToJSON(data, false); err == nil && hasNamedField(text) {
			return Value{Shape: Document, Format: CBOR, Text: text}
		}
	}
	return undecoded(data)
}

var namedField = regexp.MustCompile(`^\{"[\pL_$@#][^"\\]*":`)

func hasNamedField(document []byte) bool { return namedField.Match(document) }

// undecoded shows bytes as they are. Four or eight of them are most often an integer.
func undecoded(data []byte) Value {
	if IsText(data) {
		return Value{Shape: Text, Format: String, Text: data}
	}
	text := appendHex(nil, data)
	if len(data) == 4 || len(data) == 8 {
		text = fmt.Appendf(nil, "%d (%s)", integer(data), text)
	}
	return Value{Shape: Binary, Format: Hex, Text: text}
}

func appendHex(dst, data []byte) []byte { return hex.AppendEncode(append(dst, "0x"...), data) }

func startsDocument(data []byte) bool {
	data = bytes.TrimLeft(data, " \t\r\n")
	return len(data) > 0 && (data[0] == '{' || data[0] == '[')
}

// IsText reports whether data is UTF-8 with no NUL and few unusual controls.
// Some controls are allowed, because logs hold colour codes and FIX holds SOH.
func IsText(data []byte) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	rest := data
	// Eight printable ASCII bytes at a time: a search asks this of every record.
	for len(rest) >= 8 {
		word := binary.LittleEndian.Uint64(rest)
		if (word|(word-' '*ones))&highBits != 0 {
			break
		}
		rest = rest[8:]
	}
	unusual := 0
	for _, b := range rest {
		switch {
		case b >= ' ', b == '\t', b == '\n', b == '\r', b == 0x1b:
		case b == 0:
			return false
		default:
			unusual++
		}
	}
	return unusual*6 <= len(data) && utf8.Valid(rest)
}

func trimPartialRune(data []byte) []byte {
	for back := 1; back < utf8.UTFMax && back <= len(data); back++ {
		if tail := data[len(data)-back:]; utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) {
			return data[:len(data)-back]
		}
	}
	return data
}

// Verbatim reports whether the format shows text as it is stored. Everything
// else that such a format shows is a JSON escape or something that Invents admits.
func (f Format) Verbatim() bool { return f == Auto || f == String || f == JSON }

var inventedToken = regexp.MustCompile(`^(?:[-0-9]* ?\(?0?x?[0-9a-f]*\)?|@?[-+.0-9etz]*)$`)

// Invents reports whether a Verbatim format could show text that the bytes do
// not hold: as part of a number, a time, hex or a keyword. The text has no
// JSON punctuation.
func Invents(text string) bool {
	text = strings.ToLower(text)
	const keywords = "true,false,null,nan,+inf,-inf"
	return inventedToken.MatchString(text) || strings.Contains(keywords, text)
}
