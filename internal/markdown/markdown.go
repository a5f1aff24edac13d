// Package markdown puts text into Markdown so that it stays text.
package markdown

import "strings"

// CodeBlock returns a fenced block that nothing in the code can close. The language may be empty.
func CodeBlock(language, code string) string {
	longest, run := 2, 0
	for i := range len(code) {
		run++
		if code[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimSuffix(code, "\n") + "\n" + fence
}
