package snapshots

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
	"github.com/paddock-app/paddock/internal/userfile"
)

// A Conflict is a path that a change can't be made to.
type Conflict struct {
	Path string `json:"path"`
	// Reason is a clause, such as "it was changed since".
	Reason string `json:"reason"`
}

// A Plan is what some changes would do to a folder as it is now.
type Plan struct {
	// Changes go from what each path holds now.
	Changes   []Change
	Conflicts []Conflict
}

// Plan merges changes, in their order, with the files in top. It writes nothing.
func (s Snapshots) Plan(ctx context.Context, top string, changes []Change) (Plan, error) {
	if resolved, err := filepath.EvalSymlinks(top); err == nil && resolved != top {
		return Plan{}, fmt.Errorf("%s now leads to %s, and nothing is written through a link", top, resolved)
	}
	p := planner{
		snapshots: s, top: top,
		listed: map[string]map[string]item{}, planned: map[string]Change{}, conflicts: map[string]string{},
	}
	for _, change := range changes {
		if err := p.add(ctx, change); err != nil {
			return Plan{}, err
		}
	}
	var plan Plan
	for _, name := range slices.Sorted(maps.Keys(p.planned)) {
		change := p.planned[name]
		reason := p.conflicts[name]
		changes := !change.Old.Identical(change.New)
		if reason == "" && changes && change.New.Exists() {
			reason = p.obstacle(name)
		}
		if reason != "" {
			plan.Conflicts = append(plan.Conflicts, Conflict{Path: name, Reason: reason})
		} else if changes {
			plan.Changes = append(plan.Changes, change)
		}
	}
	return plan, nil
}

type planner struct {
	snapshots Snapshots
	top       string
	// listed has the folders that were read, by prefix. Names are found in listings, so that
	// their letter case counts on every system.
	listed    map[string]map[string]item
	planned   map[string]Change
	conflicts map[string]string
}

func isWritable(name string) bool {
	isUnseen := func(part string) bool {
		return slices.ContainsFunc(unseen, func(other string) bool { return strings.EqualFold(part, other) })
	}
	return filepath.IsLocal(name) && path.Clean(filepath.ToSlash(name)) == name && name != "." &&
		!slices.ContainsFunc(strings.Split(name, "/"), isUnseen)
}

func (p *planner) add(ctx context.Context, change Change) error {
	name := change.Path
	if !isWritable(name) {
		return fmt.Errorf("%q is not the path of a working file", name)
	}
	sofar, seen := p.planned[name]
	if !seen {
		current, err := p.current(change)
		if err != nil {
			p.conflicts[name] = userfile.Plain(err).Error()
		}
		sofar = Change{Path: name, Old: current, New: current}
		p.planned[name] = sofar
	}
	if p.conflicts[name] != "" {
		return nil
	}
	merged, clean, err := p.snapshots.Merge(ctx, change, sofar.New)
	switch {
	case err != nil:
		return err
	case clean:
		sofar.New = merged
		p.planned[name] = sofar
	case !sofar.New.Exists():
		p.conflicts[name] = "it was deleted since"
	case !change.Old.Exists():
		p.conflicts[name] = "it was created again since"
	default:
		p.conflicts[name] = "it was changed since"
	}
	return ctx.Err()
}

func (p *planner) list(prefix string) (map[string]item, error) {
	if byName, ok := p.listed[prefix]; ok {
		return byName, nil
	}
	items, err := readFolder(filepath.Join(p.top, prefix))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	p.listed[prefix] = map[string]item{}
	for _, it := range items {
		p.listed[prefix][it.name] = it
	}
	return p.listed[prefix], nil
}

// find goes along a path while it has real folders. It returns where it stopped, and what
// is there.
func (p *planner) find(name string) (reached string, _ item, _ error) {
	prefix := ""
	for {
		part, _, goesOn := strings.Cut(name[len(prefix):], "/")
		byName, err := p.list(prefix)
		if it := byName[part]; err != nil || !goesOn || it.mode != objects.Folder {
			return prefix + part, it, err
		}
		prefix += part + "/"
	}
}

// current returns what a change's path holds. Behind a link there is nothing.
func (p *planner) current(change Change) (Version, error) {
	reached, it, err := p.find(change.Path)
	switch {
	case err != nil:
		return Version{}, err
	case reached != change.Path || it.mode == 0 || it.mode == objects.Folder:
		return Version{Folders: strings.Count(reached, "/")}, nil
	case !it.hasContent():
		return Version{}, fmt.Errorf("it is %s", reasonFor(it.mode))
	}
	var content bytes.Buffer
	if err := readContent(filepath.Join(p.top, change.Path), it.mode, &content); err != nil {
		return Version{}, err
	}
	current := NewVersion(it.mode, content.Bytes())
	for _, stored := range []Version{change.Old, change.New} {
		if stored.Hash == current.Hash && stored.Store != "" { // Then it need not stay in memory.
			return Version{Mode: it.mode, Hash: stored.Hash, Store: stored.Store}, nil
		}
	}
	return current, nil
}

func (p *planner) deletes(name string) bool {
	change, planned := p.planned[name]
	return planned && !change.New.Exists() && p.conflicts[name] == ""
}

// obstacle says what keeps a file from being written at a path, or returns "".
func (p *planner) obstacle(name string) string {
	reached, it, _ := p.find(name)
	switch {
	case reached != name && it.mode == objects.Link && !p.deletes(reached):
		return reached + " is now a link"
	case reached != name && it.mode != 0 && !p.deletes(reached):
		return reached + " is no longer a folder"
	case reached == name && it.mode == objects.Folder && !p.empties(name+"/"):
		return "it is now a folder with other files in it"
	}
	return ""
}

// empties reports whether the plan deletes every file below a folder.
func (p *planner) empties(prefix string) bool {
	byName, err := p.list(prefix)
	for name, it := range byName {
		goes := name == pendingName || p.deletes(prefix+name) && it.mode != objects.Folder
		if !goes && (it.mode != objects.Folder || !p.empties(prefix+name+"/")) {
			return false
		}
	}
	return err == nil
}
