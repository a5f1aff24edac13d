package saved

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
)

// A Definition is an agent, as people keep it in a file.
type Definition struct {
	Name          string          `json:"name,omitempty"`
	RuntimeID     string          `json:"runtime_id"`
	RuntimeConfig runtimes.Config `json:"runtime_config,omitempty"`
	// SystemPrompt is added to the agent's own.
	SystemPrompt string `json:"system_prompt,omitempty"`
	// Effort and PermissionMode apply to the runs that choose none.
	Effort         string                  `json:"effort,omitempty"`
	PermissionMode runtimes.PermissionMode `json:"permission_mode,omitempty"`
	// AllowedTools are rules for what needs no permission.
	AllowedTools []string `json:"allowed_tools,omitempty"`
	// Keys names the secrets that its process gets.
	Keys []string `json:"keys,omitempty"`
	// APIs names the saved APIs whose tools it is offered.
	APIs []string `json:"apis,omitempty"`
	// Each of these is a saved transform, or a .js or .wasm file.
	PromptTransform string `json:"prompt_transform,omitempty"`
	OutputTransform string `json:"output_transform,omitempty"`
}

// Load reads a definition file, for the user to review.
func (a Agents) Load(path string) (Definition, error) {
	var d Definition
	if err := userfile.Load(path, &d); err != nil {
		return Definition{}, problem.Invalid(err)
	}
	if d.RuntimeID == "" {
		return Definition{}, problem.Invalidf("%s: runtime_id is required", path)
	}
	return a.anchored(d, filepath.Dir(path)), nil
}

// Import is Load with the file's name for a definition that has none.
func (a Agents) Import(path string) (Definition, error) {
	d, err := a.Load(path)
	d.Name = cmp.Or(d.Name, baseName(path))
	return d, err
}

func baseName(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// LoadToRun reads a definition file that nobody has reviewed, and so refuses one that
// gives itself permissions.
func (a Agents) LoadToRun(path string) (Definition, error) {
	d, err := a.Load(path)
	if err != nil {
		return Definition{}, err
	}
	if permissions := d.Permissions(); len(permissions) > 0 {
		return Definition{}, problem.Invalidf("%s would allow this without asking: %s\n"+
			"A file can't give itself permissions. To review and save it: paddock agents add NAME FILE",
			path, a.store.Known().Redactor().String(strings.Join(permissions, ", ")))
	}
	return d, nil
}

// Under returns the options with the definition beneath them.
func (d Definition) Under(opts runtimes.Options) runtimes.Options {
	opts.Config = configinfo.Merge(d.RuntimeConfig, opts.Config)
	opts.Keys = slices.Concat(d.Keys, opts.Keys)
	opts.PromptTransform = d.PromptTransform
	opts.OutputTransform = d.OutputTransform
	opts.Effort = cmp.Or(opts.Effort, d.Effort)
	opts.PermissionMode = cmp.Or(opts.PermissionMode, d.PermissionMode)
	opts.AllowedTools = slices.Concat(d.AllowedTools, opts.AllowedTools)
	if d.SystemPrompt != "" {
		opts.SystemPrompt = strings.TrimSpace(d.SystemPrompt + "\n\n" + opts.SystemPrompt)
	}
	return opts
}

func (d Definition) withoutConfig() Definition {
	d.RuntimeConfig = nil
	return d
}
