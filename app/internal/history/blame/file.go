package blame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/store"
)

// A file is the text that is blamed. Its trivial lines are left out of keys, and a line's
// place is its index there.
type file struct {
	text string
	sequence
	// numbers has the line number of each place.
	numbers []int
}

func newFile(text string) *file {
	f := &file{text: text}
	var keys []string
	for i, line := range strings.Split(text, "\n") {
		if key := edits.Key(line); key != "" {
			keys = append(keys, key)
			f.numbers = append(f.numbers, i+1)
		}
	}
	f.sequence = newSequence(keys)
	return f
}

func keysOf(text string) []string { return slices.Collect(edits.Keys(text)) }

// sequenceIn returns the lines that a file has now. One that is gone has none.
func sequenceIn(path string) sequence {
	text, _ := readText(path)
	return newSequence(keysOf(text))
}

// samples returns the longest line of each part of the file, to look for in other files' edits.
func (f *file) samples() (samples []string) {
	const parts = 32
	for part := range slices.Chunk(f.keys, len(f.keys)/parts+1) {
		longest := slices.MaxFunc(part, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		if len(longest) >= store.ShortestMarkedLine {
			samples = append(samples, longest)
		}
	}
	return samples
}

// A widening is what stands on a fragment's first line before it, and on its last line after it.
type widening struct{ head, tail string }

// around returns the widening of each occurrence of a fragment that cuts no word, up to a limit.
func (f *file) around(fragment string, limit int) (found []widening) {
	for from := 0; len(found) < limit; {
		at := strings.Index(f.text[from:], fragment)
		if at < 0 {
			break
		}
		start := from + at
		from = start + len(fragment)
		if f.cutsWord(start) || f.cutsWord(from) {
			continue
		}
		around := widening{head: f.text[strings.LastIndexByte(f.text[:start], '\n')+1 : start]}
		if !strings.HasSuffix(fragment, "\n") {
			around.tail, _, _ = strings.Cut(f.text[from:], "\n")
		}
		found = append(found, around)
	}
	return found
}

func (f *file) cutsWord(at int) bool {
	return at > 0 && at < len(f.text) && isInWord(f.text[at-1]) && isInWord(f.text[at])
}

func isInWord(c byte) bool { return c == '_' || c-'0' < 10 || (c|0x20)-'a' < 26 }
