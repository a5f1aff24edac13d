package runs

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/store"
)

// Identify settles which runtime, folder and session a spec means, so that it means the
// same to any process. It reads no key, and stores nothing.
func (l Launcher) Identify(ctx context.Context, spec Spec) (Spec, error) {
	t, err := l.target(ctx, spec.Target)
	if err != nil {
		return spec, err
	}
	spec.Runtime, spec.Agent = t.id, t.agent
	spec.Brought = saved.BroughtIn(ctx)
	if spec.Project != "" {
		project, err := l.projects.Get(ctx, spec.Project)
		if err != nil {
			return spec, err
		}
		spec.Options.Dir = project.Dir
		spec.Project = ""
	}
	if spec.Options.ID == "" {
		if err := l.resume(ctx, t, &spec); err != nil {
			return spec, err
		}
	}
	if choice := spec.OnLimit; choice != "" && choice != LimitFail && choice != LimitWait {
		if _, err := l.target(ctx, choice); err != nil {
			return spec, problem.Invalidf("--on-limit takes fail, wait or an agent: %w", err)
		}
	}
	spec.Options.ID = cmp.Or(spec.Options.ID, uuid.NewString())
	spec.Options.Dir = workspace.Resolve(spec.Options.Dir)
	if spec.Account, err = l.accountName(ctx, t, spec); err != nil {
		return spec, err
	}
	spec.Options.ExtraDirs = slices.Clone(spec.Options.ExtraDirs)
	for i, dir := range spec.Options.ExtraDirs {
		spec.Options.ExtraDirs[i] = workspace.Resolve(dir)
	}
	if t.file != "" && spec.Chat { // Its next message may go to a keeper in another folder.
		spec.Target, err = filepath.Abs(t.file)
	}
	return spec, err
}

// resume carries over the folder, model and effort. It does not carry over the
// permission mode: a bypass must be asked for each time.
func (l Launcher) resume(ctx context.Context, t target, spec *Spec) error {
	if spec.Continue {
		latest, err := l.latestSession(ctx, t, *spec)
		if err != nil {
			return err
		}
		spec.Resume = latest.ID
	}
	if spec.Resume == "" {
		return nil
	}
	opts := &spec.Options
	ref := l.history.CanonicalRef(spec.Resume)
	session, err := l.store.Session(ctx, ref)
	nativeID, isNative := strings.CutPrefix(ref, t.id+":")
	unknown := errors.Is(err, store.ErrNotFound) && !errors.Is(err, store.ErrAmbiguous)
	switch {
	case unknown && isNative && nativeID != "": // The agent's own session, which Paddock has not seen.
		opts.NativeID = nativeID
		if !opts.Fork {
			opts.ID = ref
		}
		return nil
	case err != nil:
		return err
	case session.Machine != "":
		return store.OnOtherMachine(session.ID, session.Machine)
	case session.Runtime != t.id:
		return problem.Invalidf("the session %s belongs to %s, not to %s: to hand it over, use --from",
			session.ID, session.Runtime, t.id)
	}
	if _, err := l.accountOf(ctx, session, spec.Account); err != nil {
		return err
	}
	runs, err := l.store.Runs(ctx, session.ID)
	if err != nil {
		return err
	}
	opts.Dir = cmp.Or(opts.Dir, session.Dir)
	if len(runs) > 0 {
		last, given := runs[len(runs)-1], t.Under(*opts)
		if given.Model == "" && configinfo.Model(given.Config) == "" {
			opts.Model = last.Model
		}
		if given.Effort == "" {
			opts.Effort = last.Effort
		}
	}
	return l.pointAt(ctx, session, spec)
}

func (l Launcher) latestSession(ctx context.Context, t target, spec Spec) (store.Session, error) {
	root := store.WorkspaceAt(workspace.Resolve(spec.Options.Dir)).Root
	filter := store.Filter{Runtime: t.id, Agent: t.agent, Account: spec.Account, Root: root, Limit: 1}
	if spec.Worktree != "" {
		tree, err := l.Worktrees().Get(ctx, spec.Options.Dir, spec.Worktree)
		if err != nil {
			return store.Session{}, err
		}
		root = tree.Path
		filter.Project, filter.Since = tree.Path, tree.CreatedAt
	}
	sessions, err := l.store.Continuable(ctx, filter)
	if err != nil {
		return store.Session{}, err
	}
	if len(sessions) == 0 {
		return store.Session{}, problem.Invalidf("%s has no session in %s to continue", cmp.Or(t.agent, t.id), root)
	}
	return sessions[0], nil
}

// pointAt points a spec at a session, or at a new fork of it: if it asks for one, or if
// two writers would otherwise share the agent's transcript.
func (l Launcher) pointAt(ctx context.Context, session store.Session, spec *Spec) error {
	if session.Machine != "" {
		return store.OnOtherMachine(session.ID, session.Machine)
	}
	if session.NativeID != "" && !session.Resumable {
		return problem.Invalidf("%s has no transcript of %s to resume from: hand it over instead (--from)",
			session.Runtime, session.ID)
	}
	parent, isFork, err := l.forkParent(ctx, session.ID)
	opts := &spec.Options
	switch {
	case err != nil:
		return err
	case isFork && session.NativeID != "" && parent.NativeID == session.NativeID:
		// Its first run failed before the agent had made the copy.
		opts.ID = session.ID
		opts.NativeID, opts.Fork = session.NativeID, true
		opts.ForkBefore, err = l.store.ForkedBefore(ctx, session.ID)
	case opts.Fork && session.NativeID == "":
		return problem.Invalidf("%s has no native session to fork: hand it over instead (--from)", session.ID)
	case opts.Fork || l.history.OpenElsewhere(ctx, session):
		opts.ID = uuid.NewString()
		opts.NativeID, opts.Fork = session.NativeID, true
		spec.Origin = Origin{SessionID: session.ID, Kind: store.Fork}
	default:
		opts.ID = session.ID
	}
	return err
}

func (l Launcher) forkParent(ctx context.Context, sessionID string) (_ store.Link, found bool, _ error) {
	links, err := l.store.Links(ctx, sessionID)
	for _, link := range links {
		if link.Parent && link.Kind == store.Fork {
			return link, true, nil
		}
	}
	return store.Link{}, false, err
}
