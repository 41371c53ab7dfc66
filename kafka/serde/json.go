package serde

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// maxDepth bounds nesting in MessagePack and CBOR.
const maxDepth = 200

var errTooDeep = fmt.Errorf("nested deeper than %d levels", maxDepth)

func checkJSON(data []byte) error {
	if json.Valid(data) {
		return nil
	}
	return json.Unmarshal(data, new(json.RawMessage))
}

// Compact drops a document's layout and spells out its \u escapes. Digits and
// field order stay as they are, and the document may be cut short.
func Compact(document []byte) []byte {
	out, _ := compact(document)
	return out
}

func compact(document []byte) (out []byte, indentation int) {
	out = make([]byte, 0, len(document))
	inString, depth := false, 0
	for i := 0; i < len(document); i++ {
		switch b := document[i]; {
		case inString && b == '\\':
			r, size := ReadEscape(document[i:])
			if r != '"' && r != '\\' && r != utf8.RuneError && unicode.IsGraphic(r) {
				out = utf8.AppendRune(out, r)
			} else {
				out = append(out, document[i:i+size]...)
			}
			i += size - 1
			continue
		case b == '"':
			inString = !inString
		case inString:
		case b == ' ' || b == '\t' || b == '\r' || b == '\n':
			continue
		case b == '{' || b == '[':
			depth++
			indentation += 4 * depth
		case b == '}' || b == ']':
			depth--
		case b == ',':
			indentation += 2 * depth
		}
		out = append(out, document[i])
	}
	return out, indentation
}

// Indent is Compact with one field on each line, unless deep nesting would make that many times larger.
func Indent(document []byte) []byte {
	const alwaysFine, mostGrowth = 1 << 20, 3
	flat, indentation := compact(document)
	var out bytes.Buffer
	if indentation > alwaysFine+mostGrowth*len(flat) || json.Indent(&out, flat, "", "  ") != nil {
		return flat
	}
	return out.Bytes()
}

// Unescape replaces every JSON escape with the character that it stands for.
func Unescape(text []byte) []byte {
	at := bytes.IndexByte(text, '\\')
	if at < 0 {
		return text
	}
	out := make([]byte, 0, len(text))
	for ; at >= 0; at = bytes.IndexByte(text, '\\') {
		r, size := ReadEscape(text[at:])
		out = utf8.AppendRune(append(out, text[:at]...), r)
		text = text[at+size:]
	}
	return append(out, text...)
}

// ReadEscape reads the JSON escape that text begins with. A backslash that
// begins no escape stands for itself.
func ReadEscape(text []byte) (r rune, size int) {
	if len(text) < 2 {
		return '\\', 1
	}
	if i := bytes.IndexByte([]byte(`"\/bfnrt`), text[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), 2
	}
	r, ok := codeUnit(text)
	if !ok {
		return '\\', 1
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	if low, ok := codeUnit(text[6:]); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
		return utf16.DecodeRune(r, low), 12
	}
	return utf8.RuneError, 6
}

func codeUnit(text []byte) (rune, bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(unit), err == nil
}

// jsonWriter is the output side of the decoders for binary documents.
type jsonWriter struct{ bytes.Buffer }

func (w *jsonWriter) text(s string) error {
	if !utf8.ValidString(s) {
		return errors.New("a string is not UTF-8")
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(s); err != nil {
		return err
	}
	w.Truncate(w.Len() - len("\n"))
	return nil
}

func (w *jsonWriter) bytes(data []byte) { fmt.Fprintf(w, `"%s"`, appendHex(nil, data)) }

func (w *jsonWriter) time(t time.Time) { fmt.Fprintf(w, `"%s"`, t.UTC().Format(time.RFC3339Nano)) }

func (w *jsonWriter) float(f float64, bits int) {
	if text := appendFloat(nil, f, bits); math.IsNaN(f) || math.IsInf(f, 0) {
		fmt.Fprintf(w, `"%s"`, text)
	} else {
		w.Write(text)
	}
}

// list writes an array, or with fields an object, for as long as more says so.
func (w *jsonWriter) list(fields bool, more func(written int) bool, item func() error) error {
	brackets := "[]"
	if fields {
		brackets = "{}"
	}
	w.WriteByte(brackets[0])
	for i := 0; more(i); i++ {
		if i > 0 {
			w.WriteByte(',')
		}
		if fields {
			if err := w.name(item); err != nil {
				return err
			}
		}
		if err := item(); err != nil {
			return err
		}
	}
	return w.WriteByte(brackets[1])
}

// name writes a map key, which JSON wants to be a string.
func (w *jsonWriter) name(item func() error) error {
	start := w.Len()
	if err := item(); err != nil {
		return err
	}
	switch key := string(w.Bytes()[start:]); key[0] {
	case '{', '[':
		return errors.New("a map key is itself a map or an array")
	case '"':
	default:
		w.Truncate(start)
		fmt.Fprintf(w, `"%s"`, key)
	}
	return w.WriteByte(':')
}
