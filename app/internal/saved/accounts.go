package saved

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// An Account is a named config folder of one agent. Two agents may each have one of the same name.
type Account struct {
	Name    string `json:"name"`
	Runtime string `json:"runtime"`
	Dir     string `json:"dir"`
}

// Accounts keeps the named accounts. It never looks at a sign-in.
type Accounts struct {
	store    *store.Store
	registry *runtimes.Registry
}

// NewAccounts is for those who need no other saved things.
func NewAccounts(db *store.Store, registry *runtimes.Registry) Accounts {
	return Accounts{store: db, registry: registry}
}

func (a Accounts) collection() collection[Account] {
	return collection[Account]{store: a.store, kind: KindAccount}
}

func (a Account) key() string { return a.Runtime + "/" + a.Name }

// List returns the accounts of every runtime.
func (a Accounts) List(ctx context.Context) ([]Account, error) { return a.collection().list(ctx) }

// Of returns the accounts of one runtime, by its id.
func (a Accounts) Of(ctx context.Context, runtimeID string) ([]Account, error) {
	all, err := a.List(ctx)
	return slices.DeleteFunc(all, func(account Account) bool { return account.Runtime != runtimeID }), err
}

// Find returns the account of a name. It needs the runtime only where several have that name.
func (a Accounts) Find(ctx context.Context, runtime, name string) (Account, error) {
	all, err := a.List(ctx)
	if err != nil {
		return Account{}, err
	}
	kind := KindAccount
	if runtime != "" {
		descriptor, _, err := a.holder(runtime)
		if err != nil {
			return Account{}, err
		}
		all = slices.DeleteFunc(all, func(account Account) bool { return account.Runtime != descriptor.ID })
		kind = descriptor.Name + " account"
	}
	found, err := findByName(kind, name, all, func(account Account) string { return account.Name })
	if err != nil {
		return Account{}, err
	}
	for _, other := range all {
		if other != found && strings.EqualFold(other.Name, name) {
			return Account{}, problem.Invalidf("%s and %s each have an account %q: choose one with --runtime",
				found.Runtime, other.Runtime, name)
		}
	}
	return found, nil
}

// ForRun returns an account as a run's options take it. No name, or [store.DefaultAccount],
// gives the agent's default one.
func (a Accounts) ForRun(ctx context.Context, runtime, name string) (runtimes.Account, error) {
	if name == "" || strings.EqualFold(name, store.DefaultAccount) {
		return runtimes.Account{}, nil
	}
	account, err := a.Find(ctx, runtime, name)
	return runtimes.Account{Name: account.Name, Dir: account.Dir}, err
}

// OfSession is ForRun for the account that a session began on.
func (a Accounts) OfSession(ctx context.Context, sessionID, runtime, name string) (runtimes.Account, error) {
	account, err := a.ForRun(ctx, runtime, name)
	if problem.IsInvalid(err) {
		const advice = "add it again, or hand the session over (--from)"
		err = problem.Invalidf("the session %s began on the account %q, which was removed: %s", sessionID, name, advice)
	}
	return account, err
}

// The name is also a folder's, and a word in commands.
var accountName = lazyregexp.New(`^[\pL\pN][\pL\pN_-]*$`)

// Add saves an account. With no folder, it makes one in the data folder.
func (a Accounts) Add(ctx context.Context, account Account) (Account, error) {
	descriptor, holder, err := a.holder(account.Runtime)
	if err != nil {
		return Account{}, err
	}
	account.Runtime = descriptor.ID
	switch {
	case !accountName().MatchString(account.Name) || len(account.Name) > 64:
		return Account{}, problem.Invalidf("name: use up to 64 letters, digits, - and _")
	case strings.EqualFold(account.Name, store.DefaultAccount):
		return Account{}, problem.Invalidf("name: %q stands for the account that %s uses by itself",
			store.DefaultAccount, descriptor.Name)
	}
	if account.Dir == "" {
		name := account.Runtime + "-" + strings.ToLower(account.Name)
		account.Dir = filepath.Join(workspace.Resolve(filepath.Dir(a.store.Path())), "accounts", name)
	}
	account.Dir = workspace.Resolve(workspace.ExpandHome(account.Dir))
	if err := a.checkNew(ctx, account, holder); err != nil {
		return Account{}, err
	}
	if err := os.MkdirAll(account.Dir, 0o700); err != nil {
		return Account{}, problem.Invalidf("dir: the folder can't be made: %w", err)
	}
	account.Dir = workspace.Resolve(account.Dir) // Its links can be resolved only now that it exists.
	return account, a.collection().put(ctx, account.key(), account)
}

func (a Accounts) checkNew(ctx context.Context, account Account, holder runtimes.AccountHolder) error {
	isFolder := func(dir string) bool { return folders.Key(workspace.Resolve(dir)) == folders.Key(account.Dir) }
	_, usual := holder.ConfigFolder()
	home, _ := os.UserHomeDir()
	if isFolder(home) {
		return problem.Invalidf("dir: name a folder of the account's own, such as ~/%s-%s", usual, account.Name)
	}
	if isFolder(filepath.Join(home, usual)) {
		return problem.Invalidf("dir: %s is the default account, which needs no name", account.Dir)
	}
	others, err := a.List(ctx)
	for _, other := range others {
		if strings.EqualFold(other.key(), account.key()) {
			return problem.Invalidf("name: %s has an account %q already", other.Runtime, other.Name)
		}
		if isFolder(other.Dir) {
			return problem.Invalidf("dir: the folder belongs to the account %q of %s", other.Name, other.Runtime)
		}
	}
	return err
}

// Remove forgets an account. Its folder and its sessions stay.
func (a Accounts) Remove(ctx context.Context, account Account) error {
	return a.collection().remove(ctx, account.key())
}

// Dependents names the projects whose default it is.
func (a Accounts) Dependents(ctx context.Context, account Account) ([]string, error) {
	projects, err := Projects{store: a.store}.collection().list(ctx)
	d := &dependents{Things: Things{store: a.store}, found: []string{}}
	for _, project := range projects {
		if strings.EqualFold(project.Account, account.Name) {
			d.add(KindProject, project.Name)
		}
	}
	err = errors.Join(err, d.addChats(ctx, store.Filter{Runtime: account.Runtime, Account: account.Name}))
	return d.found, err
}

// OfProject returns the account that a project chooses for a runtime, which is the default one
// if only other runtimes have an account of that name.
func (a Accounts) OfProject(ctx context.Context, project Project, runtimeID string) (runtimes.Account, error) {
	_, _, notHolder := a.holder(runtimeID)
	if project.Account == "" || notHolder != nil {
		return runtimes.Account{}, nil //nolint:nilerr // Such a runtime has only its default account.
	}
	if err := a.checkExists(ctx, project.Account); err != nil {
		return runtimes.Account{}, fmt.Errorf("the project %q: %w", project.Name, err)
	}
	return a.Namesake(ctx, runtimeID, project.Account)
}

// Namesake returns a runtime's account of a name, or else its default one.
func (a Accounts) Namesake(ctx context.Context, runtimeID, name string) (runtimes.Account, error) {
	accounts, err := a.Of(ctx, runtimeID)
	for _, account := range accounts {
		if strings.EqualFold(account.Name, name) {
			return runtimes.Account{Name: account.Name, Dir: account.Dir}, nil
		}
	}
	return runtimes.Account{}, err
}

// checkExists fails unless some runtime has an account of that name.
func (a Accounts) checkExists(ctx context.Context, name string) error {
	if name == "" || strings.EqualFold(name, store.DefaultAccount) {
		return nil
	}
	all, err := a.List(ctx)
	if err != nil {
		return err
	}
	_, err = findByName(KindAccount, name, all, func(account Account) string { return account.Name })
	return err
}

func (a Accounts) holder(runtime string) (runtimes.Descriptor, runtimes.AccountHolder, error) {
	found, err := a.registry.Lookup(runtime)
	if err != nil {
		return runtimes.Descriptor{}, nil, err
	}
	if holder, ok := found.(runtimes.AccountHolder); ok {
		return found.Describe(), holder, nil
	}
	var holders []string
	for _, other := range a.registry.Runtimes() {
		if _, ok := other.(runtimes.AccountHolder); ok {
			holders = append(holders, other.Describe().ID)
		}
	}
	return runtimes.Descriptor{}, nil, problem.Invalidf("%s has no accounts: only %s do",
		found.Describe().Name, strings.Join(holders, " and "))
}
