package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/timeparse"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
)

// request turns the flags into a spec, and reads the files that they name. A flag wins
// over the task. The person is nil without a terminal.
func (f *runFlags) request(target string, p *person) (runs.Spec, runtimes.UserInput, error) {
	spec := runs.Spec{
		Target: target, APIs: f.apis, Options: f.given, Project: f.project, Resume: f.resume, Continue: f.latest,
		Account: f.account, OnLimit: f.onLimit, Trust: f.trust, Expand: f.expand, History: f.history,
		Worktree: f.worktree, WorktreeStart: worktrees.Start{Changes: f.withChanges},
	}
	opts := &spec.Options
	opts.PermissionMode = runtimes.PermissionMode(f.mode)
	opts.AgreedKeys = opts.Keys
	var input runtimes.UserInput
	err := errors.Join(
		f.checkTogether(),
		f.readPolicy(&spec, p),
		addVariables(&opts.Env, f.env),
		f.readTimeout(opts),
		readConfig(f.config, &opts.Config),
		f.readServers(opts),
		load(f.schema, &opts.Schema),
		f.readImages(&input),
		f.handoff.readDigest(),
	)
	if err == nil && f.task != "" {
		err = f.readTask(opts, &input)
	}
	spec.AskTrust = p != nil && spec.OnPermission == runs.Ask
	// What a resumed session carries over was accepted, or forced, before.
	resumes := f.resume != "" || f.latest
	spec.CheckModel = !f.forceModel && (!resumes || opts.Model != "" || opts.Effort != "")
	return spec, input, err
}

func (f *runFlags) checkTogether() error {
	switch {
	case f.given.Fork && f.resume == "" && !f.latest:
		return errors.New("--fork needs --resume or --continue")
	case f.handoff.digest != "" && f.handoff.from == "":
		return errors.New("--digest needs --from")
	case f.withChanges && f.worktree == "":
		return errors.New("--with-changes needs --worktree")
	case f.expand && f.handoff.from != "":
		return errors.New("--expand would also act on the digest that --from sends")
	}
	return suggest.Check("output", cmp.Or(f.output, "text"), outputs)
}

// readPolicy asks by default where somebody can answer.
func (f *runFlags) readPolicy(spec *runs.Spec, p *person) error {
	canAsk := p != nil || f.detach
	spec.OnPermission = runs.Policy(f.onPermission)
	switch {
	case f.onPermission == "" && canAsk:
		spec.OnPermission = runs.Ask
	case f.onPermission == "":
	case spec.OnPermission == runs.Ask && !canAsk:
		return errors.New("--on-permission ask needs a terminal, or --detach")
	default:
		return suggest.Check("--on-permission", spec.OnPermission, permissionPolicies)
	}
	return nil
}

// files lists the files that the flags name.
func (f *runFlags) files() []string {
	return append([]string{f.task, f.config, f.mcpConfig, f.schema, f.handoff.digest}, f.images...)
}

func (f *runFlags) readTask(opts *runtimes.Options, input *runtimes.UserInput) error {
	var task runtimes.Task
	if err := userfile.Load(f.task, &task); err != nil {
		return err
	}
	base := task.Options()
	input.Text = task.PromptXML
	opts.Label = base.Label
	opts.Context = base.Context
	opts.ProjectEnv = base.ProjectEnv
	opts.Dir = cmp.Or(opts.Dir, base.Dir)
	opts.Timeout = cmp.Or(opts.Timeout, base.Timeout)
	opts.BudgetUSD = cmp.Or(opts.BudgetUSD, base.BudgetUSD)
	opts.ExtraDirs = slices.Concat(base.ExtraDirs, opts.ExtraDirs)
	opts.AllowedTools = slices.Concat(base.AllowedTools, opts.AllowedTools)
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

func (f *runFlags) readImages(input *runtimes.UserInput) error {
	for _, path := range f.images {
		data, err := userfile.Read(path, userfile.Bytes, runtimes.MaxImageBytes)
		if err != nil {
			return err
		}
		input.Images = append(input.Images, runtimes.Image{Data: data})
	}
	return nil
}
