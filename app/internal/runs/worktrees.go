package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// Worktrees returns those in which this launcher's runs can work.
func (l Launcher) Worktrees() worktrees.Worktrees {
	rest := func(ctx context.Context, sessionID string) { l.rest(ctx, sessionID, nil) }
	return worktrees.New(l.store, rest)
}

// EnterWorktree makes an identified spec's folder ready: it restores a worktree that was removed,
// makes the one that the spec names, and runs the project's set-up command in a new one. Every way
// to start a run does that, so a face calls it only to be told what happens. It fails as Prepare does.
func (l Launcher) EnterWorktree(ctx context.Context, spec Spec, tell func(string)) (Spec, error) {
	if tell == nil {
		tell = func(string) {}
	}
	if err := l.restoreWorktreeAt(ctx, spec.Options.Dir, tell); err != nil {
		return spec, err
	}
	if spec.Worktree != "" {
		tree, err := l.openWorktree(ctx, spec)
		if err != nil {
			return spec, err
		}
		tell(fmt.Sprintf("Working in %s, on the branch %s.", tree.Dir, cmp.Or(tree.Branch, "(none)")))
		for _, note := range tree.Notes {
			tell(note)
		}
		spec.Options.Dir = tree.Dir
		spec.Worktree, spec.WorktreeStart = "", worktrees.Start{}
	}
	return spec, l.setUp(ctx, spec, tell)
}

func (l Launcher) identifyAndEnter(ctx context.Context, spec Spec) (Spec, error) {
	spec, err := l.Identify(ctx, spec)
	if err != nil {
		return spec, err
	}
	return l.EnterWorktree(ctx, spec, nil)
}

// openWorktree first checks the spec in the folder that it names, so that a mistake leaves no
// worktree behind, and so that trust is settled before git runs any hook.
func (l Launcher) openWorktree(ctx context.Context, spec Spec) (worktrees.Worktree, error) {
	if err := worktrees.CheckName(spec.Worktree); err != nil {
		return worktrees.Worktree{}, err
	}
	plan, err := l.Prepare(ctx, spec)
	if err != nil {
		return worktrees.Worktree{}, err
	}
	if !plan.can.Workspace {
		return worktrees.Worktree{}, problem.Invalidf("%s works on no files, so it needs no worktree", plan.RuntimeID)
	}
	return l.Worktrees().Open(ctx, plan.Dir, spec.Worktree, spec.WorktreeStart)
}

func (l Launcher) restoreWorktreeAt(ctx context.Context, dir string, tell func(string)) error {
	tree, found := worktrees.At(dir)
	if !found || workspace.IsFolder(tree.Path) {
		return nil
	}
	tree, err := l.Worktrees().Restore(ctx, dir, tree.Name)
	if err != nil {
		return err
	}
	tell("Restored the worktree " + tree.Name + ", which had been removed.")
	for _, note := range tree.Notes {
		tell(note)
	}
	return nil
}

// setUp runs the project's set-up command until it has once succeeded in a worktree.
func (l Launcher) setUp(ctx context.Context, spec Spec, tell func(string)) error {
	tree, found := worktrees.At(spec.Options.Dir)
	if !found || !tree.NeedsSetup {
		return nil
	}
	project, err := l.projects.Around(ctx, tree.Dir)
	if err != nil {
		return err
	}
	if project.Setup != "" {
		trusted, err := l.trust.Covers(ctx, tree.Dir)
		if err != nil {
			return err
		}
		if !trusted && !spec.Trust {
			tell("The project's set-up command was not run, because the folder is not trusted (see --trust).")
			return nil
		}
		tell("Setting it up: " + project.Setup)
		opts := runtimes.Options{Dir: setupDir(tree, project.SetupDir), Env: spec.Options.Env, Keys: spec.Options.Keys}
		result, err := l.Shell(ctx, opts, project.Setup)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return fmt.Errorf("set up the worktree %s: %w", tree.Name, err)
		}
		if !result.Success {
			return setupFailure(result)
		}
	}
	return l.Worktrees().MarkSetUp(ctx, tree)
}

// setupDir returns a project's folder as it is in a worktree.
func setupDir(tree worktrees.Worktree, projectDir string) string {
	place, _ := store.WorktreeAt(tree.Path)
	if relative, err := filepath.Rel(place.Root, projectDir); err == nil && filepath.IsLocal(relative) {
		return filepath.Join(tree.Path, relative)
	}
	return tree.Path
}

func setupFailure(result runtimes.Result) error {
	const mostLines = 15
	stderr, _ := result.Structured["stderr"].(string)
	printed := cmp.Or(strings.TrimSpace(result.Output+stderr), strings.Join(result.Errors, "\n"))
	lines := strings.Split(printed, "\n")
	lines = lines[max(0, len(lines)-mostLines):]
	return fmt.Errorf("the project's set-up command failed, so the agent was not started. "+
		"Fix it or change it in the project, and try again.\n%s", strings.Join(lines, "\n"))
}

// addWorktreeEnv gives a run in a worktree its variables. Any other layer wins over them.
func addWorktreeEnv(opts *runtimes.Options) {
	tree, found := worktrees.At(workspace.Resolve(opts.Dir))
	if !found {
		return
	}
	env := runtimes.Env{}
	for name, value := range tree.Env() {
		env[name] = &value
	}
	maps.Copy(env, opts.ProjectEnv)
	opts.ProjectEnv = env
}

// Neighbours returns the other sessions' runs that are changing the checkout which holds a
// folder. Outside a repository, those are the runs in that folder.
func (l Launcher) Neighbours(ctx context.Context, dir, sessionID string) ([]store.Run, error) {
	checkout := repo.Checkout(dir)
	runs, err := l.store.LiveRuns(ctx)
	return slices.DeleteFunc(runs, func(run store.Run) bool {
		isOther := run.Status == store.StatusRunning && run.SessionID != sessionID
		return !isOther || repo.Checkout(run.Dir) != checkout || !l.worksOnFiles(ctx, run.Runtime)
	}), err
}

// Crowding returns the warning for a run that would share its checkout, or "".
func (l Launcher) Crowding(ctx context.Context, spec Spec) string {
	others, _ := l.Neighbours(ctx, spec.Options.Dir, spec.Options.ID) // The run itself reports a failing store.
	if len(others) == 0 || !l.worksOnFiles(ctx, spec.Runtime) {
		return ""
	}
	warning := fmt.Sprintf("Another run (%s, session %.8s) is live in this folder. The two can overwrite each other.",
		others[0].Runtime, others[0].SessionID)
	if l.Worktrees().Check(ctx, spec.Options.Dir) == nil {
		warning += " To give a run its own copy, add --worktree NAME."
	}
	return warning
}

func (l Launcher) worksOnFiles(ctx context.Context, runtimeID string) bool {
	runtime, err := l.registry.Lookup(runtimeID)
	return err == nil && runtime.Capabilities(ctx, runtimes.Setup{Environ: os.Environ()}).Workspace
}

// PrepareResolution puts a merge's conflicts into its worktree. It returns the spec that resumes
// the latest agent there, and the message that asks it to resolve them.
func (l Launcher) PrepareResolution(ctx context.Context, dir, name string) (Spec, runtimes.UserInput, error) {
	spec, err := l.Resolver(ctx, dir, name)
	if err != nil {
		return spec, runtimes.UserInput{}, err
	}
	prompt, err := l.Worktrees().PrepareResolution(ctx, dir, name)
	return spec, runtimes.UserInput{Text: prompt}, err
}

// Resolver returns that spec alone. It fails if no agent has worked in the worktree.
func (l Launcher) Resolver(ctx context.Context, dir, name string) (Spec, error) {
	tree, err := l.Worktrees().Get(ctx, dir, name)
	if err != nil {
		return Spec{}, err
	}
	sessions, err := l.Worktrees().Sessions(ctx, tree)
	for _, session := range sessions {
		picks, picksErr := l.store.Picks(ctx, session.ID)
		spec := Spec{Target: cmp.Or(picks.Agent, session.Runtime), Resume: session.ID}
		spec, identifyErr := l.Identify(ctx, spec)
		if errors.Join(picksErr, identifyErr) != nil || l.RunsPrompt(spec) {
			continue
		}
		plan, err := l.Prepare(ctx, spec)
		if slices.Contains(plan.can.PermissionModes, runtimes.ModeAcceptEdits) {
			spec.Options.PermissionMode = runtimes.ModeAcceptEdits
		}
		return spec, err
	}
	return Spec{}, cmp.Or(err, fmt.Errorf("no agent has a session in the worktree %s to resolve it", tree.Name))
}
