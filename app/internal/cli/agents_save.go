package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
)

func (c *cli) agentsAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add NAME [FILE]", Short: "Save an agent from a runtime, a template, or a JSON or YAML file",
		Example: `  paddock agents add reviewer reviewer.yaml
  paddock agents add reviewer --runtime claude --permission-mode plan --system-prompt "Find bugs."
  paddock agents add local --template ollama --model llama3.2`,
		Args: takes(1, 2),
	}
	template := cmd.Flags().String("template", "", "start from the template of this `name`")
	runtime := cmd.Flags().String("runtime", "", "start from the runtime of this `id`")
	cmd.MarkFlagsMutuallyExclusive("template", "runtime")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"runtime": completeRuntimes})
	load := func(_ context.Context, s *service.Services, args []string) (saved.Definition, error) {
		hasFile := len(args) == 2
		switch {
		case hasFile && *template == "" && *runtime == "":
			return s.Agents.Load(args[1])
		case !hasFile && *template != "":
			return s.Catalog.Template(*template)
		case !hasFile && *runtime != "":
			return saved.Definition{RuntimeID: *runtime}, nil
		default:
			return saved.Definition{}, problem.Invalidf("give either a FILE or --template or --runtime")
		}
	}
	return c.savingAgent(cmd, saved.SaveOptions{}, load)
}

func (c *cli) agentsEdit() *cobra.Command {
	cmd := &cobra.Command{
		Use: "edit NAME", Short: "Change a saved agent",
		Long: "Change a saved agent.\n\n" +
			"A flag replaces what was saved for it, and an empty one clears that. --config adds.",
		Example: `  paddock agents edit local --config '{"temperature": 0.2}' --unset max_tokens`,
		Args:    takes(1, 1), ValidArgsFunction: completeAgents,
	}
	unset := cmd.Flags().StringArray("unset", nil, "remove this `key` from the config")
	load := func(ctx context.Context, s *service.Services, args []string) (saved.Definition, error) {
		definition, err := s.Agents.Get(ctx, args[0])
		if err != nil {
			return definition, err
		}
		for _, key := range *unset {
			if _, ok := definition.RuntimeConfig[key]; !ok {
				return definition, problem.Invalidf("the config has no key %q", key)
			}
			delete(definition.RuntimeConfig, key)
		}
		return definition, nil
	}
	return c.savingAgent(cmd, saved.SaveOptions{Replace: true}, load)
}

// agentFlags change a definition.
type agentFlags struct {
	set *pflag.FlagSet
	// given holds the flags that are fields just as they are typed.
	given         saved.Definition
	model, config string
}

func registerAgentFlags(cmd *cobra.Command) *agentFlags {
	f := &agentFlags{set: cmd.Flags()}
	f.set.StringVarP(&f.model, "model", "m", "", "use this `model`")
	f.set.StringVar(&f.config, "config", "", "add to the config, from a `file` or as JSON")
	f.set.StringVar(&f.given.SystemPrompt, "system-prompt", "", "add this `text` to the system prompt")
	f.set.StringVar(&f.given.Effort, "effort", "", "reason at this `level`, such as low or high")
	f.set.StringVar((*string)(&f.given.PermissionMode), "permission-mode", "",
		"`mode`: ask, accept-edits, plan or bypass")
	f.set.StringArrayVar(&f.given.AllowedTools, "allow-tool", nil,
		"never ask about what this `rule` covers, such as Edit or 'Bash(git fetch *)'")
	f.set.StringSliceVar(&f.given.APIs, "api", nil, "let it call the saved API of this `name`, and no others")
	completeFlags(cmd, map[string]cobra.CompletionFunc{
		"api": completeAPIs, "permission-mode": choices(saved.PermissionModes...),
	})
	return f
}

// apply changes the definition by the flags that were given.
func (f *agentFlags) apply(d *saved.Definition) error {
	changes := runtimes.Config{}
	if err := readConfig(f.config, &changes); err != nil {
		return problem.Invalid(err)
	}
	if f.model != "" {
		changes[configinfo.ModelKey] = f.model
	}
	d.RuntimeConfig = configinfo.Merge(d.RuntimeConfig, changes)
	if f.set.Changed("model") && f.model == "" {
		delete(d.RuntimeConfig, configinfo.ModelKey)
	}
	if f.set.Changed("system-prompt") {
		d.SystemPrompt = f.given.SystemPrompt
	}
	if f.set.Changed("effort") {
		d.Effort = f.given.Effort
	}
	if f.set.Changed("permission-mode") {
		d.PermissionMode = f.given.PermissionMode
	}
	if f.set.Changed("allow-tool") {
		d.AllowedTools = withoutEmpty(f.given.AllowedTools)
	}
	if f.set.Changed("api") {
		d.APIs = f.given.APIs
	}
	return nil
}

// savingAgent makes a command that shows what base returns, changed by the flags, and saves it.
func (c *cli) savingAgent(cmd *cobra.Command, opts saved.SaveOptions, base loader[saved.Definition]) *cobra.Command {
	flags := registerAgentFlags(cmd)
	confirmed := cmd.Flags().BoolP("yes", "y", false, "don't ask before saving, and agree to a file's permissions")
	saveFlags(cmd, &opts)
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		definition, err := base(ctx, s, args)
		if err != nil {
			return err
		}
		if err := flags.apply(&definition); err != nil {
			return err
		}
		definition.Name = args[0]
		review := s.Agents.Review(definition)
		c.showReview(review)
		person := c.findPerson()
		if person != nil && !*confirmed && !person.confirms(ctx, "Save it?") {
			return exitCancelled
		}
		opts.Permissions = flags.given.Permissions()
		if person != nil || *confirmed {
			opts.Permissions = review.Permissions
		}
		save := func(opts saved.SaveOptions) error { return s.Agents.Save(ctx, definition, opts) }
		err = saveOffering(ctx, person, opts, save)
		if _, ok := errors.AsType[*saved.PermissionsError](err); ok {
			return fmt.Errorf("%w\nTo agree to that, add --yes", err)
		}
		return err
	})
	return cmd
}

func (c *cli) showReview(review saved.Review) {
	say := func(label, text string) {
		if text != "" {
			c.err.line(c.err.paint(bold, label) + " " + printable(text))
		}
	}
	say("It runs, with your permissions:", review.Command)
	say("It is allowed, without asking:", strings.Join(review.Permissions, ", "))
	say("It sets:", strings.Join(review.Variables, " "))
	say("It gives that program the secrets:", strings.Join(review.Keys, ", "))
	say("It runs, in the sandbox:", strings.Join(review.Transforms, ", "))
	say("It can call the APIs:", strings.Join(review.APIs, ", "))
	say("It sends prompts to", review.Address)
	for _, send := range review.Sends {
		say("It sends the secret", send.Name+" to "+send.URL)
	}
}
