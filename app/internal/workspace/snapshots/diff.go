package snapshots

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
)

// A Version is what a path holds at one time: a file, a link or nothing.
type Version struct {
	// Mode is 0 for nothing.
	Mode objects.Mode `json:"mode,omitzero"`
	Hash objects.Hash `json:"hash,omitzero"`
	// Store holds the content. If it is "", content does.
	Store   string `json:"store,omitzero"`
	content []byte
	// Folders is for nothing. It says how many of the folders in the path existed.
	Folders int `json:"folders,omitzero"`
}

// NewVersion returns a file or link that is in no snapshot.
func NewVersion(mode objects.Mode, content []byte) Version {
	return Version{Mode: mode, Hash: objects.HashOf(content), content: content}
}

// Exists is false for nothing.
func (v Version) Exists() bool { return v.Mode != 0 }

// Same compares content, type and run bit.
func (v Version) Same(other Version) bool {
	return v.Hash == other.Hash && v.Mode.Git() == other.Mode.Git()
}

// Identical also compares the other permission bits.
func (v Version) Identical(other Version) bool { return v.Hash == other.Hash && v.Mode == other.Mode }

// A Change takes a path from one version to another. The path has forward slashes.
type Change struct {
	Path     string
	Old, New Version
}

// Reversed returns the change that takes this one back.
func (c Change) Reversed() Change { return Change{Path: c.Path, Old: c.New, New: c.Old} }

// storedChange keeps a name that is not UTF-8.
type storedChange struct {
	Path []byte  `json:"path"`
	Old  Version `json:"old"`
	New  Version `json:"new"`
}

// MarshalJSON implements [json.Marshaler].
func (c Change) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedChange{Path: []byte(c.Path), Old: c.Old, New: c.New})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Change) UnmarshalJSON(doc []byte) error {
	var stored storedChange
	err := json.Unmarshal(doc, &stored)
	*c = Change{Path: string(stored.Path), Old: stored.Old, New: stored.New}
	return err
}

// Skipped is a file or folder whose content a snapshot lacks.
type Skipped struct {
	Path   string `json:"path"`
	Reason Reason `json:"reason"`
}

// A Diff is how two snapshots differ, in the order of paths.
type Diff struct {
	Changes []Change
	// BitChanges are those to a file's permission bits alone, which git can't show.
	BitChanges []Change
	// Skipped lists what seems to have changed, and is skipped on either side.
	Skipped []Skipped
}

// All returns the changes of both kinds.
func (d Diff) All() []Change { return slices.Concat(d.Changes, d.BitChanges) }

// Diff compares two snapshots. It starts no process, and reads only the folders that differ.
func (s Snapshots) Diff(from, to Snapshot) (Diff, error) {
	d := differ{snapshots: s, from: from.ID.store(), to: to.ID.store()}
	err := d.folder("", side{tree: from.Tree}, side{tree: to.Tree})
	slices.SortFunc(d.Changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return d.Diff, err
}

// Files lists all of a snapshot, as what it adds to an empty one.
func (s Snapshots) Files(snapshot Snapshot) (Diff, error) { return s.Diff(Snapshot{}, snapshot) }

type differ struct {
	Diff
	snapshots Snapshots
	from, to  string
}

// A side is a folder in one of the snapshots. Its depth stops growing where it does not exist.
type side struct {
	tree  objects.Hash
	depth int
}

func treeOf(entry objects.Entry) objects.Hash {
	if entry.Mode != objects.Folder {
		return objects.Hash{}
	}
	return entry.Hash
}

func (s side) into(entry objects.Entry) side {
	if entry.Mode != objects.Folder {
		return side{depth: s.depth}
	}
	return side{tree: entry.Hash, depth: s.depth + 1}
}

func (s side) version(store string, entry objects.Entry) Version {
	if entry.Mode == 0 || entry.Mode == objects.Folder {
		return Version{Folders: s.depth}
	}
	return Version{Mode: entry.Mode, Hash: entry.Hash, Store: store}
}

func (d *differ) folder(prefix string, from, to side) error {
	if from.tree == to.tree {
		return nil
	}
	before, beforeErr := d.snapshots.store(d.from).Tree(from.tree)
	after, afterErr := d.snapshots.store(d.to).Tree(to.tree)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return err
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		was, is := before[name], after[name]
		if was == is {
			continue
		}
		if reason := cmp.Or(reasonFor(is.Mode), reasonFor(was.Mode)); reason != "" {
			d.Skipped = append(d.Skipped, Skipped{Path: prefix + name, Reason: reason})
			continue
		}
		change := Change{Path: prefix + name, Old: from.version(d.from, was), New: to.version(d.to, is)}
		if !change.Old.Same(change.New) {
			d.Changes = append(d.Changes, change)
		} else if !change.Old.Identical(change.New) {
			d.BitChanges = append(d.BitChanges, change)
		}
		if err := d.folder(prefix+name+"/", from.into(was), to.into(is)); err != nil {
			return err
		}
	}
	return nil
}

// Lookup returns what a snapshot has at a path, or else why it skipped that.
func (s Snapshots) Lookup(snapshot Snapshot, path string) (Version, Reason, error) {
	store := snapshot.ID.store()
	folder := side{tree: snapshot.Tree}
	for {
		name, rest, goesOn := strings.Cut(path, "/")
		entries, err := s.store(store).Tree(folder.tree)
		if reason := reasonFor(entries[name].Mode); reason != "" || err != nil {
			return Version{}, reason, err
		}
		if !goesOn {
			return folder.version(store, entries[name]), "", nil
		}
		folder = folder.into(entries[name])
		path = rest
	}
}

// Read returns a file's bytes, a link's target, or nil for nothing.
func (s Snapshots) Read(ctx context.Context, version Version) (content []byte, err error) {
	err = s.ReadEach(ctx, []Version{version}, func(_ int, read []byte) error {
		content = read
		return nil
	})
	return content, err
}

// ReadEach is Read for many versions, in no set order. It passes over those of nothing.
func (s Snapshots) ReadEach(ctx context.Context, versions []Version, use func(i int, content []byte) error) error {
	indexes := map[string][]int{}
	hashes := map[string][]objects.Hash{}
	for i, v := range versions {
		if v.Store != "" {
			indexes[v.Store] = append(indexes[v.Store], i)
			hashes[v.Store] = append(hashes[v.Store], v.Hash)
		} else if v.Exists() {
			if err := use(i, v.content); err != nil {
				return err
			}
		}
	}
	for store, own := range indexes {
		useOwn := func(i int, content []byte) error { return use(own[i], content) }
		if err := s.store(store).Read(ctx, hashes[store], useOwn); err != nil {
			return err
		}
	}
	return nil
}
