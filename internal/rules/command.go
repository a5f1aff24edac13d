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

func matchAny(patterns []string, command []word) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matchCommand(pattern, command) })
}

// matchCommand compares word by word. A * by itself stands for any number of words.
// Within a word it stands for any text, and at the very end for more words too.
func matchCommand(pattern string, command []word) bool {
	if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
		// In Claude Code's older form, "npm run test:*" also covers "npm run test".
		if matchCommand(prefix+" *", command) {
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
				next[n+1] = matched[n+1] || next[n] && !got.assigns && !runsAnother().MatchString(got.text)
			} else {
				next[n+1] = matched[n] && want.matches(got)
			}
		}
		matched = next
	}
	return matched[len(command)]
}

// runsAnother matches the options by which common programs run a command of the
// caller's choice, or delete. No wildcard stands for one. Git takes any start of an
// option's name.
var runsAnother = lazyregexp.New(`^(--upl|--rece|--exe|--to-com|--checkpoint-a|--use-comp|--open-f|ext::)` +
	`|^--?(exec|execdir|toolexec|vettool|ok|okdir|delete|pre|rsh|script-shell|node-options)(=|$)`)

func (w word) isStar() bool { return w.text == "*" && len(w.stars) == 1 }

func (w word) matches(got word) bool {
	switch {
	case w.unknown || got.unknown || w.assigns != got.assigns:
		return false
	case len(w.stars) == 0:
		return w.text == got.text && w.globs == got.globs
	case runsAnother().MatchString(got.text) && !runsAnother().MatchString(w.text):
		return false
	}
	var pieces []string
	start := 0
	for _, star := range w.stars {
		pieces = append(pieces, regexp.QuoteMeta(w.text[start:star]))
		start = star + 1
	}
	pieces = append(pieces, regexp.QuoteMeta(w.text[start:]))
	// A wildcard in a path never climbs out of the folder in front of it.
	climbs := strings.Count(got.text, "../") > strings.Count(w.text, "../") || strings.HasSuffix(got.text, "/..")
	matched, _ := regexp.MatchString(`(?s)^`+strings.Join(pieces, ".*")+`$`, got.text)
	return matched && !climbs
}
