// Package service holds Paddock's use cases. The command and the window are
// faces of it, and hold no logic that the other would need.
package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/sandbox"
	"github.com/paddock-app/paddock/sandbox/worker"
	"github.com/paddock-app/paddock/store"
)

// Services is the application.
type Services struct {
	Catalog  Catalog
	Launcher Launcher
	Live     Live
	History  History
	Backups  Backups
	Doctor   Doctor
	Settings Settings
	Trust    Trust
	Grants   Grants
	Memory   Memory
	Keys     Keys
	Agents   Agents
	Projects Projects

	Transforms Transforms
	APIs       APIs

	// StoreErr is why the store did not open. Only Catalog and Doctor work then,
	// so that the doctor can say what is wrong.
	StoreErr error
	store    *store.Store
	sandbox  *sandbox.Sandbox
}

// Open opens the user's store. Check StoreErr before using the services.
func Open(ctx context.Context) *Services {
	box := sandbox.New(sandbox.Options{Worker: worker.Path()})
	db, err := openStore(ctx)
	if err != nil {
		registry := builtin.Registry(runtimes.Host{Sandbox: box})
		return &Services{sandbox: box, Catalog: Catalog{registry}, Doctor: Doctor{registry: registry, storeErr: err}, StoreErr: err}
	}
	vault, transforms := db.Vault(), Transforms{db, box}
	host := runtimes.Host{Secrets: vault, KnownSecrets: vault, Ledger: db, Sandbox: box, Transforms: transforms}
	unrecorded := builtin.Registry(host)
	host.Journal = db
	recorded := builtin.Registry(host)

	s := &Services{store: db, Catalog: Catalog{recorded}, Live: Live{db}, Settings: Settings{db, recorded}, Trust: Trust{db}}
	s.Memory = Memory{db}
	s.Grants = Grants{db}
	s.Backups = Backups{store: db, vault: vault}
	s.Transforms, s.sandbox = transforms, box
	s.Keys = Keys{db, vault, unrecorded}
	s.APIs = APIs{db, unrecorded, s.Keys, transforms, new(sync.Map)}
	s.Agents = Agents{db, unrecorded, s.Keys}
	s.Projects = Projects{db, s.Trust, s.Keys}
	s.History = History{db, recorded, s.Projects, vault}
	s.Doctor = Doctor{registry: unrecorded, settings: s.Settings, keys: s.Keys, agents: s.Agents}
	s.Launcher = Launcher{db, recorded, s.Settings, s.Trust, s.Keys, s.Agents, s.Projects, s.APIs}
	return s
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
		_ = s.store.Close() // Everything was committed as it happened.
	}
}

// IsInvalid reports whether an error is about the user's input.
func IsInvalid(err error) bool {
	return errors.Is(err, runtimes.ErrInvalid) || errors.Is(err, store.ErrNotFound)
}

type invalidError struct{ error }

func (e invalidError) Unwrap() []error { return []error{runtimes.ErrInvalid, e.error} }

// Invalid marks an error, unless it is nil, as one about the user's input.
func Invalid(err error) error {
	if err == nil {
		return nil
	}
	return invalidError{err}
}

// Invalidf makes an error about the user's input.
func Invalidf(format string, args ...any) error { return Invalid(fmt.Errorf(format, args...)) }
