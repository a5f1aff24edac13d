package history

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/paddock-app/paddock/internal/markdown"
	"github.com/paddock-app/paddock/runtimes"
)

// writeMarkdown leaves prompts and answers as they are. All else is fenced or escaped,
// and so is one of them that may hold HTML or would swallow what follows.
func writeMarkdown(w io.Writer, t Transcript) error {
	out := bufio.NewWriter(w)
	_, _ = fmt.Fprintf(out, "# %s\n\n%s\n", inline(cmp.Or(t.Title, t.ID)), inline(t.facts())) // Flush has any error.
	for _, m := range t.Messages {
		body := strings.TrimRight(m.Text, "\n")
		switch {
		case len(m.Todos) > 0:
			body = markdown.CodeBlock("text", Checklist(m.Todos))
		case m.Diff != "":
			body = markdown.CodeBlock("diff", m.Diff)
		case m.Role == runtimes.RoleTool || m.Role == runtimes.RoleSystem || !selfContained(body):
			body = markdown.CodeBlock("text", strings.TrimRight(body, "\n"))
		}
		_, _ = fmt.Fprintf(out, "\n## %s\n\n%s\n", inline(heading(m)), body)
	}
	return out.Flush()
}

var escaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "<", `\<`, "&", `\&`, "\n", " ", "\r", " ",
)

func inline(text string) string { return escaper.Replace(text) }

// selfContained reports whether text closes its code, and has no tag outside of it.
func selfContained(text string) bool {
	var fence string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		marks := line[:len(line)-len(strings.TrimLeft(line, "`~"))]
		switch {
		case fence != "":
			if line == marks && strings.HasPrefix(marks, fence) {
				fence = ""
			}
		case len(marks) >= 3 && !strings.Contains(line[len(marks):], "`"):
			fence = marks
		case hasTag(line):
			return false
		}
	}
	return fence == ""
}

func hasTag(line string) bool {
	pieces := strings.Split(line, "`")
	for i, piece := range pieces {
		inCode := i%2 == 1 && len(pieces)%2 == 1 && !strings.Contains(line, "\\`") && !strings.Contains(line, "``")
		if !inCode && strings.Contains(strings.ReplaceAll(piece, "< ", ""), "<") {
			return true
		}
	}
	return false
}
