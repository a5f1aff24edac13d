package worktrees

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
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
	// stagedMode and stagedID are its entry in the index, if git lists one. In a conflict, that is the other side's.
	stagedMode, stagedID string
	// onlyStaged is set where that entry counts, whatever is on disk. A sparse checkout and an
	// empty submodule have nothing there.
	onlyStaged bool
	// submodule is set for one that is checked out.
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
		switch line[0] {
		case '1':
			found.stagedMode, found.stagedID = fields[4], fields[7]
			found.onlyStaged = fields[1][1] == '.'
		case 'u':
			found.stagedMode, found.stagedID = fields[5], fields[9]
		}
		found.submodule = line[0] != '?' && fields[2][0] == 'S' && exists(c.abs(found.path+"/.git"))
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
	var staged, gone, present strings.Builder
	for _, change := range changes {
		// The entry has the mode, where the file system has no run bits or links.
		if change.stagedMode != "" && !change.unmerged {
			staged.WriteString(indexEntry(change.stagedMode, change.stagedID, change.path))
		}
		switch {
		case change.onlyStaged:
		case change.submodule || c.isFile(change.path):
			present.WriteString(change.path + "\x00")
		default:
			gone.WriteString(change.path + "\x00")
		}
	}
	if err := c.updateIndex(ctx, staged.String(), "--index-info"); err != nil {
		return "", err
	}
	if err := c.updateIndex(ctx, gone.String(), "--force-remove", "--stdin"); err != nil {
		return "", err
	}
	_, err := c.withPrograms.Feed(ctx, present.String(), "update-index", "--add", "--replace", "-z", "--stdin")
	if err != nil {
		return "", err
	}
	return c.Line(ctx, "write-tree")
}

// indexEntry returns a line for "git update-index --index-info".
func indexEntry(mode, id, path string) string { return mode + " " + id + "\t" + path + "\x00" }

// updateIndex reads no working file. Without input, it starts no process.
func (c checkout) updateIndex(ctx context.Context, input string, flags ...string) error {
	if input == "" {
		return nil
	}
	_, err := c.Feed(ctx, input, append([]string{"update-index", "-z"}, flags...)...)
	return err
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
func (c checkout) inTheWay(differences []difference) (changes []change, _ error) {
	for _, d := range differences {
		blocker := c.blocker(d.path)
		isFolder := blocker == "" && isRealFolder(c.abs(d.path))
		if blocker != "" {
			changes = append(changes, change{path: blocker})
		}
		// Git leaves a submodule's folder alone, unless it writes a file in its place.
		if d.isSubmodule() && !d.writesFile() && !c.isFile(d.path) {
			continue
		}
		changes = append(changes, change{path: d.path})
		if isFolder {
			inside, err := c.filesBelow(d.path)
			if err != nil {
				return nil, err
			}
			changes = append(changes, inside...)
		}
	}
	return changes, nil
}

// filesBelow fails if the folder holds a repository, whose history no tree can stand for.
func (c checkout) filesBelow(folder string) (files []change, _ error) {
	err := filepath.WalkDir(c.abs(folder), func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git":
			return fmt.Errorf("%s is a repository of its own, and the merge would replace it: move it away",
				filepath.Dir(name))
		case !entry.IsDir():
			relative, _ := filepath.Rel(c.dir, name)
			files = append(files, change{path: filepath.ToSlash(relative)})
		}
		return nil
	})
	return files, err
}
