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
	out := buffer[:0]
	for i := 0; i < len(text); {
		out = slices.Grow(out, len(text)-i)
		plain := lowerASCII(out[len(out):cap(out)], text[i:])
		out, i = out[:len(out)+plain], i+plain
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

// lowerASCII copies the start of text in lower case, 16 bytes at a time, and returns how many.
// It stops short of the end and of any other character, which may be an accent on the byte before.
func lowerASCII(out, text []byte) (n int) {
	lowerWord := func(word uint64) uint64 {
		upper := (word + (0x80-'A')*eachByte) &^ (word + (0x7f-'Z')*eachByte) & highBits
		return word | upper>>2
	}
	for ; n+17 <= len(text); n += 16 {
		from, to := text[n:n+17:n+17], out[n:n+16:n+16]
		first, second := binary.LittleEndian.Uint64(from), binary.LittleEndian.Uint64(from[8:])
		if (first|second|uint64(from[16]))&highBits != 0 {
			break
		}
		binary.LittleEndian.PutUint64(to, lowerWord(first))
		binary.LittleEndian.PutUint64(to[8:], lowerWord(second))
	}
	return n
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
