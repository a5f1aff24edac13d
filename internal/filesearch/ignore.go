package filesearch

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/internal/gitignore"
)

// outerRules returns the rules that reach top from outside it: the user's, the repository's and
// those of the folders above it in its checkout. It also returns top's prefix in that checkout.
func outerRules(top string, known *gitignore.Rules) (rules *gitignore.Rules, prefix string) {
	if home, err := os.UserHomeDir(); err == nil {
		config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
		rules = gitignore.Read(filepath.Join(config, "git", "ignore"), "", nil, known)
	}
	usersOwn := rules

	var names []string
	dir := top
	for !isCheckout(dir) {
		if dir == filepath.Dir(dir) {
			return usersOwn, ""
		}
		names = append(names, filepath.Base(dir))
		dir = filepath.Dir(dir)
	}
	rules = gitignore.Read(filepath.Join(dir, ".git", "info", "exclude"), "", rules, known)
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

func isCheckout(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}
