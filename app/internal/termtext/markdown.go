package termtext

import (
	"fmt"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
)

var markdownParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser()))
})

// Markdown renders a whole text. HTML stays text, and a link shows where it leads.
func Markdown(text string, width int) []string {
	source := source(text)
	return source.blocks(markdownParser().Parse(source), width, true)
}

// A source is the text that the nodes refer to.
type source []byte

func (s source) blocks(parent ast.Node, width int, spaced bool) (lines []string) {
	for node := range parent.Children() {
		if spaced && len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, s.block(node, width)...)
	}
	return lines
}

func (s source) block(node ast.Node, width int) []string {
	switch node := node.(type) {
	case *ast.Heading:
		if node.Level == 1 {
			return Wrap(s.inlines(node, Bold.With(Underline)), width)
		}
		return Wrap(s.inlines(node, Bold), width)
	case *ast.CodeBlock:
		language, _ := node.Language(s)
		var lines []string
		for line := range strings.Lines(node.Value.Str(s)) {
			lines = append(lines, codeLine(language, strings.TrimRight(line, "\r\n")))
		}
		return lines
	case *ast.HTMLBlock:
		return Exact(Plain, node.Value.Str(s), width)
	case *ast.Blockquote:
		return Prefix(Faint.Paint("│")+" ", s.blocks(node, width-2, true))
	case *ast.List:
		return s.list(node, width)
	case *ast.ThematicBreak:
		return []string{Faint.Paint(strings.Repeat("─", min(max(width, 1), 40)))}
	case *ast.LinkReferenceDefinition:
		return Wrap(Faint.Paint("["+node.Label.Value(s)+"]: "+node.Destination.Value(s)), width)
	case *gfm.Table:
		return table(s.rows(node), width)
	default:
		return Wrap(s.inlines(node, Plain), width)
	}
}

// codeLine is not wrapped, so that it can be copied whole.
func codeLine(language, line string) string {
	if language == "diff" {
		return diffStyle(line).Paint(line)
	}
	return Cyan.Paint(line)
}

func (s source) list(list *ast.List, width int) (lines []string) {
	number := list.Start
	for item := range list.Children() {
		marker := "- "
		if list.IsOrdered() {
			marker = fmt.Sprint(number, ". ")
			number++
		}
		if !list.IsTight && len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, Hang(marker, s.blocks(item, width-len(marker), !list.IsTight))...)
	}
	return lines
}

func (s source) inlines(parent ast.Node, style Style) string {
	var out strings.Builder
	for node := range parent.Children() {
		out.WriteString(s.inline(node, style))
	}
	return out.String()
}

func (s source) inline(node ast.Node, style Style) string {
	switch node := node.(type) {
	case *ast.Text:
		text := style.Paint(node.Value.Value(s))
		if node.SoftLineBreak() || node.HardLineBreak() {
			text += "\n"
		}
		return text
	case *ast.CodeSpan:
		return style.With(Cyan).Paint(node.Value.Value(s))
	case *ast.Emphasis:
		return s.inlines(node, style.With(Italic))
	case *ast.Strong:
		return s.inlines(node, style.With(Bold))
	case *gfm.Strikethrough:
		return s.inlines(node, style.With(Struck))
	case *ast.Link:
		return link(s.inlines(node, style.With(Underline)), node.Destination.Value(s))
	case *ast.Image:
		return link(s.inlines(node, style), node.Destination.Value(s))
	case *ast.AutoLink:
		return style.With(Underline).Paint(node.Label.Value(s))
	case *ast.RawHTML:
		return style.Paint(node.Value.Str(s))
	default:
		return s.inlines(node, style)
	}
}

func link(label, destination string) string {
	if ansi.Strip(label) == destination || destination == "" {
		return label
	}
	return label + Faint.Paint(" ("+destination+")")
}

// rows returns the painted cells below a node, the header's first.
func (s source) rows(parent ast.Node) (rows [][]string) {
	style := Plain
	if parent.Kind() == gfm.KindTableHeader {
		style = Bold
	}
	var cells []string
	for node := range parent.Children() {
		if node.Kind() == gfm.KindTableCell {
			cells = append(cells, s.inlines(node, style))
		} else {
			rows = append(rows, s.rows(node)...)
		}
	}
	if cells != nil {
		rows = append(rows, cells)
	}
	return rows
}
