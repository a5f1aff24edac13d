package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
)

func (c *cli) agents() *cobra.Command {
	return group("agents", "Save runtimes with their config under a name",
		c.agentsAdd(), c.agentsEdit(), c.agentsList(), c.agentsTemplates(), c.agentsShow(), c.agentsRemove())
}

func (c *cli) agentsList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the saved agents",
		Example: "  paddock agents list",
		Args:    takes(0, 0),
	}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]saved.Definition, error) {
		return s.Agents.List(ctx)
	}, c.showAgents)
}

func (c *cli) agentsTemplates() *cobra.Command {
	cmd := &cobra.Command{
		Use: "templates", Short: "List the starting points for --template",
		Example: "  paddock agents templates",
		Args:    takes(0, 0),
	}
	return listing(c, cmd, func(context.Context, *service.Services, []string) ([]saved.Definition, error) {
		return saved.Templates, nil
	}, c.showAgents)
}

func (c *cli) showAgents(agents []saved.Definition) {
	var rows [][]string
	for _, agent := range agents {
		model, _ := agent.RuntimeConfig["model_id"].(string)
		address, _ := agent.RuntimeConfig["base_url"].(string)
		url, _ := agent.RuntimeConfig["url"].(string)
		summary := strings.TrimSpace(model + " " + address + url)
		rows = append(rows, []string{agent.Name, agent.RuntimeID, printable(summary)})
	}
	c.tableOr("No saved agents.", []string{"name", "runtime", "model"}, rows)
}

func (c *cli) agentsShow() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show NAME", Short: "Print an agent, as a file to share",
		Example:           "  paddock agents show reviewer > reviewer.yaml",
		ValidArgsFunction: completeAgents,
	}
	return exporter(c, cmd, func(ctx context.Context, s *service.Services, args []string) (saved.Definition, error) {
		return s.Agents.Get(ctx, args[0])
	})
}

func (c *cli) agentsRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm NAME", Short: "Remove an agent",
		Example:           "  paddock agents rm reviewer",
		ValidArgsFunction: completeAgents,
	}
	return c.removing(saved.KindAgent, cmd, func(ctx context.Context, s *service.Services, args []string) error {
		return s.Agents.Remove(ctx, args[0])
	})
}

func (c *cli) agentsAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add NAME [FILE]", Short: "Save an agent from a JSON or YAML file, or from a template", Args: takes(1, 2),
		Example: "  paddock agents add reviewer reviewer.yaml\n  paddock agents add local --template ollama --model llama3.2",
	}
	template := cmd.Flags().String("template", "", "start from the template of this `name`")
	return c.savingAgent(cmd, saved.SaveOptions{}, func(_ context.Context, _ *service.Services, args []string) (saved.Definition, error) {
		if (len(args) == 2) == (*template != "") {
			return saved.Definition{}, problem.Invalidf("give either a FILE or --template")
		} else if len(args) == 2 {
			return saved.LoadDefinition(args[1])
		}
		var names []string
		for _, definition := range saved.Templates {
			if names = append(names, definition.Name); strings.EqualFold(definition.Name, *template) {
				return definition, nil
			}
		}
		return saved.Definition{}, problem.Invalid(suggest.Unknown("template", *template, names))
	})
}

func (c *cli) agentsEdit() *cobra.Command {
	cmd := &cobra.Command{
		Use: "edit NAME", Short: "Change a saved agent's config", Args: takes(1, 1), ValidArgsFunction: completeAgents,
		Example: `  paddock agents edit local --config '{"temperature": 0.2}' --unset max_tokens`,
	}
	unset := cmd.Flags().StringArray("unset", nil, "remove this `key` from the config")
	return c.savingAgent(cmd, saved.SaveOptions{Replace: true}, func(ctx context.Context, s *service.Services, args []string) (saved.Definition, error) {
		definition, err := s.Agents.Get(ctx, args[0])
		for _, key := range *unset {
			if _, ok := definition.RuntimeConfig[key]; !ok && err == nil {
				err = problem.Invalidf("the config has no key %q", key)
			}
			delete(definition.RuntimeConfig, key)
		}
		return definition, err
	})
}

// savingAgent makes a command that shows what base returns, changed by the flags, and saves it.
func (c *cli) savingAgent(cmd *cobra.Command, opts saved.SaveOptions, base func(context.Context, *service.Services, []string) (saved.Definition, error)) *cobra.Command {
	model := cmd.Flags().StringP("model", "m", "", "set the config's model_id to this `model`")
	config := cmd.Flags().String("config", "", "add to the config, from a `file` or as JSON")
	apis := cmd.Flags().StringSlice("api", nil, "let it call the saved API of this `name`, and no others")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"api": completeAPIs})
	confirmed := cmd.Flags().BoolP("yes", "y", false, "don't ask before saving")
	saveFlags(cmd, &opts)
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		changes := runtimes.Config{}
		definition, err := base(ctx, s, args)
		if err := errors.Join(err, problem.Invalid(readConfig(*config, &changes))); err != nil {
			return err
		}
		if *model != "" {
			changes["model_id"] = *model
		}
		if cmd.Flags().Changed("api") {
			definition.APIs = *apis
		}
		definition.Name, definition.RuntimeConfig = args[0], saved.MergeConfigs(definition.RuntimeConfig, changes)
		c.showReview(s.Agents.Review(definition))
		person := c.findPerson()
		if person != nil && !*confirmed && !person.confirms(ctx, "Save it?") {
			return exitCancelled
		}
		return saveOffering(ctx, person, opts, func(opts saved.SaveOptions) error { return s.Agents.Save(ctx, definition, opts) })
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
	say("It sets:", strings.Join(review.Variables, " "))
	say("It gives that program the secrets:", strings.Join(review.Keys, ", "))
	say("It runs, in the sandbox:", strings.Join(review.Transforms, ", "))
	say("It can call the APIs:", strings.Join(review.APIs, ", "))
	say("It sends prompts to", review.Address)
	for _, send := range review.Sends {
		say("It sends the secret", send.Name+" to "+send.URL)
	}
}
