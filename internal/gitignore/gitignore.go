// Package gitignore matches paths against files of gitignore patterns, in a repository or not.
package gitignore

import (
	"os"
	"runtime"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/paddock-app/paddock/internal/userfile"
)

const maxFile = 1 << 20

// Rules are one file of patterns, linked to those that it overrides. Nil matches nothing.
type Rules struct {
	path     string
	text     string
	base     string // The prefix of the paths that it is about.
	patterns []pattern
	parent   *Rules
}

type pattern struct {
	glob       string
	start, end string // The glob's literal ends, which rule out most names cheaply.
	negated    bool
	anchored   bool // It matches the path from base, not the name.
	onlyFolder bool
}

// Read returns the rules of parent and of the file at path. If they are the same as
// known, it returns that pointer, so that the folders below need not be read again.
func Read(path, base string, parent, known *Rules) *Rules {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return parent // Opening a named pipe would block.
	}
	text, err := userfile.Read(path, userfile.Verbatim, maxFile)
	if err != nil {
		return parent
	}
	for ; known != nil; known = known.parent {
		if known.path == path && known.base == base && known.text == text && known.parent == parent {
			return known
		}
	}
	return parse(path, text, base, parent)
}

// Parse returns the rules of a text, which are about paths from the top folder.
func Parse(text string) *Rules { return parse("", text, "", nil) }

func parse(path, text, base string, parent *Rules) *Rules {
	f := &Rules{path: path, text: text, base: base, parent: parent}
	for line := range strings.Lines(text) {
		if p, ok := parsePattern(strings.TrimRight(line, "\r\n")); ok {
			f.patterns = append(f.patterns, p)
		}
	}
	return f
}

// asGlob escapes the braces that git lacks, and spells out the classes that doublestar lacks.
var asGlob = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
	"[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9",
	"[:xdigit:]", "0-9a-fA-F", "[:space:]", " \t\r\n", "[:blank:]", " \t")

// fold ignores letter case where git does by default.
func fold(text string) string {
	if runtime.GOOS == "windows" {
		return strings.ToLower(text)
	}
	return text
}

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
	p.glob = asGlob.Replace(fold(glob))

	const special = `*?[]\`
	p.start = p.glob
	if i := strings.IndexAny(p.glob, special); i >= 0 {
		p.start = p.glob[:i]
		p.end = strings.TrimPrefix(p.glob[strings.LastIndexAny(p.glob, special)+1:], "/")
	}
	return p, doublestar.ValidatePattern(p.glob)
}

// Match applies git's order: the last matching pattern of the nearest file decides. The path
// has forward slashes, and ends in name. The folders above it are the caller's to match.
func (f *Rules) Match(path, name string, isFolder bool) bool {
	path, name = fold(path), fold(name)
	for ; f != nil; f = f.parent {
		for i := len(f.patterns) - 1; i >= 0; i-- {
			p := &f.patterns[i]
			subject := name
			if p.anchored {
				subject = path[len(fold(f.base)):]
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

// ReachesInto reports whether a pattern may match something inside a folder, given as its
// path and a slash. Named is set if that pattern starts with the folder's own path.
func (f *Rules) ReachesInto(folder string) (may, named bool) {
	for ; f != nil; f = f.parent {
		inside := fold(folder[len(f.base):])
		for _, p := range f.patterns {
			switch {
			case p.negated:
			case !p.anchored:
				may = true
			case strings.HasPrefix(p.start, inside):
				return true, true
			case strings.HasPrefix(inside, p.start):
				may = true
			}
		}
	}
	return may, false
}
