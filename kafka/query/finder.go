package query

import (
	"bytes"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"
)

// sampleBytes is how much of the first large input is counted to choose a pivot.
const sampleBytes = 4096

// Finder looks for one piece of text. It jumps between occurrences of the
// text's rarest byte, which the CPU finds many bytes at a time, and that serves
// a search in any case as fast as an exact one. It is safe for concurrent use.
type Finder struct {
	needle []byte
	fold   bool
	pivots []pivot
	// chosen is the pivot that a sample of the data showed to be rarest.
	chosen atomic.Pointer[pivot]
	guess  *pivot
}

// pivot is the last byte of one character of the needle, in each of its cases.
type pivot struct {
	at    int
	bytes []byte
}

// NewFinder ignores case if text, which is not empty, has no upper case.
func NewFinder(text string) *Finder { return newFinder(text, ignoresCase(text)) }

func ignoresCase(text string) bool { return !strings.ContainsFunc(text, unicode.IsUpper) }

func newFinder(text string, fold bool) *Finder {
	f := &Finder{needle: []byte(text)}
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		at += size
		p := pivot{at: at - 1, bytes: []byte{text[at-1]}}
		for other := unicode.SimpleFold(r); fold && other != r; other = unicode.SimpleFold(other) {
			// Cases of another length, such as the Kelvin sign, are left out.
			if encoded := string(other); len(encoded) == size {
				f.fold = true
				if last := encoded[size-1]; !slices.Contains(p.bytes, last) {
					p.bytes = append(p.bytes, last)
				}
			}
		}
		f.pivots = append(f.pivots, p)
	}
	f.guess = f.rarest([]byte(commonText))
	return f
}

// commonText stands in for a sample until there is one.
const commonText = `{"id":"1020","time":"2027-01-02T10:31:45.000Z","status":"created","name":"the order is sent to a customer","n":56789}`

func (f *Finder) rarest(sample []byte) *pivot {
	best, fewest := 0, len(sample)+1
	for i, p := range f.pivots {
		count := 0
		for _, b := range p.bytes {
			count += bytes.Count(sample, []byte{b})
		}
		if count < fewest {
			best, fewest = i, count
		}
	}
	return &f.pivots[best]
}

func (f *Finder) pivotFor(data []byte) *pivot {
	if p := f.chosen.Load(); p != nil {
		return p
	}
	if len(data) < sampleBytes {
		return f.guess
	}
	p := f.rarest(data[:sampleBytes])
	f.chosen.Store(p)
	return p
}

// String is the text that is looked for.
func (f *Finder) String() string { return string(f.needle) }

// Len is the length of every match.
func (f *Finder) Len() int { return len(f.needle) }

// In reports whether data holds the text.
func (f *Finder) In(data []byte) bool { return f.Index(data) >= 0 }

// Index returns where the text first occurs in data, or -1.
func (f *Finder) Index(data []byte) int {
	if len(data) < len(f.needle) {
		return -1
	}
	p := f.pivotFor(data)
	// starts[i] is the byte that the pivot would fall on if a match began at i.
	starts := data[p.at : len(data)-len(f.needle)+p.at+1]
	found := -1
	for _, b := range p.bytes {
		for i := 0; ; i++ {
			skip := bytes.IndexByte(starts[i:], b)
			if skip < 0 {
				break
			}
			if i += skip; f.equal(data[i : i+len(f.needle)]) {
				found, starts = i, starts[:i]
				break
			}
		}
	}
	return found
}

func (f *Finder) equal(candidate []byte) bool {
	// Most candidates differ at once. The bit that is ignored is ASCII's case.
	first, last := f.needle[0], len(f.needle)-1
	if first < utf8.RuneSelf && (candidate[0]^first)&^0x20 != 0 ||
		f.needle[last] < utf8.RuneSelf && (candidate[last]^f.needle[last])&^0x20 != 0 {
		return false
	}
	if f.fold {
		return bytes.EqualFold(candidate, f.needle)
	}
	return bytes.Equal(candidate, f.needle)
}

// hasRune reports whether r could be one of the characters of a match.
func (f *Finder) hasRune(r rune) bool {
	for other := r; ; {
		if bytes.ContainsRune(f.needle, other) {
			return true
		}
		if other = unicode.SimpleFold(other); other == r || !f.fold {
			return false
		}
	}
}

// Ranges returns the start and end of each match in text.
func (f *Finder) Ranges(text string) [][2]int {
	var ranges [][2]int
	for data, from := []byte(text), 0; ; {
		at := f.Index(data[from:])
		if at < 0 {
			return ranges
		}
		from += at + f.Len()
		ranges = append(ranges, [2]int{from - f.Len(), from})
	}
}
