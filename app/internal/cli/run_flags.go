package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/timeparse"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
)

type runFlags struct {
	// given holds the flags that are options just as they are typed.
	given   runtimes.Options
	handoff handoffFlags

	output, onPermission, mode, resume, timeout string
	project, config, task, mcpConfig, schema    string
	env, images, apis                           []string
	trust, forceModel                           bool
}

var (
	outputs            = []string{"text", "json", "ndjson"}
	permissionPolicies = []string{"ask", "allow", "deny"}
)

func (f *runFlags) register(cmd *cobra.Command) {
	set, o := cmd.Flags(), &f.given
	set.SortFlags = false
	set.StringVarP(&f.output, "output", "o", "text", "`format`: text, json (one result) or ndjson (events)")
	set.StringVar(&f.resume, "resume", "", "continue this `session`")
	f.handoff.register(cmd, &o.Fork)
	set.StringVar(&o.Dir, "cwd", "", "work in this `folder`")
	set.StringVar(&f.project, "project", "", "work in the folder of the saved project of this `name`")
	cmd.MarkFlagsMutuallyExclusive("cwd", "project")
	set.StringArrayVar(&o.ExtraDirs, "add-dir", nil, "let the agent use this `folder` too")
	set.BoolVar(&f.trust, "trust", false, "run the folder's own hooks and MCP servers, now and later")
	set.StringVarP(&o.Model, "model", "m", "", "use this `model`")
	set.BoolVar(&f.forceModel, "force-model", false, "use the model and effort even if the agent does not list them")
	set.StringVar(&o.Effort, "effort", "", "reason at this `level`, such as low or high")
	set.StringVar(&o.Agent, "agent", "", "use the agent's own persona of this `name`")
	set.StringVar(&o.Profile, "profile", "", "use the agent's own profile of this `name`")
	set.StringVar(&o.SystemPrompt, "system-prompt", "", "add this `text` to the system prompt")
	set.StringArrayVar(&f.images, "image", nil, "attach this image `file`")
	set.StringVar(&f.mode, "permission-mode", "", "`mode`: ask, accept-edits, plan or bypass (default: the agent's setting, else ask)")
	set.StringVar(&f.onPermission, "on-permission", "", "`answer` to requests: ask, allow or deny (default: ask on a terminal, else deny)")
	set.StringArrayVar(&o.AllowedTools, "allow-tool", nil, "never ask about what this `rule` covers, such as Edit or 'Bash(git fetch *)'")
	set.StringArrayVar(&o.OnlyTools, "only-tool", nil, "offer no `tool` but these")
	set.StringVar(&f.mcpConfig, "mcp-config", "", "add the MCP servers in this `file`")
	set.StringSliceVar(&f.apis, "api", nil, "offer the tools of the saved API of this `name`")
	set.StringVar(&f.schema, "schema", "", "shape the answer by the JSON Schema in this `file`")
	set.StringArrayVar(&f.env, "env", nil, "set a variable, as `NAME=value`")
	set.StringArrayVar(&o.Keys, "key", nil, "pass the secret of this `name`, also to the host that the config names")
	set.StringVar(&f.timeout, "timeout", "", "stop after this `time`, such as 90s")
	set.Float64Var(&o.BudgetUSD, "budget", 0, "stop past this many US `dollars`")
	set.StringVar(&f.config, "config", "", "a runtime_config, as a `file` or as JSON")
	set.StringVar(&f.task, "task", "", "take the prompt and options from this `file`")
	completeFlags(cmd, map[string]cobra.CompletionFunc{
		"output": choices(outputs...), "on-permission": choices(permissionPolicies...), "resume": completeSessions,
		"permission-mode": choices("ask", "accept-edits", "plan", "bypass"), "api": completeAPIs,
	})
}

// request reads the files that the flags name. A flag wins over the task.
func (f *runFlags) request() (runtimes.Options, runtimes.Input, error) {
	opts, input := f.given, runtimes.Input{}
	opts.PermissionMode, opts.AgreedKeys = runtimes.PermissionMode(f.mode), opts.Keys
	err := errors.Join(
		suggest.Check("output", f.output, outputs),
		addVariables(&opts.Env, f.env), f.readTimeout(&opts), readConfig(f.config, &opts.Config), f.readServers(&opts), load(f.schema, &opts.Schema), f.readImages(&input),
	)
	if err == nil && f.task != "" {
		err = f.readTask(&opts, &input)
	}
	return opts, input, err
}

// files lists the files that the flags name.
func (f *runFlags) files() []string {
	return append([]string{f.task, f.config, f.mcpConfig, f.schema, f.handoff.digest}, f.images...)
}

func (f *runFlags) readTask(opts *runtimes.Options, input *runtimes.Input) error {
	var task runtimes.Task
	if err := userfile.Load(f.task, &task); err != nil {
		return err
	}
	base := task.Options()
	input.Text, opts.Label, opts.Context, opts.ProjectEnv = task.PromptXML, base.Label, base.Context, base.ProjectEnv
	opts.Dir, opts.Timeout, opts.BudgetUSD = cmp.Or(opts.Dir, base.Dir), cmp.Or(opts.Timeout, base.Timeout), cmp.Or(opts.BudgetUSD, base.BudgetUSD)
	opts.ExtraDirs, opts.AllowedTools = slices.Concat(base.ExtraDirs, opts.ExtraDirs), slices.Concat(base.AllowedTools, opts.AllowedTools)
	opts.Config = configinfo.Merge(base.Config, opts.Config)
	return nil
}

func addVariables(env *runtimes.Env, entries []string) error {
	for _, entry := range entries {
		name, value, ok := strings.Cut(entry, "=")
		if !ok {
			return errors.New("--env takes NAME=value")
		}
		if *env == nil {
			*env = runtimes.Env{}
		}
		(*env)[name] = &value
	}
	return nil
}

func (f *runFlags) readTimeout(opts *runtimes.Options) (err error) {
	if f.timeout != "" {
		opts.Timeout, err = timeparse.ParseDuration(f.timeout)
	}
	return err
}

// readConfig reads the value of --config, which is a file or JSON.
func readConfig(flag string, config any) error {
	if !strings.HasPrefix(strings.TrimSpace(flag), "{") {
		return load(flag, config)
	}
	if err := userfile.Decode(flag, config); err != nil {
		return fmt.Errorf("--config: %w", err)
	}
	return nil
}

// readServers takes the servers with or without "mcpServers" around them.
func (f *runFlags) readServers(opts *runtimes.Options) error {
	var servers map[string]json.RawMessage
	if err := load(f.mcpConfig, &servers); err != nil {
		return err
	}
	if inner := servers["mcpServers"]; inner != nil {
		servers = nil
		if err := userfile.Unmarshal(inner, &servers); err != nil {
			return fmt.Errorf("%s: mcpServers: %w", f.mcpConfig, err)
		}
	}
	opts.MCPServers = map[string]runtimes.MCPServer{}
	for name, doc := range servers {
		var server runtimes.MCPServer
		if err := userfile.Unmarshal(doc, &server); err != nil {
			return fmt.Errorf("%s: %s: %w", f.mcpConfig, name, err)
		}
		opts.MCPServers[name] = server
	}
	return nil
}

func load(path string, v any) error {
	if path == "" {
		return nil
	}
	return userfile.Load(path, v)
}

func (f *runFlags) readImages(input *runtimes.Input) error {
	for _, path := range f.images {
		data, err := userfile.Read(path, userfile.Bytes, runtimes.MaxImageBytes)
		if err != nil {
			return err
		}
		input.Images = append(input.Images, runtimes.Image{Data: data})
	}
	return nil
}

// permissionPolicy also settles the default of --on-permission.
func (f *runFlags) permissionPolicy(p *person) (runtimes.PermissionFunc, error) {
	if f.onPermission == "" && p != nil {
		f.onPermission = "ask"
	}
	decision := runtimes.Decision{Reason: "Nobody is there to ask for permission.", Automatic: true}
	switch f.onPermission {
	case "":
	case "ask":
		if p == nil {
			return nil, errors.New("--on-permission ask needs a terminal")
		}
		return p.await, nil
	case "allow":
		decision = runtimes.Decision{Kind: runtimes.AllowOnce}
	case "deny":
		decision.Reason = "This run denies every request."
	default:
		return nil, suggest.Unknown("--on-permission", f.onPermission, permissionPolicies)
	}
	return func(context.Context, runtimes.PermissionRequest) runtimes.Decision { return decision }, nil
}
