package rules

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// checkCommandPattern accepts one command, which may have wildcards, or a whole
// command line without any, which covers only itself.
func checkCommandPattern(pattern string) error {
	if _, ok := parse(pattern); !ok {
		return errors.New("a shell could not read that command")
	}
	if onlyCall(pattern) == nil && strings.Contains(pattern, " *") {
		return errors.New("give each command of a list or a pipeline a rule of its own, and a redirect an Edit rule")
	}
	return nil
}

// A matcher says which words of a command a pattern's words stand for.
type matcher struct {
	star func(got word) bool
	word func(want, got word) bool
}

var (
	// surely is for rules that allow.
	surely = matcher{
		star: func(got word) bool { return !got.assigns && !got.mayRunAnother() },
		word: word.matches,
	}
	// possibly is for rules that restrict.
	possibly = matcher{
		star: func(word) bool { return true },
		word: word.mayMatch,
	}
)

func (m matcher) matchAny(patterns []string, command []word) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return m.matchCommand(pattern, command) })
}

// matchCommand compares word by word. A * by itself stands for any number of words.
// Within a word it stands for any text, and at the very end for more words too.
func (m matcher) matchCommand(pattern string, command []word) bool {
	if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
		// In Claude Code's older form, "npm run test:*" also covers "npm run test".
		if m.matchCommand(prefix+" *", command) {
			return true
		}
	}
	call := onlyCall(pattern)
	if call == nil {
		return false
	}
	wanted := wordsOf(call)
	if last := wanted[len(wanted)-1]; !last.isStar() && slices.Contains(last.stars, len(last.text)-1) {
		wanted = append(wanted, word{text: "*", stars: []int{0}})
	}
	// matched[n] says that the pattern so far matches the command's first n words.
	matched := make([]bool, len(command)+1)
	matched[0] = true
	for _, want := range wanted {
		next := make([]bool, len(command)+1)
		next[0] = matched[0] && want.isStar()
		for n, got := range command {
			if want.isStar() {
				next[n+1] = matched[n+1] || next[n] && m.star(got)
			} else {
				next[n+1] = matched[n] && m.word(want, got)
			}
		}
		matched = next
	}
	return matched[len(command)]
}

// hiddenParent matches a path in which braces or a wildcard can spell "..".
var hiddenParent = lazyregexp.New(`\{|(^|/)\.\.?[*?\[]`)

func (w word) isStar() bool { return w.text == "*" && len(w.stars) == 1 }

func (w word) matches(got word) bool {
	switch {
	case w.unknown || got.unknown || w.assigns != got.assigns:
		return false
	case len(w.stars) == 0:
		return w.text == got.text && w.globs == got.globs
	case got.mayRunAnother() && !runsAnother().MatchString(w.text):
		return false
	}
	// A wildcard in a path never climbs out of the folder in front of it.
	climbs := strings.Count(got.text, "../") > strings.Count(w.text, "../") || strings.HasSuffix(got.text, "/..")
	mayClimb := got.globs && got.text != w.text && hiddenParent().MatchString(got.text)
	return !climbs && !mayClimb && w.matchesText(got.text)
}

func (w word) mayMatch(got word) bool {
	return w.assigns == got.assigns && (w.unknown || !got.fixed() || w.matchesText(got.text))
}

func (w word) matchesText(text string) bool {
	var pieces []string
	start := 0
	for _, star := range w.stars {
		pieces = append(pieces, regexp.QuoteMeta(w.text[start:star]))
		start = star + 1
	}
	pieces = append(pieces, regexp.QuoteMeta(w.text[start:]))
	matched, _ := regexp.MatchString(`(?s)^`+strings.Join(pieces, ".*")+`$`, text)
	return matched
}
