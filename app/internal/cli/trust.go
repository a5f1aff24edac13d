package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/service"
)

func (c *cli) trust() *cobra.Command {
	return group("trust", "Choose the folders whose own hooks and MCP servers may run",
		c.trustList(), c.trustAdd(), c.trustRemove())
}

func (c *cli) trustList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the trusted folders",
		Example: "  paddock trust list",
		Args:    takes(0, 0),
	}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]string, error) {
		return s.Trust.List(ctx)
	}, func(folders []string) {
		for _, folder := range folders {
			c.out.line(printable(folder))
		}
	})
}

func (c *cli) trustAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add FOLDER", Short: "Trust a folder, but no other repository inside it",
		Example: "  paddock trust add .",
		Args:    takes(1, 1),
	}
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		return s.Trust.Add(ctx, args[0])
	})
	return cmd
}

func (c *cli) trustRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm FOLDER", Short: "Stop trusting a folder",
		Example: "  paddock trust rm .",
		Args:    takes(1, 1),
	}
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		return s.Trust.Remove(ctx, args[0])
	})
	return cmd
}
