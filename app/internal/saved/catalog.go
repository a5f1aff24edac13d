package saved

import (
	"context"
	"encoding/json"
	"os"

	"github.com/paddock-app/paddock/runtimes"
)

// Catalog describes the runtimes.
type Catalog struct{ registry *runtimes.Registry }

// RuntimeInfo is a runtime, and what it can do.
type RuntimeInfo struct {
	runtimes.Descriptor
	Capabilities    runtimes.Capabilities     `json:"capabilities"`
	Efforts         []string                  `json:"efforts"`
	PermissionModes []runtimes.PermissionMode `json:"permissionModes"`
	// NeedsConfig is set where the runtime can't be used without a runtime_config.
	NeedsConfig bool `json:"needsConfig"`
	// TakesAPIs is set where it can be offered a saved API's tools.
	TakesAPIs bool `json:"takesApis"`
}

// List returns every runtime.
func (c Catalog) List(ctx context.Context) (infos []RuntimeInfo) {
	for _, runtime := range c.registry.Runtimes() {
		infos = append(infos, c.Describe(ctx, Definition{RuntimeID: runtime.Describe().ID}))
	}
	return infos
}

// Describe says what a runtime can do with a definition's config. It reads no secret.
func (c Catalog) Describe(ctx context.Context, d Definition) RuntimeInfo {
	info := RuntimeInfo{Efforts: []string{}, PermissionModes: []runtimes.PermissionMode{}}
	runtime, err := c.registry.Lookup(d.RuntimeID)
	if err != nil {
		return info
	}
	info.Descriptor, info.Capabilities = runtime.Describe(), runtime.Capabilities(ctx, runtimes.Setup{Config: d.RuntimeConfig, Environ: os.Environ()})
	info.Efforts, info.PermissionModes = append(info.Efforts, info.Capabilities.Efforts...), append(info.PermissionModes, info.Capabilities.PermissionModes...)
	var schema struct{ Required []string }
	_ = json.Unmarshal(info.ConfigSchema, &schema)
	info.NeedsConfig, info.TakesAPIs = len(schema.Required) > 0, info.Capabilities.MCPServers || info.Capabilities.CallsTools
	return info
}
