package history

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store"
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
	// Own are the sources that the user has added.
	Own []saved.Source `json:"own,omitempty"`
	// Warnings are about the excluded folders that look mistyped, by folder.
	Warnings map[string]string `json:"warnings,omitempty"`
}

// An Agent is a tool whose own history is read. It need not be a runtime.
type Agent struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Agents lists them.
func (h History) Agents() []Agent {
	return viewsOf(h.agents, func(agent transcript.Agent) Agent { return Agent{ID: agent.ID, Name: agent.Name} })
}

const sourcesKind = "history"

func (h History) choice(ctx context.Context) (SourceChoice, error) {
	stored, err := store.ListSaved[SourceChoice](ctx, h.store, sourcesKind)
	if len(stored) == 0 {
		return SourceChoice{Homes: []string{}, Runtimes: []string{}, Folders: []string{}}, err
	}
	return stored[0].Value, err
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
	agents, agentsErr := h.allAgents(ctx)
	for _, agent := range agents {
		coverage := store.Coverage{Runtime: agent.ID}
		if i := slices.IndexFunc(covered, func(c store.Coverage) bool { return c.Runtime == agent.ID }); i >= 0 {
			coverage = covered[i]
		}
		report.Agents = append(report.Agents, coverage)
	}
	for _, coverage := range covered { // A source that was removed may have left sessions.
		isKnown := func(agent transcript.Agent) bool { return agent.ID == coverage.Runtime }
		if coverage.Sessions > 0 && !slices.ContainsFunc(agents, isKnown) {
			left := store.Coverage{Runtime: coverage.Runtime, Sessions: coverage.Sessions}
			report.Agents = append(report.Agents, left)
		}
	}
	report.Own, _ = h.transforms.Sources().List(ctx) // It would have failed above.
	report.SourceChoice, err = h.choice(ctx)
	report.Warnings = h.doubtFolders(ctx, report.Folders...)
	return report, errors.Join(coverageErr, agentsErr, err)
}

// AddHome reads another home folder too, or an agent's own config folder.
func (h History) AddHome(ctx context.Context, dir string) error {
	dir = workspace.Resolve(workspace.ExpandHome(dir))
	if !workspace.IsFolder(dir) {
		return problem.Invalidf("%q is not a folder", dir)
	}
	// This is decided once: a home's own "projects" must never be taken for an agent's.
	isHome := h.hasTranscripts(ctx, transcript.HomeAt(dir))
	if !isHome && !h.hasTranscripts(ctx, transcript.ConfigAt(dir)) {
		const advice = "name a folder such as .claude or .codex, or the home that holds it"
		return problem.Invalidf("%s has no agent's transcripts: %s", dir, advice)
	}
	return h.choose(ctx, func(c *SourceChoice) error {
		c.Homes = withFolder(c.Homes, dir)
		if !isHome {
			c.ConfigFolders = withFolder(c.ConfigFolders, dir)
		}
		return nil
	})
}

func (h History) hasTranscripts(ctx context.Context, place transcript.Place) bool {
	return slices.ContainsFunc(h.agents, func(agent transcript.Agent) bool {
		found, _, _ := transcript.List(ctx, agent.Reader, []transcript.Place{place}) // Another agent's may do.
		return len(found) > 0
	})
}

// RemoveHome stops reading an added folder. Its sessions stay.
func (h History) RemoveHome(ctx context.Context, dir string) error {
	return h.choose(ctx, func(c *SourceChoice) error {
		added := spellingIn(c.Homes, folderPath(dir))
		c.ConfigFolders = slices.DeleteFunc(c.ConfigFolders, func(folder string) bool { return folder == added })
		return takeOut(&c.Homes, added, "is no added home")
	})
}

// foreignPath matches an absolute path of any system, such as another home's.
var foreignPath = lazyregexp.New(`^([A-Za-z]:)?[/\\]`)

func folderPath(path string) string {
	path = workspace.ExpandHome(path)
	if foreignPath().MatchString(path) && !filepath.IsAbs(path) {
		return path
	}
	return workspace.Resolve(path)
}

func with(set []string, member string) []string {
	if slices.Contains(set, member) {
		return set
	}
	return append(set, member)
}

func withFolder(list []string, folder string) []string {
	return with(list, spellingIn(list, folder))
}

// spellingIn returns a folder as a list spells it, or else as it is.
func spellingIn(list []string, folder string) string {
	for _, listed := range list {
		if folders.Key(listed) == folders.Key(folder) {
			return listed
		}
	}
	return folder
}

func takeOut(set *[]string, member, otherwise string) error {
	i := slices.Index(*set, member)
	if i < 0 {
		return problem.Invalidf("%s %s", member, otherwise)
	}
	*set = slices.Delete(*set, i, i+1)
	return nil
}
