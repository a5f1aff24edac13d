package service

import (
	"context"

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
}

// List returns every runtime.
func (c Catalog) List(ctx context.Context) []RuntimeInfo {
	var infos []RuntimeInfo
	for _, runtime := range c.registry.Runtimes() {
		described := runtime.Describe()
		setup, _ := c.registry.Setup(ctx, described.ID, runtimes.Options{}) // An empty setup will do.
		can := runtime.Capabilities(ctx, setup)
		infos = append(infos, RuntimeInfo{described, can, append([]string{}, can.Efforts...), append([]runtimes.PermissionMode{}, can.PermissionModes...)})
	}
	return infos
}
