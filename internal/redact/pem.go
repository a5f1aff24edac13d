package redact

import (
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

const (
	pemHeader = "-----BEGIN "
	pemFooter = "-----END "
	pemDashes = "-----"
	// minKeyLine is the shortest line, other than the last, of a key's body.
	minKeyLine = 32
)

var (
	labelBytes = setOf(capitals + digits + " ")
	// lineBreak is what may be hidden between two lines of a key.
	lineBreak = lazyregexp.New(`^(\s|\\+[nr])*$`)
)

// findPrivateKey hides the lines of a PEM block that are random base64. Whatever else
// stands between them stays: line numbers, a program's quotes, or commands.
func findPrivateKey(s *scanner, at int) {
	end, ok := s.pemLabel(at + len(pemHeader))
	if !ok {
		return
	}
	// from is the start of the span that the next line may join.
	from, lines := at, 0
	add := func(start, stop int) {
		if !lineBreak().MatchString(s.text[end:start]) {
			if lines > 0 {
				s.hide(from, end)
			}
			from = start
		}
		end = stop
		lines++
	}
	for end-at < maxToken {
		start, stop := s.nextKeyLine(end, lines > 0)
		if start == stop {
			break
		}
		add(start, stop)
	}
	if lines == 0 {
		return
	}
	if footer := s.skipLineBreak(end); s.has(footer, pemFooter) {
		if stop, ok := s.pemLabel(footer + len(pemFooter)); ok {
			end = stop
		}
	}
	s.hide(from, end)
}

// pemLabel reads the rest of a private key's header or footer.
func (s *scanner) pemLabel(i int) (end int, ok bool) {
	end = s.skip(i, labelBytes, 40)
	return end + len(pemDashes), s.has(end, pemDashes) && strings.Contains(s.text[i:end], "PRIVATE KEY")
}

func (s *scanner) skipLineBreak(i int) int {
	for range 4 {
		i = s.skip(i, lineSpace, 40)
		if s.has(i, `\n`) || s.has(i, `\r`) {
			i += 2
		}
	}
	return i
}

// nextKeyLine returns the next line of a key's body, or an empty range at its end.
func (s *scanner) nextKeyLine(from int, begun bool) (start, end int) {
	const maxGap = 160
	// The last line may be too short to judge. It is the last run before the footer.
	lastStart, lastEnd := 0, 0
	for i := from; i < from+maxGap && s.at(i) != 0 && !s.has(i, pemHeader); {
		if s.has(i, pemFooter) {
			return lastStart, lastEnd
		}
		if s.at(i) == '\\' && isLower(s.at(i+1)) {
			i += 2
			continue
		}
		if s.at(i) == '+' && s.text[i-1] == '\n' && s.hasDiffMarks(i) {
			i++
		}
		end := s.skip(i, base64Bytes, maxToken)
		line := s.text[i:end]
		if len(line) >= minKeyLine && isKeyLine(line) {
			return i, end
		}
		if begun && lastEnd == 0 && isLastKeyLine(line) {
			lastStart, lastEnd = i, end
		}
		i = max(end, i+1)
	}
	if begun && lastEnd-lastStart >= 12 && lineBreak().MatchString(s.text[from:lastStart]) {
		return lastStart, lastEnd // The block is cut short.
	}
	return 0, 0
}

// hasDiffMarks reports whether the line at i and the next both start with a plus.
func (s *scanner) hasDiffMarks(i int) bool {
	return s.has(s.skip(i+1, base64Bytes, 128), "\n+")
}

// isKeyLine allows for the runs of A that zero bytes encode to.
func isKeyLine(line string) bool {
	pairs, rare := surprises(line[:min(len(line), sample)])
	return rare*100 >= pairs*40 && strings.ContainsAny(line, capitals)
}

func isLastKeyLine(line string) bool {
	padded := len(line)%4 == 0 && strings.HasSuffix(line, "=")
	return padded || len(line) >= 4 && isKeyLine(line) && !isLocation(line)
}
