package review

import (
	"slices"
	"strings"
)

// contextLines is the number of unchanged lines on each side of a hunk.
const contextLines = 3

// A Hunk is the edits that are near each other. Its own lines include their context.
type Hunk struct {
	Edit
	Edits []Edit    `json:"edits"`
	State HunkState `json:"state"`
}

// A HunkState says what has become of a hunk in the file as it is now.
type HunkState string

// The states.
const (
	Present  HunkState = "present"
	Reverted HunkState = "reverted"
	Edited   HunkState = "edited"
)

// hunksOf takes each to be present.
func hunksOf(before, after []string) []Hunk {
	hunks := []Hunk{}
	for _, edit := range editsOf(before, after) {
		if len(hunks) == 0 || edit.NewStart-contextLines > hunks[len(hunks)-1].NewEnd {
			lead := min(contextLines, edit.NewStart)
			start := Edit{OldStart: edit.OldStart - lead, NewStart: edit.NewStart - lead}
			hunks = append(hunks, Hunk{Edit: start, State: Present})
		}
		last := &hunks[len(hunks)-1]
		trail := min(contextLines, len(after)-edit.NewEnd)
		last.OldEnd, last.NewEnd = edit.OldEnd+trail, edit.NewEnd+trail
		last.Edits = append(last.Edits, edit)
	}
	return hunks
}

// judge sets the hunks' states.
func judge(hunks []Hunk, before, after, now []string) {
	since := editsOf(after, now)
	if len(since) == 0 {
		return
	}
	remaining := editsOf(before, now)
	isTouched := func(e Edit) bool { return touches(since, e.NewStart, e.NewEnd) }
	remains := func(e Edit) bool { return touches(remaining, e.OldStart, e.OldEnd) }
	for i, hunk := range hunks {
		switch {
		case !slices.ContainsFunc(hunk.Edits, isTouched):
		case slices.ContainsFunc(hunk.Edits, remains):
			hunks[i].State = Edited
		default:
			hunks[i].State = Reverted
		}
	}
}

// touches reports whether an edit changes the old lines from start to end, or one next to them.
func touches(edits []Edit, start, end int) bool {
	i, _ := slices.BinarySearchFunc(edits, start, func(e Edit, start int) int { return e.OldEnd - start })
	return i < len(edits) && edits[i].OldStart <= end
}

// without returns the text after a change, less one of its hunks.
func without(hunk Hunk, before, after []string) string {
	lines := slices.Concat(after[:hunk.NewStart], before[hunk.OldStart:hunk.OldEnd], after[hunk.NewEnd:])
	return strings.Join(lines, "")
}
