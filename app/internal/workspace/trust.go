package workspace

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/store"
)

// Trust remembers the folders whose own hooks, plugins and MCP servers may run, and
// those where the user said that they may not. [repo.Covers] says how far each reaches.
type Trust struct{ store *store.Store }

// NewTrust returns the trust that a store keeps.
func NewTrust(db *store.Store) Trust { return Trust{store: db} }

// RefusedFolder starts the name of the setting that marks a folder as not trusted.
const RefusedFolder = "untrusted."

// List returns the trusted folders.
func (t Trust) List(ctx context.Context) ([]string, error) { return t.store.TrustedFolders(ctx) }

// Covers reports whether a resolved folder is trusted.
func (t Trust) Covers(ctx context.Context, dir string) (bool, error) {
	trusted, _, err := t.Decision(ctx, dir)
	return trusted, err
}

// Decision returns the user's word on the nearest folder that covers dir, if there is one.
func (t Trust) Decision(ctx context.Context, dir string) (trusted, refused bool, _ error) {
	folders, listErr := t.List(ctx)
	refusals, err := t.store.Settings(ctx, RefusedFolder)
	if err := errors.Join(listErr, err); err != nil {
		return false, false, err
	}
	unticked, err := untickedFolders(ctx, t.store, folders)
	if err != nil {
		return false, false, err
	}
	for _, folder := range unticked {
		refusals[folder] = "refused"
	}
	for folder := range refusals {
		folders = append(folders, folder)
	}
	home, _ := os.UserHomeDir()
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !repo.Covers(folder, dir, home) })
	if len(folders) == 0 {
		return false, false, nil
	}
	// The word on a worktree itself comes before the word on its main checkout.
	if direct := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return !repo.Holds(folder, dir) }); len(direct) > 0 {
		folders = direct
	}
	nearest := slices.MaxFunc(folders, func(a, b string) int { return len(a) - len(b) })
	_, refused = refusals[nearest]
	return !refused, refused, nil
}

// Add trusts a folder.
func (t Trust) Add(ctx context.Context, dir string) error { return t.Set(ctx, dir, true) }

// Set trusts a folder, or refuses to. A refusal wins over trust in a folder above
// it, and over the agent's own trust.
func (t Trust) Set(ctx context.Context, dir string, trusted bool) error {
	if !IsFolder(dir) {
		return problem.Invalidf("%s is not a folder", dir)
	}
	dir = Resolve(dir)
	mark := "refused"
	if trusted {
		mark = ""
	}
	return errors.Join(t.store.SetTrusted(ctx, dir, trusted), t.store.SetSetting(ctx, RefusedFolder+dir, mark))
}

// Forget drops the trust in a folder, or the refusal of it.
func (t Trust) Forget(ctx context.Context, dir string) error {
	dir = Resolve(dir)
	return errors.Join(t.store.SetTrusted(ctx, dir, false), t.store.SetSetting(ctx, RefusedFolder+dir, ""))
}

// Remove takes the trust in a folder back.
func (t Trust) Remove(ctx context.Context, dir string) error {
	folders, err := t.List(ctx)
	if err != nil {
		return err
	}
	dir = Resolve(dir)
	if !slices.Contains(folders, dir) {
		return problem.Invalidf("%s is not in the list of trusted folders", dir)
	}
	return t.Forget(ctx, dir)
}

// untickedFolders returns the folders of the projects that were saved as not trusted,
// except those that have been trusted since.
func untickedFolders(ctx context.Context, db *store.Store, trusted []string) ([]string, error) {
	type project struct {
		Dir     string `json:"folder"`
		Trusted bool   `json:"trusted"`
	}
	projects, err := store.ListSaved[project](ctx, db, "project")
	var folders []string
	for _, project := range projects {
		if !project.Value.Trusted && !slices.Contains(trusted, project.Value.Dir) {
			folders = append(folders, project.Value.Dir)
		}
	}
	return folders, err
}
