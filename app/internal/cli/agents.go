package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
)

func (c *cli) agents() *cobra.Command {
	return group("agents", "Save runtimes with their config under a name",
		c.agentsAdd(), c.agentsEdit(), c.agentsList(), c.agentsTemplates(), c.agentsShow(), c.agentsRemove())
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

func (c *cli) agentsList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the saved agents", Example: "  paddock agents list"}
	return c.listingAgents(cmd, func(ctx context.Context, s *service.Services, _ []string) ([]saved.Definition, error) {
		return s.Agents.List(ctx)
	})
}

func (c *cli) agentsTemplates() *cobra.Command {
	cmd := &cobra.Command{
		Use: "templates", Short: "List the starting points for --template",
		Example: "  paddock agents templates",
	}
	return c.listingAgents(cmd, func(_ context.Context, s *service.Services, _ []string) ([]saved.Definition, error) {
		return s.Catalog.Templates(), nil
	})
}

func (c *cli) listingAgents(cmd *cobra.Command, load loader[[]saved.Definition]) *cobra.Command {
	cmd.Args = takes(0, 0)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		agents, err := load(ctx, s, args)
		if err != nil {
			return err
		}
		if *asJSON {
			return c.out.json(agents)
		}
		var rows [][]string
		for _, agent := range agents {
			summary := strings.Join(s.Catalog.Summary(agent), " ")
			permissions := slices.Concat(strings.Fields(string(agent.PermissionMode)), agent.AllowedTools)
			rows = append(rows, []string{
				agent.Name, agent.RuntimeID, printable(summary), printable(strings.Join(permissions, ", ")),
			})
		}
		c.tableOr("No saved agents.", []string{"name", "runtime", "model", "permissions"}, rows)
		return nil
	})
	return cmd
}
