package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/store"
)

// An Origin is the session that a new one goes on from.
type Origin struct {
	SessionID string
	Kind      store.LinkKind
}

// resume carries over the folder, model and effort. It does not carry over the
// permission mode: a bypass must be asked for each time.
func (l Launcher) resume(ctx context.Context, id, ref string, opts *runtimes.Options) (Origin, error) {
	if ref == "" {
		return Origin{}, nil
	}
	ref = l.history.CanonicalRef(ref)
	session, err := l.store.Session(ctx, ref)
	if nativeID, ok := strings.CutPrefix(ref, id+":"); ok && nativeID != "" && errors.Is(err, store.ErrNotFound) && !errors.Is(err, store.ErrAmbiguous) {
		if opts.NativeID = nativeID; !opts.Fork {
			opts.ID = ref // The agent's own session, which Paddock has not seen.
		}
		return Origin{}, nil
	} else if err != nil {
		return Origin{}, err
	}
	if session.Runtime != id {
		return Origin{}, problem.Invalidf("the session %s belongs to %s, not to %s: to hand it over, use --from", session.ID, session.Runtime, id)
	}
	runs, err := l.store.Runs(ctx, session.ID)
	if err != nil {
		return Origin{}, err
	}
	opts.Dir = cmp.Or(opts.Dir, session.Dir)
	if len(runs) > 0 && configinfo.Model(opts.Config) == "" {
		opts.Model = cmp.Or(opts.Model, runs[len(runs)-1].Model)
	}
	if len(runs) > 0 {
		opts.Effort = cmp.Or(opts.Effort, runs[len(runs)-1].Effort)
	}
	return l.goOn(ctx, session, opts)
}

// goOn points the options to a session, or to a new fork of it: if they ask for
// one, or if two writers would otherwise share the agent's transcript.
func (l Launcher) goOn(ctx context.Context, session store.Session, opts *runtimes.Options) (Origin, error) {
	if session.NativeID != "" && !session.Resumable {
		return Origin{}, problem.Invalidf("%s has no transcript of %s to resume from: hand it over instead (--from)", session.Runtime, session.ID)
	}
	links, err := l.store.Links(ctx, session.ID)
	// Its first run failed before the agent had made the copy.
	unmade := slices.ContainsFunc(links, func(link store.Link) bool {
		return link.Parent && link.Kind == store.Fork && link.NativeID == session.NativeID
	})
	switch {
	case err != nil:
		return Origin{}, err
	case unmade:
		opts.ID, opts.NativeID, opts.Fork = session.ID, session.NativeID, true
	case opts.Fork && session.NativeID == "":
		return Origin{}, problem.Invalidf("%s has no native session to fork: hand it over instead (--from)", session.ID)
	case opts.Fork || l.history.OpenElsewhere(ctx, session):
		opts.ID, opts.NativeID, opts.Fork = uuid.NewString(), session.NativeID, true
		return Origin{session.ID, store.Fork}, nil
	default:
		opts.ID = session.ID
	}
	return Origin{}, nil
}

// register tells the store what it must know of a session before its first run.
func (l Launcher) register(ctx context.Context, plan Plan, session *runtimes.Session) (err error) {
	if plan.Origin.Kind == store.Handoff && !session.Capabilities().HistorySeed {
		return problem.Invalidf("%s holds no conversation, so none can be handed to it", plan.RuntimeID)
	}
	if plan.Origin.SessionID != "" {
		err = l.store.Link(ctx, session.ID(), plan.Origin.SessionID, plan.Origin.Kind)
	}
	if plan.Agent != "" {
		picks, picksErr := l.store.Picks(ctx, session.ID())
		picks.Agent = plan.Agent
		err = errors.Join(err, picksErr, l.store.SetPicks(ctx, session.ID(), picks))
	}
	if hasOwnSecrets(plan.Options) {
		err = errors.Join(err, l.store.RestrictImport(ctx, session.ID()))
	}
	return err
}

// hasOwnSecrets reports whether runs get any that a later import may not know.
func hasOwnSecrets(opts runtimes.Options) bool {
	found := len(opts.Keys) > 0 || opts.Tools != nil || len(opts.MCPServers) > 0
	for _, env := range []runtimes.Env{opts.Env, opts.ProjectEnv} {
		for name, value := range env {
			found = found || value != nil && redact.IsSecret(name, *value)
		}
	}
	for name := range configinfo.Env(opts.Config) {
		found = found || redact.IsSecret(name, "")
	}
	return found
}
