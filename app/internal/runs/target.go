package runs

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
)

// A target is what a spec's Target names.
type target struct {
	saved.Definition
	runtime runtimes.Runtime
	// id is the runtime's, however the definition spells it.
	id string
	// agent is the name of a saved agent, and file the path of a definition file.
	agent, file string
}

func (l Launcher) target(ctx context.Context, name string) (target, error) {
	t, err := l.define(ctx, name)
	if err != nil {
		return target{}, err
	}
	return l.withRuntime(t)
}

func (l Launcher) withRuntime(t target) (_ target, err error) {
	t.runtime, err = l.registry.Lookup(t.RuntimeID)
	if err != nil {
		return target{}, err
	}
	t.id = t.runtime.Describe().ID
	return t, nil
}

// define looks for a saved agent, then a runtime, then a file.
func (l Launcher) define(ctx context.Context, name string) (target, error) {
	if brought := saved.BroughtIn(ctx); brought != nil && brought.Files[name].RuntimeID != "" {
		return target{Definition: brought.Files[name]}, nil
	}
	agents, err := l.agents.List(ctx)
	if err != nil {
		return target{}, err
	}
	var names []string
	for _, agent := range agents {
		if strings.EqualFold(agent.Name, name) {
			return target{Definition: agent, agent: agent.Name}, nil
		}
		names = append(names, agent.Name)
	}
	if _, err := l.registry.Lookup(name); err == nil {
		return target{Definition: saved.Definition{RuntimeID: name}}, nil
	}
	info, statErr := os.Stat(name)
	if statErr != nil {
		if err := l.agents.ExplainRemoved(ctx, name); err != nil {
			return target{}, err
		}
	}
	if statErr != nil && looksLikePrompt(name) {
		return target{}, problem.Invalidf("there is no agent %q: if that is the prompt, name an agent before it", name)
	}
	looksLikePath := filepath.Ext(name) != "" || filepath.Base(name) != name
	if !looksLikePath && (statErr != nil || info.IsDir()) {
		for _, runtime := range l.registry.Runtimes() {
			names = append(names, runtime.Describe().ID)
		}
		return target{}, problem.Invalid(suggest.Unknown("runtime or agent", name, names))
	}
	definition, err := l.agents.LoadToRun(name)
	return target{Definition: definition, file: name}, err
}

// looksLikePrompt reports whether a name has several words, and is not that of a definition's file.
func looksLikePrompt(name string) bool {
	isFile := slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))
	return len(strings.Fields(name)) > 2 && !isFile
}

// RunsPrompt reports whether an identified spec's runtime runs its prompt as a command.
func (l Launcher) RunsPrompt(spec Spec) bool {
	runtime, _ := l.registry.Lookup(spec.Runtime) // Identify has found it.
	return runsPrompt(runtime)
}

// TargetRunsPrompt is RunsPrompt for a target that will be identified on another machine.
func (l Launcher) TargetRunsPrompt(ctx context.Context, name string) (bool, error) {
	t, err := l.target(ctx, name)
	return err == nil && runsPrompt(t.runtime), err
}

// IsFile reports whether a target is a definition file, be that valid or not.
func (l Launcher) IsFile(ctx context.Context, name string) bool {
	t, _ := l.define(ctx, name)
	return t.file != ""
}

// RuntimeOf returns the id of a target's runtime, or "" if that is not known.
func (l Launcher) RuntimeOf(ctx context.Context, name string) string {
	t, _ := l.target(ctx, name)
	return t.id
}
