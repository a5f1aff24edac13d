package worktrees

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/git"
)

// A checkout is a folder of working files. Paths in it are as git writes them.
type checkout struct {
	git.Git
	// withPrograms runs the repository's filters and hooks, if it is trusted. It is for the
	// commands that read or write working files.
	withPrograms git.Git
	dir          string
	// scratch is a folder for temporary indexes.
	scratch string
}

// A change is a path whose working file may differ from HEAD.
type change struct {
	path string
	// gone is set where git is to drop the path, whatever is on disk.
	gone      bool
	submodule bool
	// nested is set for an untracked repository, which git can't commit as files.
	nested   bool
	unmerged bool
}

func (c checkout) abs(path string) string { return filepath.Join(c.dir, filepath.FromSlash(path)) }

func (c checkout) head(ctx context.Context) (string, error) {
	return c.Line(ctx, "rev-parse", "--verify", "HEAD")
}

func (c checkout) treeOf(ctx context.Context, commit string) (string, error) {
	return c.Line(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

func (c checkout) gitDir(ctx context.Context) (string, error) {
	return c.Line(ctx, "rev-parse", "--absolute-git-dir")
}

func (c checkout) isAncestor(ctx context.Context, ancestor, commit string) bool {
	_, err := c.Run(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

// fieldsBeforePath has an entry for each kind of line of "git status --porcelain=v2".
var fieldsBeforePath = map[byte]int{'1': 8, 'u': 10, '?': 1}

// changes lists what is uncommitted or untracked, and not ignored.
func (c checkout) changes(ctx context.Context) ([]change, error) {
	lines, err := c.withPrograms.WithEnv("GIT_OPTIONAL_LOCKS=0").List(ctx,
		"status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none")
	var changes []change
	for _, line := range lines {
		count, known := fieldsBeforePath[line[0]]
		if !known {
			continue
		}
		fields := strings.SplitN(line, " ", count+1)
		found := change{unmerged: line[0] == 'u'}
		found.path, found.nested = strings.CutSuffix(fields[count], "/")
		if line[0] != '?' {
			found.gone = line[0] == '1' && fields[1][0] == 'D'
			found.submodule = fields[2][0] == 'S' && exists(c.abs(found.path+"/.git"))
		}
		changes = append(changes, found)
	}
	return changes, err
}

// withIndex returns the checkout with a temporary index that holds a tree.
func (c checkout) withIndex(ctx context.Context, tree string) (_ checkout, discard func(), _ error) {
	index := filepath.Join(c.scratch, "index-"+rand.Text())
	discard = func() { _ = os.Remove(index) }
	if err := os.MkdirAll(c.scratch, 0o700); err != nil {
		return c, discard, err
	}
	c.Git = c.WithEnv("GIT_INDEX_FILE=" + index)
	c.withPrograms = c.withPrograms.WithEnv("GIT_INDEX_FILE=" + index)
	_, err := c.Run(ctx, "-c", "core.splitIndex=false", "read-tree", "--no-recurse-submodules", tree)
	return c, discard, err
}

// overlay returns a tree with the working files of some paths put over it.
func (c checkout) overlay(ctx context.Context, base string, changes []change) (string, error) {
	if len(changes) == 0 {
		return c.treeOf(ctx, base)
	}
	indexed, discard, err := c.withIndex(ctx, base)
	defer discard()
	if err != nil {
		return "", err
	}
	return indexed.stage(ctx, changes)
}

// stage puts working files in the index, and returns its tree.
func (c checkout) stage(ctx context.Context, changes []change) (string, error) {
	var gone, present strings.Builder
	for _, change := range changes {
		if change.gone || !change.submodule && !c.isFile(change.path) {
			gone.WriteString(change.path + "\x00")
		} else {
			present.WriteString(change.path + "\x00")
		}
	}
	if _, err := c.Feed(ctx, gone.String(), "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return "", err
	}
	_, err := c.withPrograms.Feed(ctx, present.String(), "update-index", "--add", "--replace", "-z", "--stdin")
	if err != nil {
		return "", err
	}
	return c.Line(ctx, "write-tree")
}

// isFile is true for a file or a link that is reached through no link.
func (c checkout) isFile(name string) bool {
	info, err := os.Lstat(c.abs(name))
	return err == nil && !info.IsDir() && c.blocker(name) == ""
}

// blocker returns the file or link that stands where a path needs a folder, or "".
func (c checkout) blocker(name string) (found string) {
	for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
		if exists(c.abs(parent)) && !isRealFolder(c.abs(parent)) {
			found = parent
		}
	}
	return found
}

// inTheWay lists all that writing these differences could overwrite, ignored files included.
func (c checkout) inTheWay(differences []difference) (changes []change, err error) {
	for _, d := range differences {
		if d.isSubmodule() {
			continue
		}
		changes = append(changes, change{path: d.path})
		if blocker := c.blocker(d.path); blocker != "" {
			changes = append(changes, change{path: blocker})
		} else if isRealFolder(c.abs(d.path)) {
			walkErr := fs.WalkDir(os.DirFS(c.dir), d.path, func(name string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					changes = append(changes, change{path: name})
				}
				return err
			})
			err = errors.Join(err, walkErr)
		}
	}
	return changes, err
}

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
