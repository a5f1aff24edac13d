package history

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/store"
)

// An Exclusion says what Paddock still keeps from an excluded runtime or folder.
type Exclusion struct {
	Sessions int `json:"sessions"`
	// Irreplaceable counts those of the sessions that no import could bring back whole.
	Irreplaceable int `json:"irreplaceable"`
	// Warning is set for a folder that looks mistyped.
	Warning string `json:"warning,omitempty"`
}

// Exclude stops imports from a runtime, or of transcripts and work in a folder. It deletes nothing.
func (h History) Exclude(ctx context.Context, what string) (Exclusion, error) {
	filter, err := h.excludable(ctx, what)
	if err != nil {
		return Exclusion{}, err
	}
	if err := h.choose(ctx, func(c *SourceChoice) error {
		if filter.Runtime != "" {
			c.Runtimes = with(c.Runtimes, filter.Runtime)
		} else {
			c.Folders = withFolder(c.Folders, filter.Project)
		}
		return nil
	}); err != nil {
		return Exclusion{}, err
	}
	sessions, err := h.store.Sessions(ctx, filter)
	if err != nil {
		return Exclusion{}, err
	}
	exclusion := Exclusion{Sessions: len(sessions)}
	if filter.Project != "" {
		exclusion.Warning = h.doubtFolders(ctx, filter.Project)[filter.Project]
	}
	exclusion.Irreplaceable, err = h.irreplaceable(ctx, sessions)
	return exclusion, err
}

// DeleteExcluded removes the sessions that Exclude has counted. After Include, an
// import brings back what the agents still have.
func (h History) DeleteExcluded(ctx context.Context, what string) error {
	filter, err := h.excludable(ctx, what)
	if err != nil {
		return err
	}
	sessions, err := h.store.Sessions(ctx, filter)
	if err != nil {
		return err
	}
	ids, err := idsToRemove(viewsOf(sessions, sessionOf))
	if err != nil {
		return err
	}
	return h.remove(ctx, h.store.Forget, ids)
}

// Include takes an exclusion back.
func (h History) Include(ctx context.Context, what string) error {
	filter := h.excluded(ctx, what)
	if err := h.choose(ctx, func(c *SourceChoice) error {
		if filter.Runtime != "" {
			return takeOut(&c.Runtimes, filter.Runtime, "is not excluded")
		}
		return takeOut(&c.Folders, spellingIn(c.Folders, filter.Project), "is not excluded")
	}); err != nil {
		return err
	}
	return h.store.Reconsider(ctx)
}

func (h History) excluded(ctx context.Context, what string) store.Filter {
	if id, err := h.sourceID(ctx, what); err == nil {
		return store.Filter{Runtime: id}
	}
	return store.Filter{Project: folderPath(what)}
}

// excludable refuses a bare word that names nothing. A path may be another machine's.
func (h History) excludable(ctx context.Context, what string) (store.Filter, error) {
	filter := h.excluded(ctx, what)
	bareWord := filepath.Base(what) == what && !foreignPath().MatchString(what)
	if what == "" || filter.Runtime == "" && bareWord && !exists(filter.Project) {
		return filter, problem.Invalidf("%q is neither a runtime nor a folder", what)
	}
	return filter, nil
}

// doubtFolders returns a warning for each folder that is not on this machine, and
// that no stored session has worked in.
func (h History) doubtFolders(ctx context.Context, excluded ...string) map[string]string {
	warnings := map[string]string{}
	worked, _ := h.store.Folders(ctx) // Without them, a folder is judged by the disk alone.
	for _, folder := range excluded {
		key := folders.Key(folder)
		isInside := func(dir string) bool { return strings.HasPrefix(folders.Key(dir), key) }
		if workspace.IsFolder(folder) || slices.ContainsFunc(worked, isInside) {
			continue
		}
		warnings[folder] = fmt.Sprintf("There is no folder %s here, and no stored session has worked in it.", folder)
		if near := nearestFolder(folder, worked); near != "" {
			warnings[folder] += fmt.Sprintf(" Did you mean %s?", near)
		}
	}
	return warnings
}

// nearestFolder looks beside a missing folder, and in and above those where sessions have worked.
func nearestFolder(missing string, worked []string) (nearest string) {
	candidates := map[string]bool{}
	for _, dir := range worked {
		for ; dir != ""; dir = dir[:max(0, strings.LastIndexAny(dir, `/\`))] {
			candidates[dir] = true
		}
	}
	siblings, _ := os.ReadDir(filepath.Dir(missing)) // Its parent may be missing too.
	for _, sibling := range siblings {
		if sibling.IsDir() {
			candidates[filepath.Join(filepath.Dir(missing), sibling.Name())] = true
		}
	}
	tooFar := 3
	for candidate := range candidates {
		distance := levenshtein.ComputeDistance(strings.ToLower(missing), strings.ToLower(candidate))
		if distance < tooFar || distance == tooFar && candidate < nearest {
			nearest, tooFar = candidate, distance
		}
	}
	return nearest
}
