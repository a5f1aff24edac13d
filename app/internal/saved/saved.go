// Package saved owns what the user saves by name: agents, accounts, projects, transforms, APIs,
// keys and settings. It checks each before it is stored, and starts no run.
package saved

import (
	"sync"

	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/sandbox"
	"github.com/paddock-app/paddock/store"
)

// Things are all the saved things of one store.
type Things struct {
	Accounts   Accounts
	Agents     Agents
	APIs       APIs
	Keys       Keys
	Memory     Memory
	Projects   Projects
	Settings   Settings
	Transforms Transforms

	store *store.Store
}

// New takes a registry that has no journal, since testing a key is not a session of the user's.
func New(db *store.Store, registry *runtimes.Registry, transforms Transforms) Things {
	keys := Keys{store: db, vault: db.Vault(), registry: registry}
	apis := APIs{store: db, registry: registry, keys: keys, transforms: transforms, read: new(sync.Map)}
	accounts := NewAccounts(db, registry)
	return Things{
		Accounts:   accounts,
		Agents:     Agents{store: db, registry: registry, keys: keys, transforms: transforms, apis: apis},
		APIs:       apis,
		Keys:       keys,
		Memory:     Memory{store: db},
		Projects:   Projects{store: db, trust: workspace.NewTrust(db), keys: keys, accounts: accounts},
		Settings:   Settings{store: db, registry: registry},
		Transforms: transforms,
		store:      db,
	}
}

// NewTransforms is apart from [New], since a registry needs it first.
func NewTransforms(db *store.Store, box *sandbox.Sandbox) Transforms {
	return Transforms{store: db, sandbox: box}
}

// NewCatalog needs no store.
func NewCatalog(registry *runtimes.Registry) Catalog { return Catalog{registry: registry} }
