package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"kscout/kafka/record"
	"kscout/kafka/serde"
)

const templateTokens = "sSkKtpoThR"

// Template prints a record by a kcat format string.
type Template struct {
	parts []templatePart
	// Key and Value decode %k and %s. Nil prints the raw bytes.
	Key, Value *serde.Format
	// Terminal escapes what a record holds, and leaves the template's own text alone.
	Terminal bool
}

// templatePart is literal text followed by a token, or by none at the end.
type templatePart struct {
	text  []byte
	token byte
}

// ParseTemplate reads a -f argument.
func ParseTemplate(text string) (*Template, error) {
	var template Template
	var literal []byte
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && i+1 < len(text):
			b, used := unescape(text[i+1:])
			literal = append(literal, b)
			i += used
		case text[i] != '%':
			literal = append(literal, text[i])
		case i+1 == len(text):
			return nil, errors.New("the format ends in a lone %: write %% for a percent sign")
		case text[i+1] == '%':
			literal = append(literal, '%')
			i++
		case strings.IndexByte(templateTokens, text[i+1]) >= 0:
			template.parts = append(template.parts, templatePart{literal, text[i+1]})
			literal = nil
			i++
		default:
			return nil, fmt.Errorf("unknown format token %q: the tokens are %%s %%S %%k %%K %%t %%p %%o %%T %%h %%R %%%%", text[i:i+2])
		}
	}
	template.parts = append(template.parts, templatePart{text: literal})
	return &template, nil
}

// unescape reads what follows a backslash, and says how many bytes that took.
func unescape(text string) (byte, int) {
	if i := strings.IndexByte("nrt", text[0]); i >= 0 {
		return "\n\r\t"[i], 1
	}
	if text[0] == 'x' {
		for size := min(3, len(text)); size > 1; size-- {
			if b, err := strconv.ParseUint(text[1:size], 16, 8); err == nil {
				return byte(b), size
			}
		}
	}
	return text[0], 1
}

// Append adds the record's text to dst. Where a format does not fit, it adds
// the bytes as they are and returns the reason too. It is safe for concurrent use.
func (t *Template) Append(dst []byte, r *record.Record) ([]byte, error) {
	var keyErr, valueErr error
	for _, part := range t.parts {
		dst = append(dst, part.text...)
		switch part.token {
		case 's':
			dst, valueErr = t.appendDecoded(dst, r.Value, t.Value)
		case 'k':
			dst, keyErr = t.appendDecoded(dst, r.Key, t.Key)
		case 'S':
			dst = strconv.AppendInt(dst, length(r.Value), 10)
		case 'K':
			dst = strconv.AppendInt(dst, length(r.Key), 10)
		case 'R':
			dst = binary.BigEndian.AppendUint32(dst, uint32(length(r.Value)))
		case 't':
			dst = append(dst, r.Topic...)
		case 'p':
			dst = strconv.AppendInt(dst, int64(r.Partition), 10)
		case 'o':
			dst = strconv.AppendInt(dst, r.Offset, 10)
		case 'T':
			dst = strconv.AppendInt(dst, r.Timestamp, 10)
		case 'h':
			dst = t.appendHeaders(dst, r.Headers)
		}
	}
	switch {
	case valueErr != nil:
		return dst, fmt.Errorf("the value is %w", valueErr)
	case keyErr != nil:
		return dst, fmt.Errorf("the key is %w", keyErr)
	}
	return dst, nil
}

func (t *Template) appendDecoded(dst, data []byte, as *serde.Format) ([]byte, error) {
	if as == nil {
		return t.appendData(dst, data), nil
	}
	value := as.Decode(data)
	return t.appendData(dst, value.Line()), value.Err
}

func (t *Template) appendData(dst, data []byte) []byte {
	if t.Terminal {
		return SafeLines(dst, data)
	}
	return append(dst, data...)
}

func (t *Template) appendHeaders(dst []byte, headers []record.Header) []byte {
	for i, h := range headers {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(t.appendData(dst, []byte(h.Key)), '=')
		if h.Value == nil {
			dst = append(dst, "NULL"...)
		}
		dst = t.appendData(dst, h.Value)
	}
	return dst
}

func length(data []byte) int64 {
	if data == nil {
		return -1
	}
	return int64(len(data))
}
