package cli

import (
	"bytes"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwarp"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/tw"
)

// table prints rows whose cells are printable already. The last column wraps to
// the terminal. Where even that leaves no room, each row becomes a paragraph.
func (s *screen) table(header []string, rows [][]string) {
	const gap, narrowest = 2, 20
	last := len(rows[0]) - 1
	room := s.width
	for column := range last {
		widest := 0
		for _, row := range append([][]string{header}, rows...) {
			if column < len(row) {
				widest = max(widest, twwidth.Width(row[column]))
			}
		}
		room -= widest + gap
	}
	if s.width > 0 && room < narrowest {
		s.paragraphs(header, rows)
		return
	}

	var out bytes.Buffer
	table := tablewriter.NewTable(&out,
		tablewriter.WithRendition(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		}),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", gap), Overwrite: true}),
		tablewriter.WithRowAlignment(tw.AlignLeft), tablewriter.WithRowAutoWrap(tw.WrapNone),
	)
	if header != nil {
		titles := make([]string, len(header))
		for i, title := range header {
			titles[i] = s.paint(faint, strings.ToUpper(title))
		}
		_ = table.Append(titles) // Rows of strings can't fail, nor can a buffer.
	}
	for _, row := range rows {
		row[last] = s.wrap(row[last], room)
		_ = table.Append(row)
	}
	_ = table.Render()
	for line := range strings.Lines(out.String()) {
		s.line(strings.TrimRight(line, " \n"))
	}
}

// wrap breaks lines between words, so that a path or a command can still be copied.
func (s *screen) wrap(text string, width int) string {
	if s.width == 0 {
		return text
	}
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		wrapped, _ := twwarp.WrapString(line, width)
		lines = append(lines, wrapped...)
	}
	return strings.Join(lines, "\n")
}

func (s *screen) paragraphs(header []string, rows [][]string) {
	for _, row := range rows {
		if header == nil {
			s.line(strings.Join(row, " "))
			continue
		}
		for i, cell := range row {
			label := header[i] + ": "
			margin := strings.Repeat(" ", len(label))
			s.line(s.paint(faint, label) + strings.ReplaceAll(s.wrap(cell, s.width-len(label)), "\n", "\n"+margin))
		}
		s.line("")
	}
}

// tableOr prints a table or, where it has no rows, says so.
func (c *cli) tableOr(empty string, header []string, rows [][]string) {
	if len(rows) == 0 {
		c.err.line(empty)
	} else {
		c.out.table(header, rows)
	}
}
