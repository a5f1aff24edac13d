package workspace

import (
	"context"
	"maps"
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

// List returns the trusted folders.
func (t Trust) List(ctx context.Context) ([]string, error) {
	decisions, err := t.store.Trust(ctx)
	folders := []string{}
	for folder, trusted := range decisions {
		if trusted {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return folders, err
}

// Covers reports whether a resolved folder is trusted.
func (t Trust) Covers(ctx context.Context, dir string) (bool, error) {
	trusted, _, err := t.Decision(ctx, dir)
	return trusted, err
}

// Decision returns the user's decision about the nearest folder that covers dir, if there is one.
func (t Trust) Decision(ctx context.Context, dir string) (trusted, refused bool, _ error) {
	decisions, err := t.store.Trust(ctx)
	if err != nil {
		return false, false, err
	}
	dir = inMainCheckout(dir)
	folders := slices.Sorted(maps.Keys(decisions))
	home, _ := os.UserHomeDir()
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !repo.Covers(folder, dir, home) })
	if len(folders) == 0 {
		return false, false, nil
	}
	// A decision about a worktree itself wins over one about its main checkout.
	direct := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return !repo.Holds(folder, dir) })
	if len(direct) > 0 {
		folders = direct
	}
	nearest := slices.MaxFunc(folders, func(a, b string) int { return len(a) - len(b) })
	return decisions[nearest], !decisions[nearest], nil
}

// Add trusts a folder.
func (t Trust) Add(ctx context.Context, dir string) error { return t.Set(ctx, dir, true) }

// Set trusts a folder, or refuses to. A refusal wins over trust in a folder above
// it, and over the agent's own trust.
func (t Trust) Set(ctx context.Context, dir string, trusted bool) error {
	if !IsFolder(dir) {
		return problem.Invalidf("%s is not a folder", dir)
	}
	return t.store.SetTrust(ctx, inMainCheckout(Resolve(dir)), trusted)
}

// Withdraw takes back the trust in a folder, if it has any. It leaves a refusal in
// place: without that, a trusted parent folder would cover this one.
func (t Trust) Withdraw(ctx context.Context, dir string) error {
	decisions, err := t.store.Trust(ctx)
	if err != nil || !decisions[dir] {
		return err
	}
	return t.store.ForgetTrust(ctx, dir)
}

// Remove takes the trust in a folder back.
func (t Trust) Remove(ctx context.Context, dir string) error {
	folders, err := t.List(ctx)
	if err != nil {
		return err
	}
	dir = inMainCheckout(Resolve(dir))
	if !slices.Contains(folders, dir) {
		return problem.Invalidf("%s is not in the list of trusted folders", dir)
	}
	return t.store.ForgetTrust(ctx, dir)
}

// inMainCheckout makes a worktree of Paddock's share the decisions about its repository. Another
// repository in there is not the main checkout's folder of that name.
func inMainCheckout(dir string) string {
	place, found := store.WorktreeAt(dir)
	if !found {
		return dir
	}
	if checkout := repo.Checkout(dir); checkout != place.Path && repo.Holds(place.Path, checkout) && IsFolder(dir) {
		return dir
	}
	return place.InRoot
}
