package runs

import (
	"cmp"
	"context"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// accountFor returns the account that a spec's session began on. For a new session it is the
// one that the spec names, else that of the session that hands over, else the project's.
func (l Launcher) accountFor(ctx context.Context, t target, spec Spec) (runtimes.Account, error) {
	if _, holds := t.runtime.(runtimes.AccountHolder); !holds {
		return l.accounts.ForRun(ctx, t.id, spec.Account)
	}
	earlier, err := l.store.Sessions(ctx, store.Filter{
		Machine: store.ThisMachine, IDs: []string{spec.Options.ID, spec.Origin.SessionID},
	})
	if err != nil {
		return runtimes.Account{}, err
	}
	var handedFrom string
	for _, session := range earlier {
		isNativeFork := spec.Options.Fork && session.Runtime == t.id
		if session.ID == spec.Options.ID || isNativeFork {
			return l.accountOf(ctx, session, spec.Account)
		}
		handedFrom = session.Account
	}
	if spec.Account != "" {
		return l.accounts.ForRun(ctx, t.id, spec.Account)
	}
	if account, err := l.accounts.Namesake(ctx, t.id, handedFrom); account.Name != "" || err != nil {
		return account, err
	}
	project, err := l.projects.Around(ctx, workspace.Resolve(spec.Options.Dir))
	if err != nil {
		return runtimes.Account{}, err
	}
	return l.accounts.OfProject(ctx, project, t.id)
}

// accountOf refuses any other account than the session's, since only that has its transcript.
func (l Launcher) accountOf(ctx context.Context, session store.Session, wanted string) (runtimes.Account, error) {
	own := cmp.Or(session.Account, store.DefaultAccount)
	if wanted != "" && !strings.EqualFold(wanted, own) {
		return runtimes.Account{}, problem.Invalidf(
			"the session %s began on the account %q: to go on with another, hand it over (--from)", session.ID, own)
	}
	return l.accounts.OfSession(ctx, session.ID, session.Runtime, session.Account)
}

// accountName is empty where the runtime has no named accounts to choose from.
func (l Launcher) accountName(ctx context.Context, t target, spec Spec) (string, error) {
	account, err := l.accountFor(ctx, t, spec)
	if err != nil {
		return "", err
	}
	return l.nameAmongAccounts(ctx, t.id, account.Name)
}

func (l Launcher) nameAmongAccounts(ctx context.Context, runtimeID, name string) (string, error) {
	named, err := l.accounts.Of(ctx, runtimeID)
	if len(named) == 0 {
		return name, err
	}
	return cmp.Or(name, store.DefaultAccount), err
}
