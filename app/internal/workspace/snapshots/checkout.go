package snapshots

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
	"github.com/paddock-app/paddock/internal/git"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/internal/userfile"
)

// A git process takes longer than a small repository's whole snapshot. So these functions
// start one only where the repository's files don't give the answer plainly.

// readSmall returns "" for what is not a small file. Opening a named pipe would block.
func readSmall(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := userfile.Read(path, userfile.Bytes, 1<<20)
	return string(data)
}

// headOf returns the commit that is checked out in top, or "".
func headOf(ctx context.Context, g git.Git, top string) string {
	head := strings.TrimSpace(readSmall(filepath.Join(repo.GitDir(top), "HEAD")))
	if head == "" {
		return ""
	}
	if branch, ok := strings.CutPrefix(head, "ref: "); ok && filepath.IsLocal(branch) {
		head = strings.TrimSpace(readSmall(filepath.Join(repo.SharedGitDir(top), branch)))
	}
	if new(objects.Hash).UnmarshalText([]byte(head)) != nil {
		head, _ = g.In(top).Line(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	}
	return head
}

// excludesFileOf returns the file of patterns that the user ignores in every repository.
func excludesFileOf(ctx context.Context, g git.Git, top string) string {
	environ := os.Environ()
	home := proc.Home(environ)
	xdg := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	configs := []string{
		"/etc/gitconfig", os.Getenv("GIT_CONFIG_SYSTEM"), os.Getenv("GIT_CONFIG_GLOBAL"),
		filepath.Join(xdg, "config"), filepath.Join(home, ".gitconfig"), filepath.Join(os.Getenv("HOME"), ".gitconfig"),
		filepath.Join(repo.SharedGitDir(top), "config"), filepath.Join(repo.GitDir(top), "config.worktree"),
	}
	maySetIt := func(config string) bool {
		text := strings.ToLower(readSmall(config))
		return strings.Contains(text, "excludesfile") || strings.Contains(text, "[include")
	}
	if os.Getenv("GIT_CONFIG_COUNT") != "" || slices.ContainsFunc(slices.Compact(configs), maySetIt) {
		path, err := g.In(top).Line(ctx, "config", "--path", "core.excludesFile")
		if err == nil && filepath.IsAbs(path) {
			return path
		} else if err == nil {
			return filepath.Join(top, path)
		}
	}
	return filepath.Join(xdg, "ignore")
}

const trackedCachePrefix = "tracked-"

// trackedIn lists the paths in a checkout's index, sorted. A broken repository has none.
func trackedIn(ctx context.Context, g git.Git, store *objects.Store, checkout string) []string {
	index := filepath.Join(repo.GitDir(checkout), "index")
	info, err := os.Stat(index)
	if err != nil {
		return nil
	}
	// An index ends in a checksum of itself, unless index.skipHash is set.
	version := fmt.Sprintf("%d %d %x\n", info.Size(), info.ModTime().UnixNano(), tailOf(index, info))
	path := filepath.Join(store.Dir, trackedCachePrefix+nameFor(checkout))
	cached, _ := os.ReadFile(path)
	list, isCurrent := strings.CutPrefix(string(cached), version)
	if !isCurrent {
		if list, err = g.In(checkout).Run(ctx, "ls-files", "-z"); err != nil {
			return nil
		}
		_ = objects.Replace(path, []byte(version+list)) // Or git is asked again.
	}
	paths := strings.Split(list, "\x00")
	return paths[:len(paths)-1]
}

func tailOf(path string, info os.FileInfo) []byte {
	file, err := os.OpenFile(path, openFlags, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	tail := make([]byte, len(objects.Hash{}))
	_, _ = file.ReadAt(tail, info.Size()-int64(len(tail)))
	return tail
}
