package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/markdown"
)

// A LineComment is what the user says of some lines of a change.
type LineComment struct {
	Path string `json:"path"`
	// Side is "old" for lines that were removed, and otherwise "new".
	Side string `json:"side"`
	// Line is the number of the first quoted line.
	Line  int      `json:"line"`
	Quote []string `json:"quote"`
	Text  string   `json:"text"`
}

const heading = "Please address these review comments on your changes."

// longestQuoted bounds a quoted line, which may be a whole minified file.
const longestQuoted = 500

// Message returns the comments as one message for the agent, by file and line.
func Message(comments []LineComment) (string, error) {
	if len(comments) == 0 {
		return "", problem.Invalidf("there are no comments to send")
	}
	comments = slices.Clone(comments)
	slices.SortStableFunc(comments, func(a, b LineComment) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	parts := []string{heading}
	for _, c := range comments {
		parts = append(parts, c.place()+"\n"+fenced(c.Quote)+"\n"+strings.TrimSpace(c.Text))
	}
	return strings.Join(parts, "\n\n"), nil
}

// Quotes reports whether a text holds a [Message]. No /command or @file may act in such a text,
// since it quotes code. That goes by the text, so that it also holds when the message is edited,
// recalled or sent again after a restart.
func Quotes(text string) bool { return strings.Contains(text, heading) }

func (c LineComment) place() string {
	path := c.Path
	if strings.ContainsAny(path, "\r\n") {
		path = fmt.Sprintf("%q", path)
	}
	place := fmt.Sprintf("%s:%d", path, c.Line)
	if len(c.Quote) > 1 {
		place += fmt.Sprintf("-%d", c.Line+len(c.Quote)-1)
	}
	if c.Side == "old" {
		place += " (removed; numbered as before the change)"
	}
	return place
}

// fenced returns lines as a block of code that none of them can close.
func fenced(lines []string) string {
	var code strings.Builder
	for _, line := range lines {
		line = strings.TrimSuffix(line, "\r")
		if len(line) > longestQuoted {
			line = strings.ToValidUTF8(line[:longestQuoted], "") + "…"
		}
		code.WriteString(line + "\n")
	}
	return markdown.CodeBlock("", code.String())
}
