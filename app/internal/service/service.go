// Package service assembles the services over the user's store. The command and the
// window are faces of them.
package service

import (
	"context"
	"os"

	"github.com/paddock-app/paddock/app/internal/compare"
	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/history/blame"
	"github.com/paddock-app/paddock/app/internal/history/memory"
	"github.com/paddock-app/paddock/app/internal/install"
	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/app/internal/workspace/review"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/sandbox"
	"github.com/paddock-app/paddock/sandbox/worker"
	"github.com/paddock-app/paddock/store"
)

// Services is the application.
type Services struct {
	saved.Things
	Catalog   saved.Catalog
	Trust     workspace.Trust
	Grants    workspace.Grants
	Changes   changes.Changes
	Reviews   *review.Reviews
	Worktrees worktrees.Worktrees
	History   history.History
	Blame     blame.Blame
	Backups   history.Backups
	Prices    history.Prices
	Doctor    health.Doctor
	Launcher  runs.Launcher
	Live      runs.Live
	Tester    runs.Tester
	Machines  *machines.Machines

	Comparisons compare.Comparisons
	// AgentMemory makes the tools with which agents read the history.
	AgentMemory memory.Memory

	// StoreErr is why the store did not open. Only Catalog, Doctor and the repairs in
	// Backups work then.
	StoreErr error
	store    *store.Store
	sandbox  *sandbox.Sandbox
}

// Open opens the user's store. Check StoreErr before using the services.
func Open(ctx context.Context, program runs.Program) *Services {
	box := sandbox.New(sandbox.Options{Worker: worker.Path()})
	// The first registry derives the config schemas for all, which takes as long as opening the store.
	withoutStore := make(chan *runtimes.Registry, 1)
	go func() { withoutStore <- builtin.Registry(runtimes.Host{Sandbox: box}) }()
	install.Recover(ctx, os.Environ())
	db, err := openStore(ctx)
	registry := <-withoutStore
	if err != nil {
		return &Services{
			Catalog:  saved.NewCatalog(registry),
			Doctor:   health.NewDoctorWithoutStore(registry, err),
			Backups:  history.NewBackups(nil, err),
			StoreErr: err,
			sandbox:  box,
		}
	}
	vault := db.Vault()
	transforms := saved.NewTransforms(db, box)
	host := runtimes.Host{
		Secrets: saved.Secrets{Vault: vault}, KnownSecrets: vault, Ledger: db, Sandbox: box, Transforms: transforms,
	}
	unrecorded := builtin.Registry(host)
	host.Journal = db
	recorded := builtin.Registry(host)

	things := saved.New(db, unrecorded, transforms)
	doctor := health.NewDoctor(db, unrecorded, things)
	launcher := runs.NewLauncher(program, db, recorded, things, doctor).WithShell(unrecorded)
	others := machines.New(program, db, things, launcher)
	past := history.New(db, recorded, things.Projects).WithTransforms(transforms).WithMachines(historyMachines{others})
	return &Services{
		Things:    things,
		Catalog:   saved.NewCatalog(recorded),
		Trust:     workspace.NewTrust(db),
		Grants:    workspace.NewGrants(db),
		Changes:   changes.New(db),
		Reviews:   review.New(db, changes.New(db)),
		Worktrees: launcher.Worktrees(),
		History:   past,
		Blame:     blame.New(db),
		Backups:   history.NewBackups(db, nil),
		Prices:    history.NewPrices(db),
		Doctor:    doctor,
		Launcher:  launcher,
		Live:      runs.Live{Launcher: launcher},
		Tester:    launcher.Tester(unrecorded),
		Machines:  others,
		store:     db,
		sandbox:   box,

		Comparisons: compare.New(program, db, launcher, things.Projects).WithMachines(others),
		AgentMemory: memory.New(db, past),
	}
}

func openStore(ctx context.Context) (*store.Store, error) {
	dir, err := store.DefaultDir()
	if err != nil {
		return nil, err
	}
	return store.Open(ctx, dir)
}

// Redact takes every secret that Paddock can recognise out of a text.
func (s *Services) Redact(text string) string {
	if s.store == nil {
		return redact.New(redact.FromEnv(os.Environ())...).String(text)
	}
	return s.store.Known().Redactor().String(text)
}

// Close ends the sandbox's workers and closes the store.
func (s *Services) Close() {
	s.sandbox.Close()
	if s.store != nil {
		s.Machines.Close()
		_ = s.store.Close() // Everything was committed as it happened.
	}
}
