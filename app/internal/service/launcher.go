package service

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// Launcher opens sessions as the user's settings, trust and history have them.
type Launcher struct {
	store    *store.Store
	registry *runtimes.Registry
	settings Settings
	trust    Trust
}

// A Definition is an agent, as people keep it in a file.
type Definition struct {
	RuntimeID     string          `json:"runtime_id"`
	RuntimeConfig runtimes.Config `json:"runtime_config"`
	Name          string          `json:"name"`
	Keys          []string        `json:"keys"`
}

// A Plan is a session that is ready to be opened.
type Plan struct {
	RuntimeID string
	Options   runtimes.Options
	// Dir is the working folder, resolved.
	Dir string
	// Untrusted lists the folder's own configuration that the runs would skip.
	Untrusted []string
}

// Prepare completes the options for a target, which is a runtime's id or a
// definition file. If resume names a session, the plan continues it.
func (l Launcher) Prepare(ctx context.Context, target, resume string, opts runtimes.Options) (Plan, error) {
	definition, err := l.define(target)
	if err != nil {
		return Plan{}, err
	}
	runtime, err := l.registry.Lookup(definition.RuntimeID)
	if err != nil {
		return Plan{}, err
	}
	id := runtime.Describe().ID
	opts.Config, opts.Keys = MergeConfigs(definition.RuntimeConfig, opts.Config), slices.Concat(definition.Keys, opts.Keys)
	if resume != "" {
		if err := l.resume(ctx, id, resume, &opts); err != nil {
			return Plan{}, err
		}
	}
	defaults, err := l.settings.defaults(ctx, id)
	if err != nil {
		return Plan{}, err
	}
	opts.Config, opts.Timeout = MergeConfigs(defaults.Config, opts.Config), cmp.Or(opts.Timeout, defaults.Timeout)

	setup, err := l.registry.Setup(ctx, id, opts)
	if err != nil {
		return Plan{}, err
	}
	can := runtime.Capabilities(ctx, setup)
	if resume != "" && !can.SessionResume && !can.HistorySeed {
		return Plan{}, Invalidf("%s keeps nothing from one run to the next, so there is nothing to resume", id)
	}
	if opts.PermissionMode == "" && can.Permissions && slices.Contains(can.PermissionModes, defaults.PermissionMode) {
		opts.PermissionMode = defaults.PermissionMode
	}
	plan := Plan{RuntimeID: id, Options: opts, Dir: setup.Dir}
	return plan, l.applyTrust(ctx, &plan, runtime, setup)
}

func (l Launcher) define(target string) (Definition, error) {
	_, unknown := l.registry.Lookup(target)
	if unknown == nil {
		return Definition{RuntimeID: target}, nil
	}
	if info, err := os.Stat(target); (err != nil || info.IsDir()) && filepath.Ext(target) == "" && filepath.Base(target) == target {
		return Definition{}, unknown
	}
	var definition Definition
	if err := userfile.Load(target, &definition); err != nil {
		return definition, Invalid(err)
	}
	if definition.RuntimeID == "" {
		return definition, Invalidf("%s: runtime_id is required", target)
	}
	return definition, nil
}

// resume carries over the folder, model and effort. It does not carry over the
// permission mode: a bypass must be asked for each time.
func (l Launcher) resume(ctx context.Context, id, ref string, opts *runtimes.Options) error {
	if alias, nativeID, ok := strings.Cut(ref, ":"); ok {
		if runtime, err := l.registry.Lookup(alias); err == nil {
			ref = runtime.Describe().ID + ":" + nativeID
		}
	}
	session, err := l.store.Session(ctx, ref)
	if nativeID, ok := strings.CutPrefix(ref, id+":"); ok && nativeID != "" && errors.Is(err, store.ErrNotFound) {
		opts.ID, opts.NativeID = ref, nativeID // The agent's own session, which Paddock has not seen.
		return nil
	} else if err != nil {
		return err
	}
	if session.Runtime != id {
		return Invalidf("the session %s belongs to %s, not to %s", session.ID, session.Runtime, id)
	}
	runs, err := l.store.Runs(ctx, session.ID)
	opts.ID, opts.Dir = session.ID, cmp.Or(opts.Dir, session.Dir)
	if len(runs) > 0 && opts.Config["model_id"] == nil {
		opts.Model = cmp.Or(opts.Model, runs[len(runs)-1].Model)
	}
	if len(runs) > 0 {
		opts.Effort = cmp.Or(opts.Effort, runs[len(runs)-1].Effort)
	}
	return err
}

func (l Launcher) applyTrust(ctx context.Context, plan *Plan, runtime runtimes.Runtime, setup runtimes.Setup) error {
	remembered, err := l.trust.Covers(ctx, setup.Dir)
	plan.Options.Trusted = plan.Options.Trusted || remembered
	if reader, ok := runtime.(runtimes.ProjectReader); ok && !plan.Options.Trusted {
		if project := reader.Project(setup); project.Trusted {
			plan.Options.Trusted = true
		} else {
			plan.Untrusted = project.Files
		}
	}
	return err
}

// Open opens the planned session.
func (l Launcher) Open(ctx context.Context, plan Plan) (*runtimes.Session, error) {
	return l.registry.Open(ctx, plan.RuntimeID, plan.Options)
}

// MergeConfigs returns base with the keys of over. Their variables are merged too.
func MergeConfigs(base, over runtimes.Config) runtimes.Config {
	merged := runtimes.Config{}
	maps.Copy(merged, base)
	maps.Copy(merged, over)
	baseEnv, inBase := base["env"].(map[string]any)
	if overEnv, inOver := over["env"].(map[string]any); inBase && inOver {
		env := maps.Clone(baseEnv)
		maps.Copy(env, overEnv)
		merged["env"] = env
	}
	return merged
}
