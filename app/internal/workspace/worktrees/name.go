package worktrees

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/lazyregexp"
)

const longestName = 64

var (
	validName   = lazyregexp.New(`^[\pL\pN][\pL\pN\pM._-]*$`)
	refusedName = lazyregexp.New(`(?i)\.\.|\.$|\.lock$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// CheckName accepts a name that is good for a branch, and for a folder on any system.
func CheckName(name string) error {
	switch {
	case len(name) > longestName:
		return problem.Invalidf("a worktree's name can have at most %d bytes", longestName)
	case !validName().MatchString(name):
		return problem.Invalidf(
			`%q can't name a worktree: start with a letter or a digit, and use only those, "-", "_" and "."`, name)
	case refusedName().MatchString(name):
		return problem.Invalidf("%q can't name a worktree, because git or Windows reserves it: choose another", name)
	}
	return nil
}

// FreeName makes a name of a text's first words. No worktree of the repository has or had it.
func (w Worktrees) FreeName(ctx context.Context, dir, text string) (string, error) {
	r, err := w.lock(ctx, dir)
	if err != nil {
		return "", err
	}
	defer r.unlock()
	stem := slug(w.redact(text))
	return numbered(stem, func(name string) bool { return named(r.records, name) != nil }), nil
}

func slug(text string) string {
	const mostWords, longest = 4, 32
	var words []string
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		if words = append(words, strings.ToLower(word)); len(words) == mostWords {
			break
		}
	}
	name := strings.Join(words, "-")
	name = strings.TrimRight(strings.ToValidUTF8(name[:min(len(name), longest)], ""), "-")
	if CheckName(name) != nil {
		return "work"
	}
	return name
}

// numbered returns the first of stem, stem-2, stem-3… that is not taken.
func numbered(stem string, taken func(string) bool) string {
	name := stem
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

// freeBranch never picks a branch that exists, since that may be the user's.
func (r *repository) freeBranch(ctx context.Context, name string) (string, error) {
	out, err := r.git.Run(ctx, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes/*/paddock/*")
	refs := strings.ToLower(out)
	stem := "paddock/" + name
	if strings.Contains(refs, "refs/heads/paddock\n") { // Git allows no branch below another.
		stem = "paddock-" + name
	}
	return numbered(stem, func(branch string) bool {
		branch = "/" + strings.ToLower(branch)
		return strings.Contains(refs, branch+"\n") || strings.Contains(refs, branch+"/")
	}), err
}
