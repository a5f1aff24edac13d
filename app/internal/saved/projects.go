package saved

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// A Project is a folder, its trust, and the variables that every run in it gets.
type Project struct {
	Name    string       `json:"name"`
	Dir     string       `json:"folder"`
	Trusted bool         `json:"trusted"`
	Env     runtimes.Env `json:"env_vars,omitempty"`
	// Keys names the secrets that those runs get.
	Keys []string `json:"keys,omitempty"`
	// Account names the one that new sessions use, with each agent that has an account of that name.
	Account string `json:"account,omitempty"`
	// Setup is the shell command that makes a new worktree ready, and Check the one that judges a result.
	Setup string `json:"setup,omitempty"`
	Check string `json:"check,omitempty"`
	// SetupDir is set by [Projects.Around]. It is the folder of the project that has Setup.
	SetupDir string `json:"-"`
}

// Projects keeps projects by name. Their trust is kept by Trust.
type Projects struct {
	store    *store.Store
	trust    workspace.Trust
	keys     Keys
	accounts Accounts
}

func (p Projects) collection() collection[Project] {
	return collection[Project]{store: p.store, kind: KindProject}
}

// List returns the saved projects.
func (p Projects) List(ctx context.Context) ([]Project, error) {
	projects, err := p.collection().list(ctx)
	for i := range projects {
		if err == nil {
			projects[i].Trusted, err = p.trust.Covers(ctx, projects[i].Dir)
		}
	}
	return projects, err
}

// Get returns one.
func (p Projects) Get(ctx context.Context, name string) (Project, error) {
	saved, err := p.collection().get(ctx, name)
	if err == nil {
		saved.Value.Trusted, err = p.trust.Covers(ctx, saved.Value.Dir)
	}
	return saved.Value, err
}

// Around returns the innermost project that holds a folder, or a zero one. It has the
// variables and keys of the projects around it too, unless it sets that name itself.
// A worktree is also in the projects of its repository's main checkout.
func (p Projects) Around(ctx context.Context, dir string) (Project, error) {
	projects, err := p.collection().list(ctx)
	if len(projects) == 0 {
		return Project{}, err
	}
	slices.SortFunc(projects, func(a, b Project) int { return len(a.Dir) - len(b.Dir) })
	root := store.WorkspaceAt(dir).Root
	home, _ := os.UserHomeDir()
	place, inWorktree := store.WorktreeAt(dir)
	var ofRoot, ofFolder []Project
	for _, project := range projects {
		switch {
		case repo.Holds(project.Dir, root):
			ofRoot = append(ofRoot, project)
		case repo.Holds(project.Dir, dir):
			ofFolder = append(ofFolder, project)
		case repo.Covers(project.Dir, dir, home), inWorktree && repo.Holds(project.Dir, place.InRoot):
			// It is the same subfolder of the main checkout.
			ofRoot = append(ofRoot, project)
		}
	}
	var merged Project
	for _, project := range slices.Concat(ofRoot, ofFolder) {
		merged = project.inside(merged)
	}
	return merged, err
}

func (p Project) inside(outer Project) Project {
	overrides := func(name string) bool {
		_, isVariable := p.Env[name]
		return isVariable || slices.Contains(p.Keys, name)
	}
	env := runtimes.Env{}
	maps.Copy(env, p.Env)
	for name, value := range outer.Env {
		if !overrides(name) {
			env[name] = value
		}
	}
	keys := slices.DeleteFunc(slices.Clone(outer.Keys), overrides)
	p.Keys = append(keys, p.Keys...)
	p.Account = cmp.Or(p.Account, outer.Account)
	p.Check = cmp.Or(p.Check, outer.Check)
	p.SetupDir = p.Dir
	if p.Setup == "" {
		p.Setup, p.SetupDir = outer.Setup, outer.SetupDir
	}
	if len(env) > 0 {
		p.Env = env
	}
	return p
}

// Save saves a project, and gives or takes back the trust in its folder.
func (p Projects) Save(ctx context.Context, project Project, opts SaveOptions) error {
	var literals []literal
	project.Env, literals = p.keys.envWithoutLiterals(project.Env)
	project.Keys = slices.Concat(project.Keys, namesOf(literals))
	if err := p.keys.refuseSecrets(project); err != nil {
		return err
	}
	if err := p.collection().checkName(ctx, project.Name, opts.Replace); err != nil {
		return err
	}
	if !workspace.IsFolder(workspace.ExpandHome(project.Dir)) {
		return problem.Invalidf("folder: %q is not a folder", project.Dir)
	}
	project.Dir = workspace.Resolve(workspace.ExpandHome(project.Dir))
	other, err := p.Around(ctx, project.Dir)
	if err == nil && other.Dir == project.Dir && !strings.EqualFold(other.Name, project.Name) {
		return problem.Invalidf("folder: it belongs to the project %q already", other.Name)
	}
	for name := range project.Env {
		if err := checkVariableName("env_vars", name); err != nil {
			return err
		}
	}
	for _, name := range project.Keys {
		if err := p.keys.CheckName(name); err != nil {
			return err
		}
	}
	if err := p.accounts.checkExists(ctx, project.Account); err != nil {
		return fmt.Errorf("account: %w", err)
	}
	if err := p.keys.adopt(ctx, literals, opts.MoveSecrets); err != nil {
		return err
	}
	if err := p.saveTrust(ctx, project, opts); err != nil {
		return err
	}
	return p.collection().put(ctx, project.Name, project)
}

// saveTrust records the user's choice for the project's folder, and takes back the
// trust in a folder that it has left.
func (p Projects) saveTrust(ctx context.Context, project Project, opts SaveOptions) error {
	before, err := p.collection().get(ctx, project.Name)
	if err != nil && !problem.IsInvalid(err) {
		return err
	}
	if err == nil && before.Value.Dir != project.Dir {
		if err := p.trust.Withdraw(ctx, before.Value.Dir); err != nil {
			return err
		}
	}
	if opts.KeepTrust {
		return nil
	}
	return p.trust.Set(ctx, project.Dir, project.Trusted)
}

// Remove removes a project and the trust in its folder. The folder stays.
func (p Projects) Remove(ctx context.Context, name string) error {
	project, err := p.Get(ctx, name)
	if err != nil {
		return err
	}
	if err := p.trust.Withdraw(ctx, project.Dir); err != nil {
		return err
	}
	return p.collection().remove(ctx, name)
}

// Load reads a project's file. Trust is the user's to give, not a file's, so Trusted
// says what the user has decided about that folder so far.
func (p Projects) Load(ctx context.Context, path string) (Project, error) {
	var project Project
	if err := userfile.Load(path, &project); err != nil {
		return Project{}, problem.Invalid(err)
	}
	trusted, err := p.trust.Covers(ctx, workspace.Resolve(workspace.ExpandHome(project.Dir)))
	project.Trusted = trusted && project.Dir != ""
	return project, err
}
