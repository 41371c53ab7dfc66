// Package query finds text in records as the explorer shows them: decoded and unescaped.
package query

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"kscout/kafka/record"
	"kscout/kafka/serde"
)

// MaxLength bounds a query, in bytes.
const MaxLength = 4096

const jsonPunctuation = `{}[]:,"`

// Query is a compiled search. It is safe for concurrent use.
type Query struct {
	source  string
	formats serde.Formats
	// spellings are the text as typed and as it reads without JSON's escapes and layout.
	spellings []*Finder
	// spansTokens is set where removing a document's layout could create a match.
	spansTokens bool
	// anchors are pieces of which a matching field must hold one in its raw
	// bytes. There are none where that cannot be proved.
	anchors []*Finder
}

var (
	// condition is a comparison on one of a record's fields, or one spelt too plainly to be anything else.
	condition = regexp.MustCompile(`^(?:not\s+|\(\s*)*(?:` +
		`(?:key|value|header|topic|partition|offset|timestamp|size)(?:[.\[]\S*)?\s*(?:[=!<>]=|=~|[<>]|\s(?:in\s*\[|contains\s))|` +
		`[\w.\[\]*]+(?:\s*(?:[=!]=|=~)\s*["\w]|\s+[<>]=?\s+\S))`)
	quoted      = regexp.MustCompile(`^"((?:[^"\\]|\\.)*)"$`)
	afterMarker = regexp.MustCompile(`":\s+`)
)

// Parse compiles a search for text, which may be in double quotes.
func Parse(source string, formats serde.Formats) (*Query, error) {
	text := strings.TrimSpace(source)
	if inner := quoted.FindStringSubmatch(text); inner != nil {
		text = string(serde.Unescape([]byte(inner[1])))
	} else if condition.MatchString(text) {
		return nil, errors.New("conditions on fields are not supported: search for text, in double quotes if it looks like a condition")
	}
	switch {
	case text == "":
		return nil, errors.New("the search is empty")
	case len(text) > MaxLength:
		return nil, fmt.Errorf("the search is longer than %d bytes", MaxLength)
	case !utf8.ValidString(text):
		return nil, errors.New("the search is not valid UTF-8")
	}

	q := &Query{source: strings.TrimSpace(source), formats: formats}
	plain := string(serde.Unescape([]byte(text)))
	spellings := slices.Compact([]string{text, plain, afterMarker.ReplaceAllString(plain, `":`)})
	for _, spelling := range spellings {
		q.spellings = append(q.spellings, newFinder(spelling, ignoresCase(text)))
		q.spansTokens = q.spansTokens || strings.ContainsAny(spelling, jsonPunctuation)
	}
	q.anchors = anchors(spellings, ignoresCase(text))
	return q, nil
}

// String is the query as it was written.
func (q *Query) String() string { return q.source }

// Explain says in words how the query was read.
func (q *Query) Explain() string {
	text := q.spellings[0].String()
	if ignoresCase(text) {
		return "holding " + text + ", in any case"
	}
	return "holding " + text + ", in this exact case"
}

// Match reports whether the key, the value or a header holds the text.
func (q *Query) Match(r *record.Record) bool {
	return q.matchWith(q.quickField, r)
}

func (q *Query) matchWith(field func([]byte, serde.Format) bool, r *record.Record) bool {
	if field(r.Value, q.formats.Value) || field(r.Key, q.formats.Key) {
		return true
	}
	for _, h := range r.Headers {
		if q.In([]byte(h.Key)) || field(h.Value, serde.Auto) {
			return true
		}
	}
	return false
}

// field is what a match means. Every shortcut must agree with it.
func (q *Query) field(data []byte, format serde.Format) bool {
	value := format.Decode(data)
	switch {
	case value.Shape == serde.Document:
		return q.In(serde.Unescape(value.Text)) || q.In(serde.Unescape(value.Line()))
	case value.Shape == serde.Binary && value.Format != format:
		// Nothing could decode these bytes, so text inside them counts too.
		return q.In(value.Text) || q.In(data)
	}
	return q.In(value.Text)
}

// In reports whether text, taken as it is, holds a match.
func (q *Query) In(text []byte) bool {
	return slices.ContainsFunc(q.spellings, func(f *Finder) bool { return f.In(text) })
}

// Ranges returns the start and end of each match in text that is being drawn.
func (q *Query) Ranges(text string) [][2]int {
	for _, f := range q.spellings {
		if ranges := f.Ranges(text); ranges != nil {
			return ranges
		}
	}
	return nil
}

// First returns where the first match in text begins, or -1.
func (q *Query) First(text []byte) int {
	for _, f := range q.spellings {
		if at := f.Index(text); at >= 0 {
			return at
		}
	}
	return -1
}
