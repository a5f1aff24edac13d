package rules

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/repo"
)

// guardedNames are the files and folders that say what git or an agent runs.
var guardedNames = []string{
	".git", ".claude", ".mcp.json", ".codex", ".agents", ".gemini", ".opencode", "opencode.json", "opencode.jsonc",
	".qwen", ".kilo", ".kilocode", "kilo.json", "kilo.jsonc", ".kimi-code", ".pi",
	".aider.conf.yml", ".vscode", ".idea", ".husky", ".envrc",
}

// Guarded reports whether a relative path leads through one of those. Editing it
// amounts to running a command, so no wildcard covers it.
func Guarded(relative string) bool {
	names := strings.Split(strings.ToLower(filepath.ToSlash(relative)), "/")
	if i := slices.Index(names, ".github"); i >= 0 && i+1 < len(names) && names[i+1] == "hooks" {
		return true
	}
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(guardedNames, name) })
}

// Resolve follows the links in an absolute path whose end may not exist yet. It
// returns "" where the path's target can't be told.
func Resolve(path string) string {
	if !filepath.IsAbs(path) || slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") {
		return ""
	}
	existing := filepath.Clean(path)
	for existing != filepath.Dir(existing) {
		if _, err := os.Lstat(existing); err == nil {
			break
		}
		existing = filepath.Dir(existing)
	}
	target, err := filepath.EvalSymlinks(existing)
	if err != nil {
		return ""
	}
	rest, _ := filepath.Rel(existing, path)
	if runtime.GOOS == "windows" && rest != "." && otherSpelling().MatchString(rest) {
		return ""
	}
	return filepath.Join(target, rest)
}

// otherSpelling matches a name such as ".mcp.json." or ".mcp.json::$DATA", which Windows takes for ".mcp.json".
var otherSpelling = lazyregexp.New(`:|[. ](\\|$)`)

func checkPathPattern(pattern string) error {
	if !doublestar.ValidatePattern(filepath.ToSlash(pattern)) {
		return errors.New("a [ or { in its path is not closed")
	}
	return nil
}

// matchPath takes a pattern as .gitignore does, except that / starts at the root.
func matchPath(pattern, path, tool string, folders Folders) bool {
	base, glob := splitPathPattern(filepath.ToSlash(pattern), folders)
	path = Resolve(path)
	if !repo.Holds(base, path) {
		return false
	}
	relative, _ := filepath.Rel(base, path)
	relative = filepath.ToSlash(relative)
	if tool == Edit && Guarded(relative) && !Guarded(glob) {
		return false
	}
	return doublestar.MatchUnvalidated(glob, relative) || glob == "**"
}

// splitPathPattern returns the folder that a pattern starts from, and the rest.
func splitPathPattern(pattern string, folders Folders) (base, glob string) {
	if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
		return Resolve(folders.Home), rest
	}
	if strings.HasPrefix(pattern, "//") { // Claude Code writes the root so.
		pattern = pattern[1:]
	}
	switch {
	case filepath.IsAbs(filepath.FromSlash(pattern)):
		base, glob = doublestar.SplitPattern(pattern)
		return Resolve(filepath.FromSlash(base + "/")), glob
	case strings.Contains(pattern, "/"):
		return folders.Dir, strings.TrimPrefix(pattern, "./")
	default:
		return folders.Dir, "**/" + pattern
	}
}
