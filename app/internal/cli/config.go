package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
)

func (c *cli) config() *cobra.Command {
	return group("config", "Read and change the defaults for runs",
		c.configList(), c.configGet(), c.configSet(), c.configUnset())
}

func (c *cli) configList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the settings",
		Example: "  paddock config list",
		Args:    takes(0, 0),
	}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]saved.Setting, error) {
		return s.Settings.List(ctx)
	}, c.showSettings)
}

func (c *cli) showSettings(settings []saved.Setting) {
	var rows [][]string
	for _, setting := range settings {
		rows = append(rows, []string{setting.Name, printable(setting.Value), setting.Description})
	}
	c.out.table([]string{"setting", "value", "meaning"}, rows)
}

func (c *cli) configGet() *cobra.Command {
	cmd := &cobra.Command{
		Use: "get NAME", Short: "Print a setting",
		Example: "  paddock config get timeout",
		Args:    takes(1, 1), ValidArgsFunction: completeSettings,
	}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, args []string) (saved.Setting, error) {
		return s.Settings.Get(ctx, args[0])
	}, func(setting saved.Setting) { c.out.line(printable(setting.Value)) })
}

func (c *cli) configSet() *cobra.Command {
	cmd := &cobra.Command{
		Use: "set NAME VALUE", Short: "Change a setting",
		Example: "  paddock config set claude.model_id sonnet",
		Args:    takes(2, 2), ValidArgsFunction: completeSettings,
	}
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		return s.Settings.Set(ctx, args[0], args[1])
	})
	return cmd
}

func (c *cli) configUnset() *cobra.Command {
	cmd := &cobra.Command{
		Use: "unset NAME", Short: "Restore a setting's default",
		Example: "  paddock config unset timeout",
		Args:    takes(1, 1), ValidArgsFunction: completeSettings,
	}
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		return s.Settings.Set(ctx, args[0], "")
	})
	return cmd
}
