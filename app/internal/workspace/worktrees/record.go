package worktrees

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/internal/git"
)

// Beside a repository's worktrees are these folders. No worktree's name starts with a dot.
const (
	recordsFolder = ".records"
	// stagingFolder holds only copies, so it can be deleted at any time.
	stagingFolder = ".new"
	removedFolder = ".removed"
)

// In the repository's git folder, these have one folder for each worktree.
const (
	adminFolder        = "worktrees"
	removedAdminFolder = "paddock"
)

type state string

const (
	creating  state = "creating"
	ready     state = "ready"
	removing  state = "removing"
	removed   state = "removed"
	restoring state = "restoring"
	purging   state = "purging"
)

// A record is what Paddock knows of one worktree. It is a file beside the worktree, and not
// a row, because it is true only of this disk: a restored backup must not bring it along.
type record struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	State     state     `json:"state"`
	Branch    string    `json:"branch"`
	Origin    string    `json:"origin"`
	GitDir    string    `json:"gitDir"` // The repository's, which all its worktrees share.
	Port      int       `json:"port"`
	CreatedAt time.Time `json:"createdAt"`
	SetUp     bool      `json:"setUp"`
	// Included lists the ignored files that were copied in. They are never committed.
	Included []string `json:"included,omitempty"`

	// Start is set where the worktree has uncommitted work that is the origin's. It is the tree
	// of the commit StartOn with that work.
	Start   string `json:"start,omitempty"`
	StartOn string `json:"startOn,omitempty"`
	// Resolving lists the files that were given conflict markers.
	Resolving []string `json:"resolving,omitempty"`
	// Writing is set while a merge changes the origin's files.
	Writing *update `json:"writing,omitempty"`

	// MergedAt is when its work was last merged into the origin.
	MergedAt time.Time `json:"mergedAt,omitzero"`

	// These describe a removal. Head is the commit, and Dropped the folders that are not kept.
	RemovedAt *time.Time   `json:"removedAt,omitempty"`
	Snapshot  snapshots.ID `json:"snapshot,omitempty"`
	Head      string       `json:"head,omitempty"`
	Dropped   []string     `json:"dropped,omitempty"`

	// home is the folder of the repository's worktrees.
	home string
}

func (r *record) path() string { return filepath.Join(r.home, r.Name) }

func (r *record) file() string { return filepath.Join(r.home, recordsFolder, r.ID+".json") }

// staging gives git the name of the worktree's own git folder.
func (r *record) staging() string { return filepath.Join(r.home, stagingFolder, "paddock-"+r.ID) }

// leftovers is the folder of a removed worktree, less the files that its snapshot has.
func (r *record) leftovers() string { return filepath.Join(r.home, removedFolder, r.ID) }

// admin is git's folder for the worktree: its HEAD, its index and any merge in progress.
func (r *record) admin() string { return filepath.Join(r.GitDir, adminFolder, "paddock-"+r.ID) }

// removedAdmin is where that folder waits, unseen by git, while the worktree is removed.
func (r *record) removedAdmin() string { return filepath.Join(r.GitDir, removedAdminFolder, r.ID) }

// isKnownTo reports whether a repository's git folder has one of those two.
func (r *record) isKnownTo(gitDir string) bool {
	there := record{ID: r.ID, GitDir: gitDir}
	return exists(there.admin()) || exists(there.removedAdmin())
}

// ref names a ref that keeps an object from git's garbage collection.
func (r *record) ref(name string) string { return "refs/paddock/" + r.ID + "/" + name }

func (r *record) owner() string { return "worktree:" + r.ID }

func (r *record) worktree() Worktree {
	tree := Worktree{
		ID: r.ID, Name: r.Name, Path: r.path(), Dir: r.path(), Branch: r.Branch, Origin: r.Origin, Port: r.Port,
		CreatedAt: r.CreatedAt, RemovedAt: r.RemovedAt, NeedsSetup: !r.SetUp,
		DeletedOutside: r.State == removed && r.Snapshot == "",
	}
	if r.State == ready {
		tree.Branch = branchIn(r.admin())
	}
	return tree
}

// branchIn returns the branch that a git folder has checked out, or "".
func branchIn(gitDir string) string {
	head, _ := os.ReadFile(filepath.Join(gitDir, "HEAD"))
	ref := strings.TrimPrefix(strings.TrimSpace(string(head)), "ref: ")
	if ref == headInReftable {
		ref = ""
		if g, err := git.Find(os.Environ()); err == nil {
			ref, _ = g.WithEnv("GIT_DIR="+gitDir).Line(context.Background(), "symbolic-ref", "--quiet", "HEAD")
		}
	}
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch
	}
	return ""
}

// headInReftable is what the file HEAD names where git keeps refs in a reftable, which only git reads.
const headInReftable = "refs/heads/.invalid"

// checkOwned fails unless the worktree's path is still the folder that Paddock made.
func (r *record) checkOwned() error {
	pointer, _ := os.ReadFile(filepath.Join(r.path(), ".git"))
	target := strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:"))
	if !isRealFolder(r.path()) || filepath.Base(target) != filepath.Base(r.admin()) || !exists(r.admin()) {
		return fmt.Errorf("%s is no longer the worktree that Paddock made, so it is left alone: move it away", r.path())
	}
	return nil
}

// link points git's folder at the worktree's path, and the folder that is to be there at git's.
func (r *record) link(folder string) error {
	back := filepath.ToSlash(filepath.Join(r.path(), ".git"))
	return errors.Join(
		writeAtomically(filepath.Join(r.admin(), "gitdir"), back+"\n"),
		writeAtomically(filepath.Join(folder, ".git"), "gitdir: "+filepath.ToSlash(r.admin())+"\n"),
	)
}

func (r *record) save() error {
	doc, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return writeAtomically(r.file(), string(doc))
}

func (r *record) enter(next state) error {
	r.State = next
	return r.save()
}

// readRecords returns the newest first, and the removed ones last.
func readRecords(home string) (records []*record, _ error) {
	entries, err := os.ReadDir(filepath.Join(home, recordsFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		path := filepath.Join(home, recordsFolder, entry.Name())
		r := &record{home: home}
		doc, readErr := robustio.ReadFile(path)
		if readErr != nil || json.Unmarshal(doc, r) != nil || r.file() != path || CheckName(r.Name) != nil {
			err = fmt.Errorf("the record of a worktree is damaged: fix or delete %s", path)
			continue
		}
		records = append(records, r)
	}
	slices.SortFunc(records, compareRecords)
	return records, err
}

func compareRecords(a, b *record) int {
	switch {
	case a.RemovedAt == nil && b.RemovedAt == nil:
		return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), strings.Compare(a.Name, b.Name))
	case a.RemovedAt == nil:
		return -1
	case b.RemovedAt == nil:
		return 1
	}
	return b.RemovedAt.Compare(*a.RemovedAt)
}

// named ignores letter case, as some file systems do.
func named(records []*record, nameOrID string) *record {
	for _, r := range records {
		if strings.EqualFold(r.Name, nameOrID) || r.ID == nameOrID {
			return r
		}
	}
	return nil
}
