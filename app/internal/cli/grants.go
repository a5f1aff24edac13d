package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/runtimes"
)

func (c *cli) grants() *cobra.Command {
	load := func(ctx context.Context, s *service.Services, _ []string) ([]workspace.Grant, error) {
		return s.Grants.List(ctx)
	}
	list := listing(c, &cobra.Command{
		Use: "list", Short: "List the saved permission rules of projects and sessions", Args: takes(0, 0),
		Example: "  paddock grants list",
	}, load, c.showGrants)
	remove := &cobra.Command{
		Use: "rm ID|RULE...", Short: "Revoke a rule at once, even during a run", Args: takes(1, 1<<16),
		Example: "  paddock grants rm 3f2a9c01\n  paddock grants rm 'Bash(git fetch *)'",
		RunE:    c.with(c.revokeGrants),
	}
	return group("grants", `See and revoke what you have answered with "always"`, list, remove)
}

func (c *cli) showGrants(grants []workspace.Grant) {
	var rows [][]string
	for _, grant := range grants {
		rule := grant.Rule
		if grant.Kind == runtimes.RejectAlways {
			rule = "deny " + rule
		}
		rows = append(rows, []string{grant.ID, printable(rule), printable(holderOf(grant))})
	}
	c.tableOr("No rule has been granted.", []string{"id", "rule", "holds in"}, rows)
}

func holderOf(grant workspace.Grant) string {
	if grant.Scope == runtimes.ScopeProject {
		return "project " + grant.Dir
	}
	return "session " + shortID(grant.SessionID) + ", " + grant.Title
}

func (c *cli) revokeGrants(ctx context.Context, s *service.Services, args []string) error {
	for _, arg := range args {
		revoked, err := s.Grants.Remove(ctx, arg)
		if err != nil {
			return err
		}
		for _, grant := range revoked {
			c.err.line(printable("Revoked " + grant.Rule + " in " + holderOf(grant)))
		}
	}
	return nil
}
