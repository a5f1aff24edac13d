package worktrees

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/git"
)

// A difference is a path at which two trees differ.
type difference struct {
	path             string
	oldMode, newMode string
	oldID, newID     string
}

const (
	submoduleMode = "160000"
	missingMode   = "000000"
)

func (d difference) isSubmodule() bool {
	return d.oldMode == submoduleMode || d.newMode == submoduleMode
}

func (d difference) writesFile() bool { return d.newMode != submoduleMode && d.newMode != missingMode }

func (c checkout) diff(ctx context.Context, from, to string) (differences []difference, _ error) {
	fields, err := c.List(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(fields, 2) {
		facts := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		differences = append(differences, difference{
			path: pair[1], oldMode: facts[0], newMode: facts[1], oldID: facts[2], newID: facts[3],
		})
	}
	return differences, nil
}

func pathsOf(differences []difference) []string {
	paths := []string{}
	for _, d := range differences {
		paths = append(paths, d.path)
	}
	return paths
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// draft makes a commit that only serves a trial merge, and so needs no identity.
func (c checkout) draft(ctx context.Context, tree string, parents ...string) (string, error) {
	args := []string{"commit-tree", "-m", "Trial merge", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return c.WithEnv(identity{name: "Paddock", email: "paddock@localhost"}.env()...).Line(ctx, args...)
}

// mergeCommits touches no file, index or ref. Where there are conflicts, the tree has their markers.
func (c checkout) mergeCommits(ctx context.Context, ours, theirs string) (tree string, conflicts []string, _ error) {
	fields, err := c.withPrograms.List(ctx,
		"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	switch code := git.ExitCode(err); {
	case code == 129:
		return "", nil, errOldGit
	case code != 0 && code != 1 || len(fields) == 0:
		return "", nil, err
	case code == 1 && len(fields) == 1: // Some conflicts, as between renamed folders, are in no file.
		return fields[0], []string{"."}, nil
	}
	return fields[0], fields[1:], nil
}

// mergeTrees is mergeCommits for trees, from a given base.
func (c checkout) mergeTrees(ctx context.Context, base, ours, theirs string) (string, []string, error) {
	if ours == base || ours == theirs {
		return theirs, nil, nil
	}
	parent, err := c.draft(ctx, base)
	if err != nil {
		return "", nil, err
	}
	ours, oursErr := c.draft(ctx, ours, parent)
	theirs, theirsErr := c.draft(ctx, theirs, parent)
	if err := errors.Join(oursErr, theirsErr); err != nil {
		return "", nil, err
	}
	return c.mergeCommits(ctx, ours, theirs)
}
