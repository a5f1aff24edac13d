package history

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"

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

var markdownParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser()))
})

// selfContained reports whether text closes its code, and has no HTML outside of it.
func selfContained(text string) bool {
	const longestParsed = 256 << 10 // Deeply nested text takes long to parse.
	if !strings.Contains(text, "<") && !strings.Contains(text, "```") && !strings.Contains(text, "~~~") {
		return true
	}
	if len(text) > longestParsed {
		return false
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) // The parser knows no lone CR.
	document := markdownParser().Parse([]byte(text + "\n\n## Next\n"))
	_, isClosed := document.LastChild().(*ast.Heading)
	return isClosed && !hasHTML(document)
}

func hasHTML(node ast.Node) bool {
	switch node.(type) {
	case *ast.HTMLBlock, *ast.RawHTML:
		return true
	}
	for child := range node.Children() {
		if hasHTML(child) {
			return true
		}
	}
	return false
}
