package saved

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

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

// List leaves out the untested agents that are neither installed nor among the wanted ids.
func (c Catalog) List(ctx context.Context, wanted ...string) (infos []RuntimeInfo) {
	setup := runtimes.Setup{Environ: os.Environ()}
	for _, runtime := range c.registry.Runtimes() {
		id := runtime.Describe().ID
		if slices.Contains(wanted, id) || configinfo.IsListed(runtime, setup) {
			infos = append(infos, c.Describe(ctx, Definition{RuntimeID: id}))
		}
	}
	return infos
}

// IDs returns that of every runtime.
func (c Catalog) IDs() (ids []string) {
	for _, runtime := range c.registry.Runtimes() {
		ids = append(ids, runtime.Describe().ID)
	}
	return ids
}

// RuntimesInUse returns the ids that a setting or a saved agent names, as far as those can be read.
func (s Things) RuntimesInUse(ctx context.Context) (ids []string) {
	settings, _ := s.Settings.all(ctx)
	for _, setting := range settings {
		if id, _, ok := strings.Cut(setting.Name, "."); ok && setting.Value != "" {
			ids = append(ids, id)
		}
	}
	agents, _ := s.Agents.List(ctx)
	for _, agent := range agents {
		ids = append(ids, strings.ToLower(agent.RuntimeID))
	}
	return ids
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
