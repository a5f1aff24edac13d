package termtext

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// plainStyle matches bold, faint, their resets, and the colours that show on any theme.
var plainStyle = lazyregexp.New(`\x1b\[(?:0|1|2|22|3[1-6])?(?:;(?:0|1|2|22|3[1-6])){0,4}m`)

// Filter is [Printable] for text that a stranger has painted. With colour it keeps the styles
// that can hide nothing, and ends them with the text.
func Filter(painted string, colour bool) string {
	if !colour || !strings.Contains(painted, "\x1b") {
		return Printable(painted)
	}
	var filtered strings.Builder
	end := 0
	for _, style := range plainStyle().FindAllStringIndex(painted, -1) {
		filtered.WriteString(Printable(painted[end:style[0]]))
		filtered.WriteString(painted[style[0]:style[1]])
		end = style[1]
	}
	return filtered.String() + Printable(painted[end:]) + ansi.ResetStyle
}
