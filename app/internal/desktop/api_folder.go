package desktop

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
)

// InspectFolder fails if the folder can't be used.
func (a *API) InspectFolder(ctx context.Context, settings runs.Settings) (runs.Folder, error) {
	chats, err := a.chatsOf(ctx, "", settings.Machine)
	if err != nil {
		return runs.Folder{}, err
	}
	return chats.InspectFolder(ctx, settings)
}

// FolderIsGone reports whether a folder has been deleted. A removed worktree is not gone, since a
// message restores it.
func (*API) FolderIsGone(_ context.Context, dir string) (bool, error) {
	dir = workspace.ExpandHome(dir)
	_, err := os.Stat(dir)
	if !errors.Is(err, fs.ErrNotExist) || !filepath.IsAbs(dir) {
		return false, nil
	}
	tree, found := worktrees.At(dir)
	return !found || workspace.IsFolder(tree.Path), nil
}

// TrustFolder trusts a folder from now on.
func (a *API) TrustFolder(ctx context.Context, dir string) (None, error) {
	return None{}, a.services.Trust.Add(ctx, dir)
}

// ChatDefaults returns what a chat gets besides what its pickers choose.
func (a *API) ChatDefaults(ctx context.Context, settings runs.Settings) (runs.ChatDefaults, error) {
	chats, err := a.chatsOf(ctx, "", settings.Machine)
	if err != nil {
		return runs.ChatDefaults{}, err
	}
	return chats.Defaults(ctx, settings)
}

// mostFolders is how many a [Listing] has.
const mostFolders = 500

// A Listing has the folders inside one, for the page's own folder dialog.
type Listing struct {
	Dir string `json:"dir"`
	// Parent is empty at the root.
	Parent  string      `json:"parent"`
	Folders []Subfolder `json:"folders"`
	// More counts those that are left out.
	More int `json:"more"`
}

// A Subfolder is one of them.
type Subfolder struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

// ListFolders sorts by name, with the hidden folders last. A relative path starts in the home folder.
func (*API) ListFolders(_ context.Context, dir string) (Listing, error) {
	dir = workspace.ExpandHome(dir)
	if !filepath.IsAbs(dir) {
		dir = workspace.ExpandHome("~/" + dir)
	}
	listing := Listing{Dir: filepath.Clean(dir), Folders: []Subfolder{}}
	if parent := filepath.Dir(listing.Dir); parent != listing.Dir {
		listing.Parent = parent
	}
	entries, err := os.ReadDir(listing.Dir)
	for _, entry := range entries {
		path := filepath.Join(listing.Dir, entry.Name())
		if entry.IsDir() || entry.Type() == fs.ModeSymlink && workspace.IsFolder(path) {
			listing.Folders = append(listing.Folders, Subfolder{Name: entry.Name(), Path: path})
		}
	}
	order := func(folder Subfolder) string {
		if strings.HasPrefix(folder.Name, ".") {
			return "2" + strings.ToLower(folder.Name)
		}
		return "1" + strings.ToLower(folder.Name)
	}
	slices.SortStableFunc(listing.Folders, func(a, b Subfolder) int { return strings.Compare(order(a), order(b)) })
	listing.More = max(0, len(listing.Folders)-mostFolders)
	listing.Folders = listing.Folders[:len(listing.Folders)-listing.More]
	return listing, err
}
