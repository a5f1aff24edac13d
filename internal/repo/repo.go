// Package repo tells which repository a folder belongs to, and how far a decision
// about a folder reaches. It reads a few small files and runs no program.
//
// Every path is absolute, with links resolved.
package repo

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Root returns the main checkout of dir's repository, or dir if it is in none.
func Root(dir string) string {
	checkout := Checkout(dir)
	if checkout == "" {
		return dir
	}
	return mainCheckout(checkout)
}

// Checkout returns the top folder of the working tree that holds dir, or "".
func Checkout(dir string) string {
	for !isCheckout(dir) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
	return dir
}

// isCheckout ignores an empty .git folder, which Codex's sandbox makes as a mount point.
func isCheckout(dir string) bool {
	if info, err := os.Lstat(filepath.Join(dir, ".git")); err == nil && !info.IsDir() {
		return true
	}
	for _, marker := range []string{".git/HEAD", ".hg", ".jj", ".svn"} {
		if _, err := os.Lstat(filepath.Join(dir, marker)); err == nil {
			return true
		}
	}
	return false
}

// mainCheckout returns the checkout of which this one is a linked worktree, else
// the checkout itself. The main repository must point back to the worktree,
// because anyone can put a .git file in an archive.
func mainCheckout(checkout string) string {
	dotGit := filepath.Join(checkout, ".git")
	record := followPointer(dotGit, "gitdir: ")
	worktrees := filepath.Dir(record)
	if filepath.Base(worktrees) != "worktrees" || followPointer(filepath.Join(record, "gitdir"), "") != dotGit {
		return checkout
	}
	repository := filepath.Dir(worktrees)
	if filepath.Base(repository) == ".git" {
		return filepath.Dir(repository)
	}
	return repository // It is bare.
}

// followPointer returns the resolved path that one of git's one-line files names, or "".
func followPointer(path, prefix string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, 8<<10))
	target, ok := strings.CutPrefix(strings.TrimSpace(string(text)), prefix)
	if !ok {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(path), target)
	}
	resolved, _ := filepath.EvalSymlinks(target)
	return resolved
}
