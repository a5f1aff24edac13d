package agentcli

import (
	"strings"
	"unicode"
)

// Literal keeps a prompt from being taken for a command, by an agent whose
// commands start with one of the marks. Agents trim spaces, but not a zero-width one.
func Literal(prompt, marks string) string {
	trimmed := strings.TrimLeftFunc(prompt, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
	if strings.IndexAny(trimmed, marks) == 0 {
		return "\u200b" + prompt
	}
	return prompt
}
