package saved

import (
	"context"
	"encoding/json"
	"os"
	"slices"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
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
	// HasAccounts is set where it can have named accounts.
	HasAccounts bool `json:"hasAccounts"`
	// Previews is set where its request and response can be tried step by step.
	Previews bool `json:"previews"`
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
	runtime, err := c.registry.Lookup(d.RuntimeID)
	if err != nil {
		return RuntimeInfo{Efforts: []string{}, PermissionModes: []runtimes.PermissionMode{}}
	}
	descriptor := runtime.Describe()
	can := runtime.Capabilities(ctx, runtimes.Setup{Config: d.RuntimeConfig, Environ: os.Environ()})
	var schema struct{ Required []string }
	_ = json.Unmarshal(descriptor.ConfigSchema, &schema) // The registry has compiled it.
	_, hasAccounts := runtime.(runtimes.AccountHolder)
	_, previews := runtime.(configinfo.Previewer)
	return RuntimeInfo{
		Descriptor:      descriptor,
		Capabilities:    can,
		Efforts:         append([]string{}, can.Efforts...),
		PermissionModes: append([]runtimes.PermissionMode{}, can.PermissionModes...),
		NeedsConfig:     len(schema.Required) > 0,
		TakesAPIs:       can.MCPServers || can.CallsTools,
		HasAccounts:     hasAccounts,
		Previews:        previews,
	}
}

// Templates returns starting points for well-known model services.
func (c Catalog) Templates() (templates []Definition) {
	for _, runtime := range c.registry.Runtimes() {
		templater, ok := runtime.(configinfo.Templater)
		if !ok {
			continue
		}
		id := runtime.Describe().ID
		for _, template := range templater.Templates() {
			definition := Definition{Name: template.Name, RuntimeID: id, RuntimeConfig: template.Config}
			templates = append(templates, definition)
		}
	}
	return templates
}

// Template returns one by its name.
func (c Catalog) Template(name string) (Definition, error) {
	return findByName("template", name, c.Templates(), func(template Definition) string { return template.Name })
}

// Summary returns the model and the address that a definition names, as far as it does.
func (c Catalog) Summary(d Definition) []string {
	runtime, _ := c.registry.Lookup(d.RuntimeID)
	address, _ := d.RuntimeConfig[configinfo.KeysOf(runtime).Address].(string)
	facts := []string{configinfo.Model(d.RuntimeConfig), address}
	return slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
}
