package desktop

import (
	"context"
	"errors"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
)

// A SavedAgent is a definition, and what its runtime can do with it.
type SavedAgent struct {
	Definition saved.Definition  `json:"definition"`
	Runtime    saved.RuntimeInfo `json:"runtime"`
	// Summary has its model and its address.
	Summary []string `json:"summary"`
}

// Agents lists the saved agents.
func (a *API) Agents(ctx context.Context, _ None) ([]SavedAgent, error) {
	definitions, err := a.services.Agents.List(ctx)
	agents := []SavedAgent{}
	for _, definition := range definitions {
		agents = append(agents, SavedAgent{
			Definition: definition,
			Runtime:    a.services.Catalog.Describe(ctx, definition),
			Summary:    a.services.Catalog.Summary(definition),
		})
	}
	return agents, err
}

// ReviewAgent says what a definition would do.
func (a *API) ReviewAgent(_ context.Context, definition saved.Definition) (saved.Review, error) {
	return a.services.Agents.Review(definition), nil
}

// A Refusal is why something was not saved. Its Message is empty if it was.
type Refusal struct {
	Message string `json:"message"`
	// Movable is set if moving its secrets to the keyring would do.
	Movable bool `json:"movable"`
}

func refusalOf(err error) (Refusal, error) {
	if err == nil {
		return Refusal{}, nil
	}
	literals, ok := errors.AsType[*saved.LiteralError](err)
	return Refusal{Message: err.Error(), Movable: ok && literals.Movable}, nil
}

// SaveAgent saves a definition whose review is on screen.
func (a *API) SaveAgent(ctx context.Context, p struct {
	Definition saved.Definition `json:"definition"`
	saved.SaveOptions
}) (Refusal, error) {
	return refusalOf(a.services.Agents.Save(ctx, p.Definition, p.SaveOptions))
}

// TryAgent runs a definition once, and returns its answer.
func (a *API) TryAgent(ctx context.Context, definition saved.Definition) (string, error) {
	return a.services.Tester.Try(ctx, definition)
}

// RemoveAgent removes one.
func (a *API) RemoveAgent(ctx context.Context, name string) (None, error) {
	return None{}, a.services.Agents.Remove(ctx, name)
}

// ImportAgent asks for a file and reads it, without saving. It returns null if
// the dialog is dismissed.
func (a *API) ImportAgent(context.Context, None) (*saved.Definition, error) {
	path, err := a.system.chooseFile("")
	if path == "" {
		return nil, err
	}
	definition, err := a.services.Agents.Import(path)
	return &definition, err
}

// ExportAgent asks for a file and writes a saved agent to it.
func (a *API) ExportAgent(ctx context.Context, name string) (None, error) {
	definition, err := a.services.Agents.Get(ctx, name)
	if err != nil {
		return None{}, err
	}
	return None{}, a.export(name, definition)
}

func (a *API) export(name string, value any) error {
	path, err := a.system.chooseFile(name + ".yaml")
	if path == "" {
		return err
	}
	return saved.ExportFile(path, value)
}

// SetEdited says whether a form has edits that are not saved, so that closing the window can ask.
func (a *API) SetEdited(_ context.Context, edited bool) (None, error) {
	a.edited.Store(edited)
	return None{}, nil
}

// Dependents names what uses a saved thing, for the question before it is removed.
func (a *API) Dependents(ctx context.Context, p struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}) ([]string, error) {
	return a.services.Dependents(ctx, p.Kind, p.Name)
}

// ParseVariables reads the text of a form's variables.
func (*API) ParseVariables(_ context.Context, text string) (runtimes.Env, error) {
	return saved.ParseVariables(text)
}

// Projects lists the saved projects.
func (a *API) Projects(ctx context.Context, _ None) ([]saved.Project, error) {
	return a.services.Projects.List(ctx)
}

// SaveProject saves one.
func (a *API) SaveProject(ctx context.Context, p struct {
	Project saved.Project `json:"project"`
	saved.SaveOptions
}) (Refusal, error) {
	return refusalOf(a.services.Projects.Save(ctx, p.Project, p.SaveOptions))
}

// RemoveProject removes one.
func (a *API) RemoveProject(ctx context.Context, name string) (None, error) {
	return None{}, a.services.Projects.Remove(ctx, name)
}

// ImportProject is ImportAgent for a project.
func (a *API) ImportProject(ctx context.Context, _ None) (*saved.Project, error) {
	path, err := a.system.chooseFile("")
	if path == "" {
		return nil, err
	}
	project, err := a.services.Projects.Load(ctx, path)
	return &project, err
}

// ExportProject is ExportAgent for a project.
func (a *API) ExportProject(ctx context.Context, name string) (None, error) {
	project, err := a.services.Projects.Get(ctx, name)
	if err != nil {
		return None{}, err
	}
	return None{}, a.export(name, project)
}
