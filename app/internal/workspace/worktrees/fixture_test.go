package worktrees

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/internal/git"
)

const poem = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n"

// A shop is a real repository with one commit, in a home of its own.
type shop struct {
	Worktrees
	t          *testing.T
	home, main string
}

func newShop(t *testing.T) shop {
	db, home := servicetest.Store(t)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "EMAIL"} {
		t.Setenv(name, "")
		require.NoError(t, os.Unsetenv(name))
	}
	s := shop{Worktrees: New(db, func(context.Context, string) {}), t: t, home: home, main: filepath.Join(home, "shop")}
	s.write(home, ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	s.write(s.main, "poem.txt", poem, "web/index.html", "<p>\n", ".gitignore", ".env\nnode_modules/\n*.log\n")
	s.git(s.main, "init", "-q")
	s.commit(s.main)
	return s
}

func (s shop) git(dir string, args ...string) string {
	s.t.Helper()
	program, err := git.Find(os.Environ())
	require.NoError(s.t, err)
	out, err := program.In(dir).AsUser().Line(s.t.Context(), args...)
	require.NoError(s.t, err)
	return out
}

// write takes paths and their texts in turn.
func (s shop) write(dir string, files ...string) {
	for i := 0; i < len(files); i += 2 {
		servicetest.WriteFile(s.t, filepath.Join(dir, files[i]), files[i+1])
	}
}

func (s shop) program(path, script string) {
	require.NoError(s.t, os.Chmod(servicetest.WriteFile(s.t, path, "#!/bin/sh\n"+script+"\n"), 0o700))
}

func (s shop) read(dir, name string) string {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(s.t, err)
	return string(text)
}

// edit replaces a word of the poem.
func (s shop) edit(dir, old, replacement string) {
	s.write(dir, "poem.txt", strings.Replace(s.read(dir, "poem.txt"), old, replacement, 1))
}

func (s shop) commit(dir string, files ...string) string {
	s.write(dir, files...)
	s.git(dir, "add", "-A")
	s.git(dir, "commit", "-qm", "A commit")
	return s.git(dir, "rev-parse", "HEAD")
}

func (s shop) status(dir string) string { return s.git(dir, "status", "--porcelain", "-uall") }

func (s shop) trustIt() { require.NoError(s.t, s.trust.Add(s.t.Context(), s.main)) }

func (s shop) open(name string, start Start) Worktree {
	s.t.Helper()
	tree, err := s.Open(s.t.Context(), s.main, name, start)
	require.NoError(s.t, err)
	return tree
}

func (s shop) merge(name string) Merged {
	s.t.Helper()
	merged, err := s.Merge(s.t.Context(), s.main, name, "")
	require.NoError(s.t, err)
	return merged
}

// refusesMerge also checks that neither checkout has changed.
func (s shop) refusesMerge(tree Worktree, reason string) error {
	s.t.Helper()
	main, own := s.state(s.main), s.state(tree.Path)
	_, err := s.Merge(s.t.Context(), s.main, tree.Name, "")
	require.ErrorContains(s.t, err, reason)
	require.Equal(s.t, main, s.state(s.main))
	require.Equal(s.t, own, s.state(tree.Path))
	return err
}

// remove first makes the files old enough for their snapshot to be their only copy.
func (s shop) remove(tree Worktree) Removal {
	s.t.Helper()
	earlier := time.Now().Add(-time.Minute)
	_ = filepath.WalkDir(tree.Path, func(path string, entry fs.DirEntry, _ error) error {
		if entry.Type().IsRegular() {
			require.NoError(s.t, os.Chtimes(path, earlier, earlier))
		}
		return nil
	})
	removal, err := s.Remove(s.t.Context(), s.main, tree.Name)
	require.NoError(s.t, err)
	require.NoDirExists(s.t, tree.Path)
	return removal
}

func (s shop) restore(name string) Worktree {
	s.t.Helper()
	tree, err := s.Restore(s.t.Context(), s.main, name)
	require.NoError(s.t, err)
	return tree
}

func (s shop) list() []Worktree {
	s.t.Helper()
	trees, err := s.List(s.t.Context(), s.main)
	require.NoError(s.t, err)
	return trees
}

func (s shop) record(tree Worktree) *record {
	records, err := readRecords(filepath.Dir(tree.Path))
	require.NoError(s.t, err)
	return named(records, tree.ID)
}

// files returns the mode and the content of each file and link outside git's folders.
func (s shop) files(dir string) map[string]string {
	files := map[string]string{}
	require.NoError(s.t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.Name() == ".git" || entry.IsDir():
			return nil
		}
		info, _ := entry.Info()
		content, err := os.Readlink(path)
		if err != nil {
			content = s.read(path, "")
		}
		files[filepath.ToSlash(path[len(dir)+1:])] = info.Mode().String() + " " + content
		return nil
	}))
	return files
}

// state is a checkout's files, branch, commit and index.
func (s shop) state(dir string) map[string]string {
	state := s.files(dir)
	state["/head"] = s.git(dir, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	state["/index"] = s.git(dir, "ls-files", "--stage")
	return state
}

// addSubmodule adds "lib", whose own repository is then deleted, as if it were out of reach.
func (s shop) addSubmodule() {
	upstream := filepath.Join(s.home, "lib")
	s.write(upstream, "lib.txt", "lib\n")
	s.git(upstream, "init", "-q")
	s.commit(upstream)
	s.git(s.main, "-c", "protocol.file.allow=always", "submodule", "add", "-q", upstream, "lib")
	s.commit(s.main)
	require.NoError(s.t, os.RemoveAll(upstream))
}
