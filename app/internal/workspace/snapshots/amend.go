package snapshots

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
)

// Amend returns a snapshot like base, with other versions of some files. A version that is
// stored must be in base's store. The result lasts if keep puts it in a record.
func (s Snapshots) Amend(
	ctx context.Context, base Snapshot, files map[string]Version, keep func(Snapshot) error,
) (Snapshot, error) {
	amended := base
	name := base.ID.store()
	err := s.withStore(ctx, name, false, func(store *objects.Store) (err error) {
		for _, version := range files {
			if version.Exists() && version.Store == "" {
				if err := store.Put(version.Hash, version.content); err != nil {
					return err
				}
			}
		}
		if amended.Tree, err = amendTree(store, base.Tree, files); err != nil {
			return err
		}
		if amended.ID, err = putSnapshot(store, name, amended); err != nil {
			return err
		}
		return keep(amended)
	})
	return amended, err
}

func amendTree(store *objects.Store, tree objects.Hash, files map[string]Version) (objects.Hash, error) {
	stored, err := store.Tree(tree)
	if err != nil {
		return objects.Hash{}, err
	}
	entries := map[string]objects.Entry{}
	maps.Copy(entries, stored)
	inFolders := map[string]map[string]Version{}
	for path, version := range files {
		name, rest, isBelow := strings.Cut(path, "/")
		switch {
		case isBelow:
			if inFolders[name] == nil {
				inFolders[name] = map[string]Version{}
			}
			inFolders[name][rest] = version
		case version.Exists():
			entries[name] = objects.Entry{Name: name, Mode: version.Mode, Hash: version.Hash}
		default:
			delete(entries, name)
		}
	}
	for name, inside := range inFolders {
		if files[name].Exists() { // A file has replaced the folder.
			continue
		}
		hash, err := amendTree(store, treeOf(entries[name]), inside)
		if err != nil {
			return objects.Hash{}, err
		}
		entries[name] = objects.Entry{Name: name, Mode: objects.Folder, Hash: hash}
	}
	return store.PutTree(slices.Collect(maps.Values(entries)))
}
