package grams

import (
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// fold returns text in one letter case, in buffer if that has room. Accents are
// composed first; the result has a rune for each rune of the composed text.
func fold(buffer, text []byte) []byte {
	out := slices.Grow(buffer[:0], len(text))
	for i := 0; i < len(text); {
		for ; i+9 <= len(text); i += 8 {
			word := binary.LittleEndian.Uint64(text[i:])
			if (word|uint64(text[i+8]))&highBits != 0 { // The byte after may start an accent.
				break
			}
			upper := (word + (0x80-'A')*eachByte) &^ (word + (0x7f-'Z')*eachByte) & highBits
			out = binary.LittleEndian.AppendUint64(out, word|upper>>2)
		}
		// Nothing composes with an ASCII character that follows it, so text can be cut there.
		end := min(i+32, len(text))
		for end < len(text) && text[end] >= utf8.RuneSelf {
			end++
		}
		rest := text[i:end]
		if slices.ContainsFunc(rest, func(c byte) bool { return c >= utf8.RuneSelf }) {
			rest = norm.NFC.Bytes(rest)
		}
		out, i = foldRunes(out, rest), end
	}
	return out
}

func foldRunes(out, text []byte) []byte {
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf {
			out, i = append(out, lower(c)), i+1
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		// By way of the capital, both forms of sigma become one.
		out, i = utf8.AppendRune(out, unicode.ToLower(unicode.ToUpper(r))), i+size
	}
	return out
}

func lower(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}
