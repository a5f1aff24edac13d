package redact

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// Command redacts a command or a diff that a person is asked to allow, who must see
// all that will run. It hides the known values. Of what String would guess, it hides
// only single random tokens that have no shell syntax, name no file or host, and do
// not stand where a shell expects a program.
func (r *Redactor) Command(text string) string {
	text = r.masked(text)
	return replaceInert(text, r.find(text))
}

var (
	commandTokenBytes = setOf(alphanumeric + "-_+/=.:%@!#^")
	// readable matches a part that a person could recognise as a folder, file or host.
	readable = lazyregexp.New(`(^|[/.@])[a-z]{2,}([/.:]|$)|\.\.|^\.`)
)

func replaceInert(text string, spans []span) string {
	var kept, guessed []span
	for _, found := range spans {
		if found.known {
			kept = append(kept, found)
		} else {
			guessed = append(guessed, inertTokens(text, found)...)
		}
	}
	if len(guessed) == 0 {
		return replace(text, kept)
	}
	isProgram := programs(text)
	for _, found := range guessed {
		if found.named || !slices.Contains(isProgram[found.start:found.end], true) {
			kept = append(kept, found)
		}
	}
	return replace(text, kept)
}

// inertTokens returns the parts of a span that tell a reader nothing.
func inertTokens(text string, within span) []span {
	var tokens []span
	for i := within.start; i < within.end; i++ {
		startsLine := i == 0 || text[i-1] == '\n'
		if text[i] == '#' || startsLine && (text[i] == '+' || text[i] == '-') {
			continue // It may start a comment, or mark a line of a diff.
		}
		if text[i] == '\\' {
			i++ // An escape, such as the \n between two lines of a key.
			continue
		}
		part := text[i : i+prefixIn(text[i:within.end], commandTokenBytes)]
		if len(part) >= 12 && isRandom(part) && !readable().MatchString(part) {
			tokens = append(tokens, span{start: i, end: i + len(part), named: within.named})
		}
		i += max(0, len(part)-1)
	}
	return tokens
}

// maxParsed keeps deep nesting from exhausting the parser's stack.
const maxParsed = 64 << 10

// programs marks the bytes of the words that a shell would take as programs to run.
// What is no script as a whole, such as a diff, is read line by line.
func programs(text string) []bool {
	marks := make([]bool, len(text))
	if markPrograms(text, marks) {
		return marks
	}
	offset := 0
	for line := range strings.Lines(text) {
		markPrograms(line, marks[offset:])
		offset += len(line)
	}
	return marks
}

func markPrograms(script string, marks []bool) bool {
	if len(script) > maxParsed {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			return true
		}
		start := int(call.Args[0].Pos().Offset())
		end := min(int(call.Args[0].End().Offset()), len(script))
		// A word that starts with a plus or a minus is a line of a diff.
		if start < end && script[start] != '+' && script[start] != '-' {
			for i := start; i < end; i++ {
				marks[i] = true
			}
		}
		return true
	})
	return true
}
