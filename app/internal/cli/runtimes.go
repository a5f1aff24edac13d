package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
)

func (c *cli) runtimes() *cobra.Command {
	cmd := &cobra.Command{
		Use: "runtimes", Short: "List the runtimes and what each can do",
		Example: "  paddock runtimes --json",
		Args:    takes(0, 0),
	}
	all := cmd.Flags().Bool("all", false, "also list the untested agents that are not installed")
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]saved.RuntimeInfo, error) {
		if *all {
			return s.Catalog.List(ctx, s.Catalog.IDs()...), nil
		}
		return s.Catalog.List(ctx), nil
	}, c.showRuntimes)
}

func (c *cli) showRuntimes(infos []saved.RuntimeInfo) {
	var rows [][]string
	for _, info := range infos {
		capabilities := strings.Join(info.Capabilities.Names(), ", ")
		rows = append(rows, []string{info.ID, strings.Join(info.Aliases, ", "), info.Name, capabilities})
	}
	c.out.table([]string{"id", "aliases", "name", "capabilities"}, rows)
}
