package service

import (
	"context"
	"encoding/json"

	"github.com/paddock-app/paddock/runtimes"
)

// Catalog describes the runtimes.
type Catalog struct{ registry *runtimes.Registry }

// RuntimeInfo is a runtime, and what it can do with its default config.
type RuntimeInfo struct {
	runtimes.Descriptor
	Capabilities    runtimes.Capabilities     `json:"capabilities"`
	Efforts         []string                  `json:"efforts"`
	PermissionModes []runtimes.PermissionMode `json:"permissionModes"`
	// NeedsConfig is set where the runtime can't be used without a runtime_config.
	NeedsConfig bool `json:"needsConfig"`
}

// List returns every runtime.
func (c Catalog) List(ctx context.Context) []RuntimeInfo {
	var infos []RuntimeInfo
	for _, runtime := range c.registry.Runtimes() {
		described := runtime.Describe()
		setup, _ := c.registry.Setup(ctx, described.ID, runtimes.Options{}) // An empty setup will do.
		can := runtime.Capabilities(ctx, setup)
		var schema struct{ Required []string }
		_ = json.Unmarshal(described.ConfigSchema, &schema) // The registry has compiled it.
		infos = append(infos, RuntimeInfo{
			described, can, append([]string{}, can.Efforts...), append([]runtimes.PermissionMode{}, can.PermissionModes...), len(schema.Required) > 0,
		})
	}
	return infos
}
