package saved

import (
	"testing"

	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/runtimes"
)

// openThings has the runtimes "agent", which takes every option, and "script", which takes none.
func openThings(t *testing.T) (things Things, home string) {
	db, home := servicetest.Store(t)
	agent := servicetest.Runtime{ID: "agent", Can: runtimes.Capabilities{
		SystemPrompt: true, Reasoning: true, Permissions: true,
		Efforts: []string{"low", "high"}, PermissionModes: PermissionModes,
	}}
	registry := servicetest.Registry(t, agent, servicetest.Runtime{ID: "script"})
	return New(db, registry, NewTransforms(db, nil)), home
}
