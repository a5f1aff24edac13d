package review

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomText has lines that repeat, as braces do, and lines that don't.
func randomText(random *rand.Rand, count int) (lines []string) {
	for range count {
		lines = append(lines, randomLine(random))
	}
	return lines
}

func randomLine(random *rand.Rand) string {
	if random.IntN(3) == 0 {
		return []string{"}\n", "\n", "}\r\n"}[random.IntN(3)]
	}
	return fmt.Sprintf("line %d\n", random.Int())
}

func randomlyEdited(random *rand.Rand, lines []string, edits int) []string {
	lines = slices.Clone(lines)
	for range edits {
		at := random.IntN(len(lines) + 1)
		lines = slices.Replace(lines, at, min(len(lines), at+random.IntN(3)), randomText(random, random.IntN(3))...)
	}
	return lines
}

func TestRevertingEveryHunkGivesTheOldBytes(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		lines := randomText(random, random.IntN(600))
		before := strings.Join(lines, "") + []string{"", "no end"}[random.IntN(2)]
		after := strings.Join(randomlyEdited(random, lines, random.IntN(120)), "") + []string{"", "no end"}[random.IntN(2)]
		text := after
		for _, hunk := range slices.Backward(hunksOf(linesOf(before), linesOf(after))) {
			text = without(hunk, linesOf(before), linesOf(text))
		}
		require.Equal(t, before, text, "seed %d", seed)
	}
}

func TestAHunkKnowsWhatBecameOfIt(t *testing.T) {
	const gap = "1\n2\n3\n4\n5\n6\n7\n"
	text := func(a, b, c string) []string { return linesOf(a + "\n" + gap + b + "\n" + gap + c + "\n") }
	before, after := text("a", "b", "c"), text("A", "B", "C")
	hunks := hunksOf(before, after)
	judge(hunks, before, after, text("A", "b", "mine"))
	var states []HunkState
	for _, hunk := range hunks {
		states = append(states, hunk.State)
	}
	require.Equal(t, []HunkState{Present, Reverted, Edited}, states)
}

func TestManyScatteredEditsStayApart(t *testing.T) {
	var before, after []string
	for i := range 5000 {
		before = append(before, fmt.Sprintln("line", i))
		after = append(after, before[i])
		if i%10 == 0 {
			after[i] = fmt.Sprintln("changed", i)
		}
	}
	require.Len(t, editsOf(before, after), 500)
}
