package service

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/paddock-app/paddock/internal/store"
	"github.com/paddock-app/paddock/internal/transcript"
)

// A SourceChoice is where the user wants history from, and where not.
type SourceChoice struct {
	Homes []string `json:"homes"`
	// ConfigFolders are those of the homes that are an agent's own config folder.
	ConfigFolders []string `json:"configFolders,omitempty"`
	Runtimes      []string `json:"excludedRuntimes"`
	Folders       []string `json:"excludedFolders"`
}

// A SourceReport is the choice, and what each agent has yielded.
type SourceReport struct {
	SourceChoice
	Agents []store.Coverage `json:"agents"`
}

const sourcesKind = "history"

func (h History) choice(ctx context.Context) (SourceChoice, error) {
	saved, err := store.ListSaved[SourceChoice](ctx, h.store, sourcesKind)
	if len(saved) == 0 {
		return SourceChoice{Homes: []string{}, Runtimes: []string{}, Folders: []string{}}, err
	}
	return saved[0].Value, err
}

func (h History) choose(ctx context.Context, edit func(*SourceChoice) error) error {
	return store.ChangeSaved(ctx, h.store, sourcesKind, "sources", func(choice *SourceChoice) (*SourceChoice, error) {
		if choice == nil {
			choice = &SourceChoice{Homes: []string{}, Runtimes: []string{}, Folders: []string{}}
		}
		return choice, edit(choice)
	})
}

// Sources reports on every agent that keeps transcripts.
func (h History) Sources(ctx context.Context) (report SourceReport, err error) {
	covered, coverageErr := h.store.Coverage(ctx)
	for _, runtime := range h.registry.Runtimes() {
		id := runtime.Describe().ID
		if i := slices.IndexFunc(covered, func(c store.Coverage) bool { return c.Runtime == id }); i >= 0 {
			report.Agents = append(report.Agents, covered[i])
		} else if transcript.Of(runtime) != nil {
			report.Agents = append(report.Agents, store.Coverage{Runtime: id})
		}
	}
	report.SourceChoice, err = h.choice(ctx)
	return report, errors.Join(coverageErr, err)
}

// AddHome reads another home folder too.
func (h History) AddHome(ctx context.Context, dir string) error {
	dir = resolve(ExpandHome(dir))
	if !isFolder(dir) {
		return Invalidf("%q is not a folder", dir)
	}
	found := false
	for _, runtime := range h.registry.Runtimes() {
		if reader := transcript.Of(runtime); reader != nil && !found {
			_ = transcript.Safely(func() error { // Another agent's transcripts may do.
				sources, err := reader.Sources(ctx, transcript.HomeAt(dir))
				found = len(sources) > 0
				return err
			})
		}
	}
	if !found {
		return Invalidf("%s has no agent's transcripts: name the folder that holds .claude, .codex or the like", dir)
	}
	return h.choose(ctx, func(c *SourceChoice) error {
		c.Homes = with(c.Homes, dir)
		return nil
	})
}

// RemoveHome stops reading a home folder. Its sessions stay.
func (h History) RemoveHome(ctx context.Context, dir string) error {
	return h.choose(ctx, func(c *SourceChoice) error { return takeOut(&c.Homes, folderPath(dir), "is no added home") })
}

// Exclude stops imports from a runtime, or of transcripts and work in a folder. It
// returns the sessions from there that are stored already, or with remove, were.
func (h History) Exclude(ctx context.Context, what string, remove bool) ([]store.Session, error) {
	filter := h.excluded(what)
	if filter.Runtime == "" && filepath.Base(what) == what && !foreignPath.MatchString(what) && !exists(filter.Project) || what == "" {
		return nil, Invalidf("%q is neither a runtime nor a folder", what)
	}
	if err := h.choose(ctx, func(c *SourceChoice) error {
		if filter.Runtime != "" {
			c.Runtimes = with(c.Runtimes, filter.Runtime)
		} else {
			c.Folders = with(c.Folders, filter.Project)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	sessions, err := h.store.Sessions(ctx, filter)
	if err == nil && remove {
		err = h.remove(ctx, sessions, h.store.Forget)
	}
	return sessions, err
}

// Include takes an exclusion back.
func (h History) Include(ctx context.Context, what string) error {
	if err := h.choose(ctx, func(c *SourceChoice) error {
		filter := h.excluded(what)
		if filter.Runtime != "" {
			return takeOut(&c.Runtimes, filter.Runtime, "is not excluded")
		}
		return takeOut(&c.Folders, filter.Project, "is not excluded")
	}); err != nil {
		return err
	}
	return h.store.Reconsider(ctx)
}

func (h History) excluded(what string) store.Filter {
	if runtime, err := h.registry.Lookup(what); err == nil {
		return store.Filter{Runtime: runtime.Describe().ID}
	}
	return store.Filter{Project: folderPath(what)}
}

// foreignPath matches an absolute path of any system, such as another home's.
var foreignPath = regexp.MustCompile(`^([A-Za-z]:)?[/\\]`)

func folderPath(path string) string {
	if path = ExpandHome(path); foreignPath.MatchString(path) && !filepath.IsAbs(path) {
		return path
	}
	return resolve(path)
}

func with(set []string, member string) []string {
	if slices.Contains(set, member) {
		return set
	}
	return append(set, member)
}

func takeOut(set *[]string, member, otherwise string) error {
	i := slices.Index(*set, member)
	if i < 0 {
		return Invalidf("%s %s", member, otherwise)
	}
	*set = slices.Delete(*set, i, i+1)
	return nil
}
