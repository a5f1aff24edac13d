package service

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/store"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
)

// A Project is a folder, its trust, and the variables that every run in it gets.
type Project struct {
	Name    string       `json:"name"`
	Dir     string       `json:"folder"`
	Trusted bool         `json:"trusted"`
	Env     runtimes.Env `json:"env_vars,omitempty"`
	// Keys names the secrets that those runs get.
	Keys []string `json:"keys,omitempty"`
}

// Projects keeps projects by name. Their trust is kept by Trust.
type Projects struct {
	store *store.Store
	trust Trust
	keys  Keys
}

func (p Projects) shelf() shelf[Project] { return shelf[Project]{p.store, "project"} }

// List returns the saved projects.
func (p Projects) List(ctx context.Context) ([]Project, error) {
	projects, err := p.shelf().list(ctx)
	for i := range projects {
		if err == nil {
			projects[i].Trusted, err = p.trust.Covers(ctx, projects[i].Dir)
		}
	}
	return projects, err
}

// Get returns one.
func (p Projects) Get(ctx context.Context, name string) (Project, error) {
	saved, err := p.shelf().get(ctx, name)
	if err == nil {
		saved.Value.Trusted, err = p.trust.Covers(ctx, saved.Value.Dir)
	}
	return saved.Value, err
}

// around returns the innermost project that holds a folder, or a zero one.
func (p Projects) around(ctx context.Context, dir string) (found Project, err error) {
	projects, err := p.shelf().list(ctx)
	for _, project := range projects {
		if holds(project.Dir, dir) && len(project.Dir) > len(found.Dir) {
			found = project
		}
	}
	return found, err
}

// Save saves a project, and gives or takes back the trust in its folder.
func (p Projects) Save(ctx context.Context, project Project, opts SaveOptions) error {
	if err := p.shelf().checkName(ctx, project.Name, opts.Replace); err != nil {
		return err
	}
	if !isFolder(ExpandHome(project.Dir)) {
		return Invalidf("folder: %q is not a folder", project.Dir)
	}
	project.Dir = resolve(ExpandHome(project.Dir))
	if other, err := p.around(ctx, project.Dir); err == nil && other.Dir == project.Dir && !strings.EqualFold(other.Name, project.Name) {
		return Invalidf("folder: it belongs to the project %q already", other.Name)
	}
	var literals []literal
	project.Env, literals = envWithoutLiterals(project.Env)
	for _, l := range literals {
		project.Keys = append(slices.Clip(project.Keys), l.name)
	}
	for _, name := range project.Keys {
		if err := CheckKeyName(name); err != nil {
			return err
		}
	}
	if err := p.keys.adopt(ctx, literals, opts.MoveSecrets); err != nil {
		return err
	}
	if err := p.store.SetTrusted(ctx, project.Dir, project.Trusted); err != nil {
		return err
	}
	return p.shelf().put(ctx, project.Name, project)
}

// Remove removes a project and the trust in its folder. The folder stays.
func (p Projects) Remove(ctx context.Context, name string) error {
	project, err := p.Get(ctx, name)
	if err == nil {
		err = p.store.SetTrusted(ctx, project.Dir, false)
	}
	if err != nil {
		return err
	}
	return p.shelf().remove(ctx, name)
}

// LoadProject reads a project's file. Trust is the user's to give, not a file's.
func LoadProject(path string) (project Project, err error) {
	err = userfile.Load(path, &project)
	project.Trusted = false
	return project, Invalid(err)
}

// ExpandHome replaces a leading "~", where no shell has done that.
func ExpandHome(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return path
}
