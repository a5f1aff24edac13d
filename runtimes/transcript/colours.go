package transcript

import (
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// terminalCode matches a control sequence, such as a colour, and the ends of a link.
var terminalCode = lazyregexp.New(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\]8;[^\a\x1b]*(\a|\x1b\\)`)

// StripColours returns text without the codes that an agent meant for a terminal.
func StripColours(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return terminalCode().ReplaceAllString(text, "")
}
