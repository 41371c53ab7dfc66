// Package format turns records and figures into text: -f templates, numbers
// for people, and text that is safe to draw.
package format

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe returns text that a terminal draws on one line and cannot take as a
// command. Controls, invisible characters and invalid bytes become escapes.
// Emoji sequences are drawn as their separate parts, because terminals
// disagree on how wide the joined form is.
func Safe(text string) string {
	plain := 0
	for plain < len(text) && text[plain] >= ' ' && text[plain] < 0x7f {
		plain++
	}
	if plain == len(text) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text) + 8)
	out.WriteString(text[:plain])
	previous := ' '
	if plain > 0 {
		previous = rune(text[plain-1])
	}
	for rest := text[plain:]; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, rest[0])
		case joinsEmoji(previous, r):
			r = previous
		case unicode.IsGraphic(r) && (out.Len() > 0 || !unicode.IsMark(r)):
			out.WriteRune(r)
		default:
			out.WriteString(escape(r))
		}
		previous, rest = r, rest[size:]
	}
	return out.String()
}

// SafeLines is Safe for a stream: it lets line feeds and tabs through.
func SafeLines(dst, text []byte) []byte {
	start := 0
	for i, b := range text {
		if b == '\n' || b == '\t' {
			dst = append(append(dst, Safe(string(text[start:i]))...), b)
			start = i + 1
		}
	}
	return append(dst, Safe(string(text[start:]))...)
}

func joinsEmoji(previous, r rune) bool {
	const joiner, keycap = 0x200d, 0x20e3
	skinTone := r >= 0x1f3fb && r <= 0x1f3ff
	flagTag := r >= 0xe0020 && r <= 0xe007f
	if r == keycap || unicode.Is(unicode.Variation_Selector, r) {
		return true
	}
	return unicode.IsSymbol(previous) && previous > unicode.MaxASCII && (r == joiner || skinTone || flagTag)
}

func escape(r rune) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case r < utf8.RuneSelf:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}
