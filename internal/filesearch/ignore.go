package filesearch

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/internal/gitignore"
	"github.com/paddock-app/paddock/internal/repo"
)

// outerRules returns the rules that reach top from outside it: the user's, the repository's and
// those of the folders above it in its checkout. It also returns top's prefix in that checkout.
func outerRules(top string, known *gitignore.Rules) (rules *gitignore.Rules, prefix string) {
	if home, err := os.UserHomeDir(); err == nil {
		config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
		rules = gitignore.Read(filepath.Join(config, "git", "ignore"), "", nil, known)
	}
	usersOwn := rules

	dir := repo.Checkout(top)
	if dir == "" {
		return usersOwn, ""
	}
	var names []string
	for inner := top; inner != dir; inner = filepath.Dir(inner) {
		names = append(names, filepath.Base(inner))
	}
	rules = gitignore.Read(filepath.Join(repo.SharedGitDir(dir), "info", "exclude"), "", rules, known)
	for _, name := range slices.Backward(names) {
		rules = gitignore.Read(filepath.Join(dir, ".gitignore"), prefix, rules, known)
		if rules.Match(prefix+name, name, true) {
			return usersOwn, "" // Someone who works in an ignored folder wants its files.
		}
		dir = filepath.Join(dir, name)
		prefix += name + "/"
	}
	return rules, prefix
}
