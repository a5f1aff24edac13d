package blame

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/internal/built"
)

// A story is a file that agents and the user change at random, and who wrote each line.
type story struct {
	project
	random *rand.Rand
	lines  []storyLine
	count  int
}

type storyLine struct{ text, author string }

const storyFile = "src/pool.go"

func textOf(lines []storyLine) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.text + "\n")
	}
	return text.String()
}

func (s *story) newLines(author string) (lines []storyLine) {
	for range 1 + s.random.IntN(3) {
		s.count++
		lines = append(lines, storyLine{text: fmt.Sprintf("value%d := compute(%d)", s.count, s.count), author: author})
		if s.random.IntN(3) == 0 {
			lines = append(lines, storyLine{text: []string{"", "}", "return nil"}[s.random.IntN(3)]})
		}
	}
	return lines
}

// next returns the file with some lines added, replaced, removed or moved.
func (s *story) next(author string) []storyLine {
	lines := slices.Clone(s.lines)
	from := s.random.IntN(len(lines))
	to := min(len(lines), from+1+s.random.IntN(3))
	switch kind := s.random.IntN(5); {
	case kind == 0 && len(lines) > 8:
		return slices.Delete(lines, from, to)
	case kind == 1:
		lines = slices.Delete(lines, from, to)
		return slices.Insert(lines, s.random.IntN(len(lines)+1), s.lines[from:to]...)
	case kind == 2:
		return slices.Replace(lines, from, to, s.newLines(author)...)
	default:
		return slices.Insert(lines, from, s.newLines(author)...)
	}
}

// replacement returns the lines that differ, with enough around them to occur only once.
func replacement(old, now []storyLine) (before, after string) {
	head, tail := 0, 0
	for head < min(len(old), len(now)) && old[head] == now[head] {
		head++
	}
	for head+tail < min(len(old), len(now)) && old[len(old)-1-tail] == now[len(now)-1-tail] {
		tail++
	}
	for strings.Count(textOf(old), textOf(old[head:len(old)-tail])) != 1 {
		head, tail = max(0, head-1), max(0, tail-1)
	}
	return textOf(old[head : len(old)-tail]), textOf(now[head : len(now)-tail])
}

func (s *story) step(prompt string) {
	kind := s.random.IntN(9)
	author := []string{"~" + prompt, "~" + prompt, "~" + prompt, prompt, prompt, "", "", "", ""}[kind]
	next := s.next(author)
	before, after := replacement(s.lines, next)
	save := func() { s.Write(files{storyFile: textOf(next)}) }
	switch kind {
	case 0, 1:
		s.chat(prompt).edit(storyFile, before, after)
	case 2:
		s.chat(prompt).read(storyFile).write(storyFile, textOf(next))
	case 3:
		s.run(prompt, s.editing(storyFile, before, after))
	case 4:
		s.run(prompt, command("make", save))
	case 5: // In these, the user then types what the agent did not write.
		s.chat(prompt).call("Edit", s.editInput(storyFile, before, after), "Denied", true)
	case 6:
		s.chat(prompt+storyFile+after).call("Bash", object{"command": "cat " + storyFile}, after, false)
	case 7:
		_, err := s.changes.Do(s.t.Context(), changes.Undo(s.run(prompt, s.editing(storyFile, before, after))))
		require.NoError(s.t, err)
	}
	save()
	s.lines = next
}

func TestEveryLineGoesToWhoWroteIt(t *testing.T) {
	for seed := range built.Rounds(3, 60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &story{project: newProject(t), random: rand.New(rand.NewPCG(uint64(seed), 21))}
			s.lines = slices.Concat(s.newLines(""), s.newLines(""), s.newLines(""))
			s.Write(files{storyFile: textOf(s.lines)})
			for step := range 24 {
				s.step(fmt.Sprint("step ", step))
				if step == 15 {
					s.pad()
				}
				if step%8 == 7 {
					var want []string
					for _, line := range s.lines {
						want = append(want, line.author)
					}
					s.expect(storyFile, want...)
				}
			}
		})
	}
}
