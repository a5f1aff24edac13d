package filesearch

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/paddock-app/paddock/internal/userfile"
)

const maxIgnoreFile = 1 << 20

// An ignoreFile is one file of gitignore patterns, linked to those that it overrides.
type ignoreFile struct {
	path     string
	text     string
	base     string // The prefix of the paths that it is about.
	patterns []pattern
	parent   *ignoreFile
}

type pattern struct {
	glob       string
	start, end string // The glob's literal ends, which rule out most names cheaply.
	negated    bool
	anchored   bool // It matches the path from base, not the name.
	onlyFolder bool
}

// readIgnoreFile returns the rules of parent and of the file at path. If they are the same as
// known, it returns that pointer, so that the folders below need not be read again.
func readIgnoreFile(path, base string, parent, known *ignoreFile) *ignoreFile {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return parent // Opening a named pipe would block.
	}
	text, err := userfile.Read(path, userfile.Verbatim, maxIgnoreFile)
	if err != nil {
		return parent
	}
	for ; known != nil; known = known.parent {
		if known.path == path && known.base == base && known.text == text && known.parent == parent {
			return known
		}
	}
	f := &ignoreFile{path: path, text: text, base: base, parent: parent}
	for line := range strings.Lines(text) {
		if p, ok := parsePattern(strings.TrimRight(line, "\r\n")); ok {
			f.patterns = append(f.patterns, p)
		}
	}
	return f
}

var withoutBraces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

func parsePattern(line string) (p pattern, ok bool) {
	glob := strings.TrimRight(line, " ")
	if strings.HasSuffix(glob, `\`) && glob != line {
		glob += " "
	}
	if glob == "" || glob[0] == '#' {
		return p, false
	}
	glob, p.negated = strings.CutPrefix(glob, "!")
	glob, p.onlyFolder = strings.CutSuffix(glob, "/")
	p.anchored = strings.Contains(glob, "/")
	glob = strings.TrimPrefix(glob, "/")
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // For git, dir/** is what is inside dir, and not dir itself.
	}
	p.glob = withoutBraces.Replace(glob)

	const special = `*?[]\`
	p.start = p.glob
	if i := strings.IndexAny(p.glob, special); i >= 0 {
		p.start = p.glob[:i]
		p.end = strings.TrimPrefix(p.glob[strings.LastIndexAny(p.glob, special)+1:], "/")
	}
	return p, doublestar.ValidatePattern(p.glob)
}

// ignores applies git's order: the last matching pattern of the nearest file decides.
func (f *ignoreFile) ignores(path, name string, isFolder bool) bool {
	for ; f != nil; f = f.parent {
		for i := len(f.patterns) - 1; i >= 0; i-- {
			p := &f.patterns[i]
			subject := name
			if p.anchored {
				subject = path[len(f.base):]
			}
			if (isFolder || !p.onlyFolder) && p.matches(subject) {
				return !p.negated
			}
		}
	}
	return false
}

func (p *pattern) matches(subject string) bool {
	return strings.HasPrefix(subject, p.start) && strings.HasSuffix(subject, p.end) &&
		doublestar.MatchUnvalidated(p.glob, subject)
}

// outerRules returns the rules that reach top from outside it: the user's, the repository's and
// those of the folders above it in its checkout. It also returns top's prefix in that checkout.
func outerRules(top string, known *ignoreFile) (rules *ignoreFile, prefix string) {
	if home, err := os.UserHomeDir(); err == nil {
		config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
		rules = readIgnoreFile(filepath.Join(config, "git", "ignore"), "", nil, known)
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
	rules = readIgnoreFile(filepath.Join(dir, ".git", "info", "exclude"), "", rules, known)
	for _, name := range slices.Backward(names) {
		rules = readIgnoreFile(filepath.Join(dir, ".gitignore"), prefix, rules, known)
		if rules.ignores(prefix+name, name, true) {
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
