package termtext

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

var hunkHeader = lazyregexp.New(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// A hunk counts down the lines that its header announced. Until then, a line that starts
// with "--- " is content.
type hunk struct{ oldLine, oldLeft, newLine, newLeft int }

func parseHunk(line string) (hunk, bool) {
	found := hunkHeader().FindStringSubmatch(line)
	if found == nil {
		return hunk{}, false
	}
	number := func(i int) int {
		n, err := strconv.Atoi(found[i])
		if err != nil {
			return 1
		}
		return n
	}
	return hunk{oldLine: number(1), oldLeft: number(2), newLine: number(3), newLeft: number(4)}, true
}

// take returns the number to show beside a line of the hunk.
func (h *hunk) take(line string) int {
	number := h.newLine
	if strings.HasPrefix(line, "-") {
		number = h.oldLine
	} else {
		h.newLine++
		h.newLeft--
	}
	if !strings.HasPrefix(line, "+") {
		h.oldLine++
		h.oldLeft--
	}
	return number
}

// Diff shows a unified diff with colours and line numbers. It leaves out no line of a change.
func Diff(diff string, width int) (lines []string) {
	const gutter = 5
	var current hunk
	var oldName string
	firstHunk := true
	for line := range strings.SplitSeq(strings.TrimRight(diff, "\n"), "\n") {
		next, isHeader := parseHunk(line)
		switch {
		case isHeader:
			if !firstHunk {
				lines = append(lines, Faint.Paint("   ⋮"))
			}
			current = next
			firstHunk = false
		case (current.oldLeft > 0 || current.newLeft > 0) && !strings.HasPrefix(line, `\`):
			number := Faint.Paint(fmt.Sprintf("%*d ", gutter-1, current.take(line)))
			lines = append(lines, Hang(number, Exact(diffStyle(line), line, width-gutter))...)
		case strings.HasPrefix(line, "--- "):
			oldName = line
			lines = append(lines, Exact(Faint, line, width)...)
		case oldName != "" && strings.HasPrefix(line, "+++ "):
			lines = lines[:len(lines)-len(Exact(Faint, oldName, width))]
			lines = append(lines, Exact(Faint, fileTitle(oldName[4:], line[4:]), width)...)
			firstHunk = true
		default:
			lines = append(lines, Exact(diffStyle(line), line, width)...)
		}
		if line != oldName {
			oldName = ""
		}
	}
	return lines
}

func fileTitle(oldName, newName string) string {
	oldName = strings.TrimPrefix(oldName, "a/")
	newName = strings.TrimPrefix(newName, "b/")
	switch {
	case oldName == newName:
		return newName
	case oldName == "/dev/null":
		return newName + " (new)"
	case newName == "/dev/null":
		return oldName + " (deleted)"
	}
	return oldName + " → " + newName
}

func diffStyle(line string) Style {
	switch {
	case strings.HasPrefix(line, "+"):
		return Green
	case strings.HasPrefix(line, "-"):
		return Red
	}
	return Plain
}
