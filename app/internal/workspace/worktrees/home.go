package worktrees

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/store"
)

// A home is the folder of one repository's worktrees. It stays where it is when the repository
// moves, because sessions and agents know a worktree by its path.

// rootOf returns the main checkout that a home was last used for, or "".
func rootOf(home string) string {
	root, _ := robustio.ReadFile(filepath.Join(home, store.WorktreesRootFile))
	return string(root)
}

// findHome returns the repository's home, which need not exist yet.
func (r *repository) findHome() string {
	isOwn := func(home string) bool { return rootOf(home) == r.root }
	linked := r.linkedHomes()
	if i := slices.IndexFunc(linked, isOwn); i >= 0 {
		return linked[i]
	}
	if i := slices.IndexFunc(linked, r.hasMovedFrom); i >= 0 {
		return linked[i]
	}
	all := store.WorktreesDir()
	entries, _ := os.ReadDir(all)
	for _, entry := range entries {
		if home := filepath.Join(all, entry.Name()); isOwn(home) {
			return home
		}
	}
	sum := sha256.Sum256([]byte(r.root))
	usual := filepath.Join(all, fmt.Sprintf("%s-%x", slug(filepath.Base(r.root)), sum[:4]))
	return numbered(usual, func(home string) bool { return rootOf(home) != "" && !isOwn(home) })
}

// linkedHomes lists those in which git has a worktree of the repository, or had one that was removed.
func (r *repository) linkedHomes() (homes []string) {
	for _, folder := range []string{adminFolder, removedAdminFolder} {
		entries, _ := os.ReadDir(filepath.Join(r.gitDir, folder))
		for _, entry := range entries {
			back, _ := os.ReadFile(filepath.Join(r.gitDir, folder, entry.Name(), "gitdir"))
			place, found := store.WorktreeAt(strings.TrimSpace(string(back)))
			if home := filepath.Dir(place.Path); found && !slices.Contains(homes, home) {
				homes = append(homes, home)
			}
		}
	}
	return homes
}

// hasMovedFrom reports whether a home was made for this repository at another path. It is false
// for a copy of a repository that is still there.
func (r *repository) hasMovedFrom(home string) bool {
	if old := rootOf(home); old == r.gitDir || repo.SharedGitDir(old) == r.gitDir {
		return false
	}
	records, _ := readRecords(home) // Listing them reports a damaged one.
	isHere := func(record *record) bool { return record.isKnownTo(r.gitDir) }
	isElsewhere := func(record *record) bool {
		return record.isKnownTo(record.GitDir) && workspace.Resolve(record.GitDir) != r.gitDir
	}
	return slices.ContainsFunc(records, isHere) && !slices.ContainsFunc(records, isElsewhere)
}

// claimHome points the home and its worktrees at where the repository is now. It can be repeated.
// Trust stays with the old path.
func (r *repository) claimHome() error {
	old := rootOf(r.home)
	if old == r.root {
		return nil
	}
	for _, record := range r.records {
		record.GitDir = r.gitDir
		if record.Origin == old {
			record.Origin = r.root
		}
		if record.checkOwned() == nil {
			if err := record.link(record.path()); err != nil {
				return err
			}
		}
		if err := record.save(); err != nil {
			return err
		}
	}
	return writeAtomically(filepath.Join(r.home, store.WorktreesRootFile), r.root)
}
