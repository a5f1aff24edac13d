package review

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/git"
)

// A checkout is the user's own repository, seen from the folder that paths are relative to.
type checkout struct {
	git  git.Git
	root string
	// status has git's two letters for each path that differs from the last commit.
	status map[string]string
	// folders has those in which such a path is.
	folders map[string]bool
}

const (
	untracked      = "??"
	stagedDeletion = "D "
)

func openCheckout(ctx context.Context, root string) (checkout, error) {
	g, err := git.Find(os.Environ())
	if err != nil {
		return checkout{}, err
	}
	c := checkout{git: g.In(root), root: root, status: map[string]string{}, folders: map[string]bool{}}
	prefix, err := c.git.Line(ctx, "rev-parse", "--show-prefix")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return c, problem.Invalidf(`%s is not in a git repository. To commit, first run "git init" there`, root)
	}
	if err != nil {
		return c, err
	}
	entries, err := c.git.List(ctx,
		"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all", "--", ".")
	for _, entry := range entries {
		name := strings.TrimPrefix(entry[len("XY "):], prefix)
		for _, dir := range foldersOf(name) {
			c.folders[dir] = true
		}
		// A file that is staged as deleted, and still there, is listed twice. The first says more.
		if c.status[name] == "" {
			c.status[name] = entry[:len("XY")]
		}
	}
	return c, err
}

// branch is empty on a detached HEAD.
func (c checkout) branch(ctx context.Context) string {
	name, _ := c.git.Line(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	return name
}

// A CommitFile is a changed file, as a commit would take it.
type CommitFile struct {
	Path string `json:"path"`
	// Obstacle is why it can't be committed.
	Obstacle string `json:"obstacle,omitempty"`
	// Caution is why it should be committed only if the user chooses it.
	Caution string `json:"caution,omitempty"`
}

func (c checkout) describe(name string) CommitFile {
	file := CommitFile{Path: name}
	status := c.status[name]
	switch nested := c.nestedRepository(name); {
	case nested != "":
		file.Obstacle = "In the nested repository " + nested + ". Commit it there."
	case status == "":
		file.Obstacle = "Same as in the last commit, or ignored"
	case c.isSwapped(name):
		file.Obstacle = "A file and a folder changed places. Commit that with git."
	case strings.Contains(status, "U") || status == "AA" || status == "DD":
		file.Obstacle = "Has a merge conflict"
	case status == stagedDeletion && c.has(name):
		file.Caution = "Tracks it again, although its removal from git is staged"
	case status != untracked && !strings.Contains(status, " "):
		file.Caution = "Replaces the version that you staged"
	}
	return file
}

// nestedRepository returns the submodule or other repository that has a file, if one does.
func (c checkout) nestedRepository(name string) string {
	for _, dir := range foldersOf(name) {
		if c.has(dir + "/.git") {
			return dir
		}
	}
	return ""
}

func (c checkout) has(name string) bool {
	_, err := os.Lstat(filepath.Join(c.root, name))
	return err == nil
}

// foldersOf lists those on the way to a file, innermost first.
func foldersOf(name string) (folders []string) {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		folders = append(folders, dir)
	}
	return folders
}

// isSwapped reports whether a path is, or is in, a file that became a folder or a folder that became
// a file. git can't commit that apart from the rest of the index.
func (c checkout) isSwapped(name string) bool {
	isFile := func(dir string) bool { return c.status[dir] != "" }
	return c.folders[name] || slices.ContainsFunc(foldersOf(name), isFile)
}

// A Commit is one that has been made.
type Commit struct {
	// ID is its short name.
	ID     string `json:"id"`
	Output string `json:"output"`
}

// commit commits the files as they are in the folder. The rest of the index stays as it is, and
// after a failure so does all of it.
func (c checkout) commit(ctx context.Context, names []string, message string) (_ Commit, err error) {
	for _, name := range names {
		if obstacle := c.describe(name).Obstacle; obstacle != "" {
			return Commit{}, problem.Invalidf("%s can't be committed: %s", name, obstacle)
		}
	}
	messageFile, err := writeTemporary(message)
	if err != nil {
		return Commit{}, fmt.Errorf("save the commit message: %w", err)
	}
	defer func() { _ = os.Remove(messageFile) }()

	// git commits only files that it knows of.
	unknown := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return c.status[name] != untracked })
	if len(unknown) > 0 {
		if _, err := c.onFiles(ctx, unknown, "add", "--intent-to-add"); err != nil {
			return Commit{}, err
		}
		defer func() {
			if err != nil {
				_, resetErr := c.onFiles(context.WithoutCancel(ctx), unknown, "reset", "--quiet")
				err = errors.Join(err, resetErr)
			}
		}()
	}
	head := c.head(ctx)
	output, err := c.onFiles(ctx, names, "commit", "--only", "--file", messageFile)
	if err != nil && c.head(ctx) != head { // What failed or was stopped came after the commit.
		err = nil
	}
	if failed, ok := errors.AsType[*git.Error](err); ok && failed.Message+output != "" {
		return Commit{}, errors.New(plain(failed.Message + "\n" + output))
	}
	if err != nil {
		return Commit{}, err
	}
	return Commit{ID: c.head(ctx), Output: plain(output)}, nil
}

// head is empty before the first commit.
func (c checkout) head(ctx context.Context) string {
	id, _ := c.git.Line(context.WithoutCancel(ctx), "rev-parse", "--quiet", "--verify", "--short", "HEAD")
	return id
}

// onFiles runs a command as the user would, on exactly these files.
func (c checkout) onFiles(ctx context.Context, names []string, args ...string) (string, error) {
	var list strings.Builder
	for _, name := range names {
		list.WriteString(":(literal)" + name + "\x00")
	}
	return c.git.AsUser().Feed(ctx, list.String(), append(args, "--pathspec-from-file=-", "--pathspec-file-nul")...)
}

func writeTemporary(text string) (string, error) {
	file, err := os.CreateTemp("", "paddock-commit-")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return file.Name(), err
}

// plain takes the colours out of a hook's output.
func plain(output string) string { return strings.TrimSpace(ansi.Strip(output)) }
