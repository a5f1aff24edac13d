package review

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/git"
)

// commitHooks are all that a commit can start.
var commitHooks = []string{
	"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit",
	"post-index-change", "reference-transaction", "pre-auto-gc",
}

// programKeys matches the keys of git's config that name a program which a commit can start.
const programKeys = `^(core\.fsmonitor|filter\..*\.(clean|smudge|process)|gpg\.(.*\.)?program|` +
	`gpg\.ssh\.defaultkeycommand|hook\..*\.command)$`

// hookSettings start the paths in which the usual hook managers keep what their hooks run.
var hookSettings = []string{".husky/", ".pre-commit-config.", "lefthook.", ".lefthook"}

// A program is something of the repository's own that a commit may run.
type program struct {
	// name is a hook's path, or a setting with its value.
	name     string
	modified time.Time
}

func (c checkout) programs(ctx context.Context) (programs []program, _ error) {
	// This runs nothing, and only as the user does it give the real folder.
	dir, err := c.git.AsUser().Line(ctx, "rev-parse", "--git-path", "hooks")
	if err != nil {
		return nil, err
	}
	for _, hook := range commitHooks {
		name := filepath.Join(dir, hook)
		file := name
		if !filepath.IsAbs(file) {
			file = filepath.Join(c.root, name)
		}
		info, err := os.Stat(file)
		if err == nil && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows") {
			programs = append(programs, program{name: filepath.ToSlash(name), modified: info.ModTime()})
		}
	}
	settings, err := c.git.AsUser().List(ctx, "config", "-z", "--show-scope", "--get-regexp", programKeys)
	if err != nil && git.ExitCode(err) != 1 {
		return nil, err
	}
	for pair := range slices.Chunk(settings, 2) {
		scope := pair[0]
		key, value, _ := strings.Cut(pair[len(pair)-1], "\n")
		isSwitch := key == "core.fsmonitor" && slices.Contains([]string{"", "true", "false"}, value)
		if (scope == "local" || scope == "worktree") && !isSwitch {
			programs = append(programs, program{name: key + " = " + value})
		}
	}
	return programs, nil
}

// changedHooks returns the hooks that have been written since a time, and those of the
// changed files that say what hooks run.
func changedHooks(programs []program, changed []string, since time.Time) (names []string) {
	if len(programs) == 0 {
		return nil
	}
	for _, p := range programs {
		if p.modified.After(since) {
			names = append(names, p.name)
		}
	}
	for _, name := range changed {
		startsName := func(start string) bool { return strings.HasPrefix(name, start) }
		if slices.ContainsFunc(hookSettings, startsName) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
