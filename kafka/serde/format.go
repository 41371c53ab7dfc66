// Package serde decodes keys, values and headers for people and for search.
package serde

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
)

// Format is a way to read bytes. The zero value is Auto.
type Format int

// The formats that need no schema.
const (
	Auto Format = iota
	String
	JSON
	Hex
	Base64
	Int16
	Int32
	Int64
	Float32
	Float64
	UUID
	MessagePack
	CBOR
)

// FormatNames lists every format, in the order of the constants.
var FormatNames = []string{
	"auto", "string", "json", "hex", "base64", "int16", "int32", "int64", "float32", "float64", "uuid", "msgpack", "cbor",
}

// Formats is a choice for the key and one for the value.
type Formats struct{ Key, Value Format }

// ParseFormat reads a format's name.
func ParseFormat(name string) (Format, error) {
	i := slices.Index(FormatNames, strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return Auto, fmt.Errorf("unknown format %q: the formats are %s", name, strings.Join(FormatNames, ", "))
	}
	return Format(i), nil
}

func (f Format) String() string { return FormatNames[f] }

// UnmarshalText lets a config file name a format.
func (f *Format) UnmarshalText(name []byte) (err error) {
	*f, err = ParseFormat(string(name))
	return err
}

// Shape is what kind of thing a decoded value is.
type Shape int

// Null and Empty have no text.
const (
	Null Shape = iota
	Empty
	Text
	Number
	// Document is JSON, whatever format it came from.
	Document
	// Binary is bytes written as hex or base64.
	Binary
)

// Value is decoded bytes. Its Text may point into them.
type Value struct {
	Shape Shape
	// Format is the one that made Text, so never Auto unless there is no text.
	Format Format
	Text   []byte
	// Err says why the chosen format did not fit. Text then shows the bytes as they are.
	Err error
}

// Line returns the value with no layout of its own: a document is compacted.
func (v Value) Line() []byte {
	if v.Shape == Document {
		return Compact(v.Text)
	}
	return v.Text
}

// Decode never fails: bytes that do not fit the format come back as they are, with the reason.
func (f Format) Decode(data []byte) Value {
	switch {
	case data == nil:
		return Value{Shape: Null}
	case len(data) == 0:
		return Value{Shape: Empty}
	case f == Auto:
		return detect(data)
	}
	shape, text, err := f.decode(data)
	if err != nil {
		value := undecoded(data)
		value.Err = fmt.Errorf("not %s: %w", f, err)
		return value
	}
	return Value{Shape: shape, Format: f, Text: text}
}

// DecodeHead decodes the first part of something longer, as far as that is possible.
func (f Format) DecodeHead(head []byte) Value {
	if (f == Auto || f == JSON) && IsText(trimPartialRune(head)) {
		if startsDocument(head) {
			return Value{Shape: Document, Format: JSON, Text: head}
		}
		f = String
	}
	value := f.Decode(head)
	value.Err = nil
	return value
}

var fixedSizes = map[Format]int{Int16: 2, Int32: 4, Int64: 8, Float32: 4, Float64: 8, UUID: 16}

func (f Format) decode(data []byte) (Shape, []byte, error) {
	// Kafka's own UUID serializer writes the 36 characters, not the 16 bytes.
	if f == UUID && len(data) == 36 {
		return Text, data, uuid.Validate(string(data))
	}
	if size, fixed := fixedSizes[f]; fixed && len(data) != size {
		return Null, nil, fmt.Errorf("%d bytes, not %d", len(data), size)
	}
	switch f {
	case JSON:
		return Document, data, checkJSON(data)
	case Hex:
		return Binary, hex.AppendEncode(nil, data), nil
	case Base64:
		return Binary, base64.StdEncoding.AppendEncode(nil, data), nil
	case Int16, Int32, Int64:
		return Number, strconv.AppendInt(nil, integer(data), 10), nil
	case Float32:
		return Number, appendFloat(nil, float64(math.Float32frombits(binary.BigEndian.Uint32(data))), 32), nil
	case Float64:
		return Number, appendFloat(nil, math.Float64frombits(binary.BigEndian.Uint64(data)), 64), nil
	case UUID:
		return Text, []byte(uuid.UUID(data).String()), nil
	case MessagePack:
		text, err := messagePackToJSON(data)
		return Document, text, err
	case CBOR:
		text, err := cborToJSON(data, true)
		return Document, text, err
	case Auto, String:
	}
	return Text, data, nil
}

// integer reads up to eight big-endian bytes as a signed number.
func integer(data []byte) int64 {
	n := int64(int8(data[0]))
	for _, b := range data[1:] {
		n = n<<8 | int64(b)
	}
	return n
}

func appendFloat(dst []byte, f float64, bits int) []byte {
	style := byte('f')
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
		style = 'e'
	}
	return strconv.AppendFloat(dst, f, style, -1, bits)
}
