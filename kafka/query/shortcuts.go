package query

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"kscout/kafka/serde"
)

// anchors picks from each spelling its longest piece that no decoding can
// produce unless the raw bytes hold it too, or hold a \u escape for part of it.
// It returns nil if any spelling has no such piece.
func anchors(spellings []string, fold bool) []*Finder {
	var pieces []string
	for _, spelling := range spellings {
		longest := ""
		for piece := range strings.FieldsFuncSeq(spelling, splitsAnchor) {
			if len(piece) > len(longest) && !serde.Invents(piece) {
				longest = piece
			}
		}
		if longest == "" {
			return nil
		}
		pieces = append(pieces, longest)
	}
	var finders []*Finder
	for _, piece := range slices.Compact(pieces) {
		finders = append(finders, newFinder(piece, fold))
	}
	return finders
}

// splitsAnchor is true of what layout may stand beside, of what has an escape
// other than \u, and of what a broken escape turns into.
func splitsAnchor(r rune) bool {
	return r < ' ' || r == utf8.RuneError || strings.ContainsRune(jsonPunctuation+`\/`, r)
}

// MayMatch reports false only if no record in the inflated batch can match.
func (q *Query) MayMatch(batch []byte) bool {
	return !q.formats.Key.Verbatim() || !q.formats.Value.Verbatim() || q.mayHold(batch)
}

func (q *Query) mayHold(raw []byte) bool {
	if q.anchors == nil || slices.ContainsFunc(q.anchors, func(f *Finder) bool { return f.In(raw) }) {
		return true
	}
	for {
		at := bytes.IndexByte(raw, '\\')
		if at < 0 {
			return false
		}
		r, size := serde.ReadEscape(raw[at:])
		if size > 2 && slices.ContainsFunc(q.anchors, func(f *Finder) bool { return f.hasRune(r) }) {
			return true
		}
		// One byte on, not one escape: this backslash may be a length, not text.
		raw = raw[at+1:]
	}
}

// quickField answers as field does, without decoding where it can.
func (q *Query) quickField(data []byte, format serde.Format) bool {
	if !format.Verbatim() {
		return q.field(data, format)
	}
	if !q.mayHold(data) {
		return false
	}
	if !q.spansTokens && serde.IsText(data) {
		found := q.In(data)
		// Whether the text is JSON matters only if its escapes change the answer.
		if plain := serde.Unescape(data); len(plain) == len(data) || q.In(plain) == found {
			return found
		}
	}
	return q.field(data, format)
}
