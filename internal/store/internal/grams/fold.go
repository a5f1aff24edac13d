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
	out := slices.Grow(buffer[:0], len(text))[:len(text)]
	var seen uint64
	i := 0
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:])
		upper := (word + (0x80-'A')*eachByte) &^ (word + (0x7f-'Z')*eachByte) & highBits
		binary.LittleEndian.PutUint64(out[i:], word|upper>>2)
		seen |= word
	}
	for ; i < len(text); i++ {
		out[i], seen = lower(text[i]), seen|uint64(text[i])
	}
	if seen&highBits == 0 {
		return out
	}
	return foldRunes(out[:0], norm.NFC.Bytes(text))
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
