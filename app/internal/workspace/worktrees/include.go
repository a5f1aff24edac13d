package worktrees

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/git"
	"github.com/paddock-app/paddock/internal/gitignore"
)

// ignoredToCopy lists the ignored files that a new worktree needs: those that .worktreeinclude
// names, and the hooks of a core.hooksPath inside the checkout, such as husky's.
func (c checkout) ignoredToCopy(ctx context.Context) ([]string, error) {
	paths, err := c.matchingInclude(ctx)
	if err != nil {
		return nil, err
	}
	if hooks, _ := c.AsUser().Line(ctx, "config", "core.hooksPath"); filepath.IsLocal(hooks) {
		untracked, err := c.List(ctx, "ls-files", "-z", "--others", "--", hooks)
		if err != nil {
			return nil, err
		}
		paths = append(paths, untracked...)
	}
	return c.ignoredAmong(ctx, paths)
}

// checkIncluded fails if a worktree's commits have a file that was copied in, and that this checkout
// still ignores. Such a file often holds keys, and an agent commits it once it has replaced .gitignore.
func (c checkout) checkIncluded(ctx context.Context, record *record, commits []string) error {
	if len(record.Included) == 0 {
		return nil
	}
	args := []string{"log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=A", "-c"}
	added, err := c.List(ctx, slices.Concat(args, commits, []string{"^HEAD", "--"})...)
	if err != nil {
		return err
	}
	ignored, err := c.ignoredAmong(ctx, common(added, record.Included))
	if err != nil || len(ignored) == 0 {
		return err
	}
	return fmt.Errorf("the worktree %s has committed %s, which your checkout ignores: "+
		"take that out of its commits, or stop ignoring it", record.Name, plural.List(ignored))
}

// ignoredAmong returns those of the paths that are ignored and not tracked, sorted.
func (c checkout) ignoredAmong(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// This command takes no literal pathspecs, and reads a leading ":" as magic.
	input := "./" + strings.Join(paths, "\x00./") + "\x00"
	out, err := c.WithEnv("GIT_LITERAL_PATHSPECS=0").Feed(ctx, input, "check-ignore", "-z", "--stdin")
	if git.ExitCode(err) == 1 {
		return nil, nil
	}
	var ignored []string
	for path := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		if !strings.HasSuffix(path, "/") { // That is another repository.
			ignored = append(ignored, strings.TrimPrefix(path, "./"))
		}
	}
	slices.Sort(ignored)
	return slices.Compact(ignored), err
}

// matchingInclude lists the untracked files that .worktreeinclude names.
func (c checkout) matchingInclude(ctx context.Context) ([]string, error) {
	patterns, err := gitignore.Included(c.dir)
	if err != nil || patterns == "" {
		return nil, problem.Invalid(err)
	}
	clean := filepath.Join(c.scratch, "include")
	if err := writeAtomically(clean, patterns); err != nil {
		return nil, err
	}
	paths, err := c.List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+clean)
	// ".env" does not mean the one that some package has in node_modules.
	isUnwanted := func(folder string) bool {
		return slices.Contains(madeByTools, folder) && !strings.Contains(patterns, folder)
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(strings.Split(path, "/"), isUnwanted)
	}), err
}

// copyFiles makes some paths of a new checkout as they are in another.
func copyFiles(from, to checkout, changes []change) error {
	root, err := os.OpenRoot(to.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var present []string
	for _, change := range changes {
		if from.isFile(change.path) {
			present = append(present, change.path)
		} else if to.isFile(change.path) {
			err = errors.Join(err, root.Remove(filepath.FromSlash(change.path)))
		}
	}
	for _, path := range present {
		if copyErr := copyInto(root, from.dir, filepath.FromSlash(path)); copyErr != nil {
			return fmt.Errorf("copy %s: %w", path, copyErr)
		}
	}
	return err
}
