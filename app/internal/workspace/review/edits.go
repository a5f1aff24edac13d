package review

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// An Edit replaces some lines of the old text with some of the new. Lines count from 0, and
// the ends are exclusive.
type Edit struct {
	OldStart int `json:"oldStart"`
	OldEnd   int `json:"oldEnd"`
	NewStart int `json:"newStart"`
	NewEnd   int `json:"newEnd"`
}

// linesOf keeps each line's end, so that joining them gives the same bytes.
func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

// exactUpTo is the number of changed lines up to which [lcs.DiffLines] finds the fewest.
const exactUpTo = 90

// editsOf returns the edits from one text to another, in order.
func editsOf(before, after []string) []Edit {
	return editsIn(before, after, Edit{OldEnd: len(before), NewEnd: len(after)})
}

// editsIn compares a part of the texts. Where much has changed, it first cuts the part at the lines
// that both texts have exactly once.
func editsIn(before, after []string, part Edit) (edits []Edit) {
	part = trimmed(before, after, part)
	a, b := before[part.OldStart:part.OldEnd], after[part.NewStart:part.NewEnd]
	switch {
	case len(a) == 0 && len(b) == 0:
		return nil
	case len(a) == 0 || len(b) == 0:
		return []Edit{part}
	}
	changed := 0
	for _, d := range lcs.DiffLines(a, b) {
		changed += d.End - d.Start + d.ReplEnd - d.ReplStart
		edits = append(edits, Edit{
			OldStart: part.OldStart + d.Start, OldEnd: part.OldStart + d.End,
			NewStart: part.NewStart + d.ReplStart, NewEnd: part.NewStart + d.ReplEnd,
		})
	}
	if changed <= exactUpTo {
		return edits
	}
	anchors := anchorsOf(a, b)
	if len(anchors) == 0 {
		return edits
	}
	edits = nil
	gap := part
	for _, anchor := range anchors {
		gap.OldEnd, gap.NewEnd = part.OldStart+anchor.old, part.NewStart+anchor.new
		edits = append(edits, editsIn(before, after, gap)...)
		gap.OldStart, gap.NewStart = gap.OldEnd+1, gap.NewEnd+1
	}
	gap.OldEnd, gap.NewEnd = part.OldEnd, part.NewEnd
	return append(edits, editsIn(before, after, gap)...)
}

// trimmed leaves out the lines with which both sides start and end.
func trimmed(before, after []string, e Edit) Edit {
	for e.OldStart < e.OldEnd && e.NewStart < e.NewEnd && before[e.OldStart] == after[e.NewStart] {
		e.OldStart++
		e.NewStart++
	}
	for e.OldStart < e.OldEnd && e.NewStart < e.NewEnd && before[e.OldEnd-1] == after[e.NewEnd-1] {
		e.OldEnd--
		e.NewEnd--
	}
	return e
}

// An anchor is a line that each text has exactly once.
type anchor struct{ old, new int }

// anchorsOf returns the most anchors that are in the same order in both texts.
func anchorsOf(before, after []string) []anchor {
	inBefore, inAfter := onlyPlaces(before), onlyPlaces(after)
	type chain struct {
		anchor
		previous *chain
	}
	var ends []*chain // For each length, the chain that ends earliest.
	for i, line := range before {
		j, found := inAfter[line]
		if !found || j < 0 || inBefore[line] < 0 {
			continue
		}
		length, _ := slices.BinarySearchFunc(ends, j, func(c *chain, j int) int { return c.new - j })
		next := &chain{anchor: anchor{old: i, new: j}}
		if length > 0 {
			next.previous = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, next)
		}
		ends[length] = next
	}
	if len(ends) == 0 {
		return nil
	}
	var anchors []anchor
	for c := ends[len(ends)-1]; c != nil; c = c.previous {
		anchors = append(anchors, c.anchor)
	}
	slices.Reverse(anchors)
	return anchors
}

// onlyPlaces maps each line to its index, or to -1 if there are several of it.
func onlyPlaces(lines []string) map[string]int {
	places := make(map[string]int, len(lines))
	for i, line := range lines {
		if _, seen := places[line]; seen {
			i = -1
		}
		places[line] = i
	}
	return places
}
