package termtext

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func shown(lines []string) string { return ansi.Strip(strings.Join(lines, "\n")) }

const sample = "# Title\n\nSome **bold** and `a<b>`, with [a link](https://example.com) &amp; <b>HTML</b>.\n\n" +
	"3. one\n   - inner\n4. two\n\n> quoted\n\n```go\nif a {\n\n\tb()\n}\n```\n\n" +
	"| Name | Does |\n|---|---|\n| 日本 | wraps where the table is wider than the screen |\n\nThe end."

func TestMarkdownIsRendered(t *testing.T) {
	lines := Markdown(sample, 40)
	assert.Equal(t, `Title

Some bold and a<b>, with a link
(https://example.com) & <b>HTML</b>.

3. one
   - inner
4. two

│ quoted

if a {

    b()
}

Name  Does
────  ──────────────────────────────────
日本  wraps where the table is wider
      than the screen

The end.`, shown(lines))
	assert.Contains(t, lines[2], "\x1b[1mbold")
	narrow := Markdown("| Name | Value |\n|-|-|\n| the first one | the second |", 17)
	assert.Equal(t, "Name: the first\none\nValue: the second", shown(narrow))
}

func TestAStreamShowsTheSameHoweverItIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		var stream Stream
		var lines []string
		for rest := []rune(sample); len(rest) > 0; {
			n := min(len(rest), 1+random.IntN(30))
			lines = append(lines, stream.Write(string(rest[:n]), 40)...)
			stream.Rest(40)
			rest = rest[n:]
		}
		require.Contains(t, shown(lines), "b()", "finished blocks are handed out before the end")
		require.Equal(t, Markdown(sample, 40), append(lines, stream.Rest(40)...))
	}
}

func TestAnEndlessLineIsHandedOutWhole(t *testing.T) {
	for _, piece := range []string{"word ", "語"} {
		var stream Stream
		lines := stream.Write(strings.Repeat(piece, 30_000), 80)
		require.NotEmpty(t, lines)
		assert.Equal(t, 30_000, strings.Count(shown(append(lines, stream.Rest(80)...)), strings.TrimSpace(piece)))
	}
}

func TestNoTextReachesTheTerminalAsAnEscape(t *testing.T) {
	pieces := []string{
		"\x1b[2J", "\x1b[8m", "\x1b]52;c;eA==\a", "&#27;[2J", "&#x1b;[8m", "&#13;", "\u009b2J", "\x9b", "\r", "\b", "\u202e",
		"\n", "\n\n", "```", "`", "**", "[", "](", ")", "<", ">", "|", "\n|-|\n", "- ", "+", "]: ", "a ", "<a:", "# ",
		"\n--- ", "\n+++ ", "\n@@ -1 +1 @@\n",
	}
	ownStyle := regexp.MustCompile(`\x1b\[(?:(?:[0-49]|3[1-6]);?)*m`)
	random := rand.New(rand.NewPCG(2, 2))
	for range 3000 {
		text := ""
		for range 1 + random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		width := random.IntN(30)
		var stream Stream
		streamed := append(stream.Write(text, width), stream.Rest(width)...)
		for _, lines := range [][]string{Markdown(text, width), Diff(text, width), streamed} {
			rest := ownStyle.ReplaceAllString(strings.Join(lines, "\n"), "")
			require.Equal(t, Printable(rest), rest, "%q", text)
		}
	}
}

func TestADiffHasNumbersAndHidesNoChange(t *testing.T) {
	lines := Diff("--- a/x.sql\n+++ b/x.sql\n@@ -9,2 +9,2 @@\n same\n--- a comment\n+++ and more\n"+
		"@@ -20 +20,0 @@\n-gone\n+past the count\n--- /dev/null\n+++ b/y\n@@ -0,0 +1 @@\n+new\n", 40)
	assert.Equal(t, `x.sql
   9  same
  10 --- a comment
  10 +++ and more
   ⋮
  20 -gone
+past the count
y (new)
   1 +new`, shown(lines))
}
