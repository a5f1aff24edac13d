package rules

import (
	"path"
	"slices"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// runsAnother matches the options by which common programs run a command of the
// caller's choice, or delete. No wildcard stands for one. Git takes any start of an
// option's name.
var runsAnother = lazyregexp.New(`^(--upl|--rece|--exe|--to-com|--checkpoint-a|--use-comp|--open-f|ext::)` +
	`|^--?(exec|execdir|toolexec|vettool|ok|okdir|delete|pre|rsh|script-shell|node-options)(=|$)`)

// hiddenOption matches a word in which braces or an escape can spell such an option.
var hiddenOption = lazyregexp.New(`(?s)^(-[^=]*|e[xt:]*)?(\{.*(,|\.\.)|\\)`)

// optionStart matches text that more text can turn into an option.
var optionStart = lazyregexp.New(`^(-[^=]*)?$`)

// These are the programs, and the subcommands of git, that have those options.
var (
	programsThatRun = []string{"find", "fd", "rg", "tar", "rsync", "go", "npm", "npx", "pnpm"}
	gitThatRuns     = []string{"fetch", "pull", "push", "clone", "ls-remote", "archive", "rebase", "grep"}
)

// hasOptionsThatRun looks at every word, since another program may start the one that counts.
func hasOptionsThatRun(command []word) bool {
	names := func(list ...string) bool {
		return slices.ContainsFunc(command, func(w word) bool { return slices.Contains(list, path.Base(w.text)) })
	}
	return names(programsThatRun...) || names("git") && names(gitThatRuns...)
}

// mayRunAnother reports whether the shell may make one of those options of the word. The
// value of a variable can end one word and begin another.
func (w word) mayRunAnother() bool {
	if w.anyOption {
		return true
	}
	if w.fixed() {
		return runsAnother().MatchString(w.text)
	}
	start := 0
	for _, end := range append(slices.Clip(w.gaps), len(w.text)) {
		if piece := w.text[start:end]; runsAnother().MatchString(piece) || hiddenOption().MatchString(piece) {
			return true
		}
		start = end
	}
	return runsAnother().MatchString(w.text) || hiddenOption().MatchString(w.text)
}
