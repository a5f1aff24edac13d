package grams

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
)

func TestWhatAQueryMatches(t *testing.T) {
	const text = "Say \"hi\" to Cafe\u0301 ΟΔΟΣ in src/main.go:\n\tparseHTTP(a*b) 東京都"
	for query, want := range map[string]bool{
		"CAFÉ": true, "cafe": false, "οδος": true, "東京": true, "C/MAIN.G": true, "ehttp(a*": true, "main say": true, "main nope": false,
		`"to café"`: true, `"café to"`: false, `“to café”`: true, `"to ca`: true, `"`: true, "AND": false, "東京　say": true,
	} {
		m := Matcher{Query: Parse(query)}
		require.Equal(t, want, m.Match([]byte(text)), query)
	}
}

// FuzzFold holds that the short cuts give what folding rune by rune gives.
func FuzzFold(f *testing.F) {
	for shift := range 42 {
		f.Add(strings.Repeat("Z", shift) + "E\u0301 @AZ[ `az{ and Plain Text, for more than a Few Words → \u1100\u1161 \xe4\xb8 A\u0328\u0301")
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.Equal(t, string(foldRunes(nil, norm.NFC.Bytes([]byte(text)))), string(fold(nil, []byte(text))))
	})
}

// FuzzFind holds that find gives what bytes.Index gives.
func FuzzFind(f *testing.F) {
	for shift := range 20 {
		f.Add(strings.Repeat("a", shift)+"axa`a aba aca", "aca")
		f.Add(strings.Repeat("a", shift)+"return retern retorn retorn.", "retorn")
	}
	f.Fuzz(func(t *testing.T, text, term string) {
		require.Equal(t, strings.Index(text, term), find([]byte(text), []byte(term)))
	})
}

// FuzzAdd holds that a segment has the grams that a query would look for, and no others.
func FuzzAdd(f *testing.F) {
	for shift := range stretchSize {
		f.Add(strings.Repeat("x", shift) + strings.Repeat(" ab cde fghi\njklmnopq żółwik 数据库 ", 3) + "end")
	}
	f.Fuzz(func(t *testing.T, text string) {
		segment, want := &Segment{Number: 7}, &Segment{}
		segment.Add(5, []byte("zzzzzzzz"))
		segment.Add(0, []byte(text))
		eachGram(fold(nil, []byte(text)), func(g Gram) { want.bits[0][g.word(7)/64] |= 1 << (g.word(7) % 64) })
		require.True(t, want.bits[0] == segment.bits[0])
	})
}

// FuzzQuery holds that the filter never hides a match, and that marks lie in the snippet.
func FuzzQuery(f *testing.F) {
	f.Add(`"a b" ß`, strings.Repeat("x ", 90)+"A B ẞ")
	f.Add("\xff İ", "i\xff\u0301")
	f.Add("needle", "a\n\n  NEEDLEneedle"+strings.Repeat("é", 200))
	f.Fuzz(func(t *testing.T, query, text string) {
		m := Matcher{Query: Parse(query)}
		if m.Empty() || !m.Match([]byte(text)) {
			return
		}
		segment := &Segment{Number: 7}
		segment.Add(5, []byte(text))
		wanted, _ := m.Grams()
		for _, gram := range wanted {
			probe := gram.In(7)
			require.EqualValues(t, 1<<5, binary.LittleEndian.Uint64(segment.Page(probe.Page, nil)[probe.Offset:]))
		}
		require.Less(t, m.Score(), m.HighestScore())
		snippet, marks := m.Snippet([]byte(text))
		require.NotEmpty(t, marks)
		end := 0
		for _, mark := range marks {
			require.True(t, end <= mark[0] && mark[0] < mark[1] && mark[1] <= utf8.RuneCountInString(snippet), "%v in %q", marks, snippet)
			end = mark[1]
		}
	})
}
