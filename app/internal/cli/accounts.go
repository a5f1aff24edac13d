package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
)

func (c *cli) accounts() *cobra.Command {
	return group("accounts", "Use more than one account of an agent",
		c.accountsAdd(), c.accountsList(), c.accountsRemove())
}

func (c *cli) accountsAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add NAME --runtime ID", Short: "Add an account, with a config folder of its own", Args: takes(1, 1),
		Long: "Add an account: a config folder of the agent's own, with its own sign-in, settings and history.",
		Example: `  paddock accounts add work --runtime claude
  paddock accounts add work --runtime codex --dir ~/.codex-work`,
	}
	var account saved.Account
	cmd.Flags().StringVar(&account.Runtime, "runtime", "", "the `runtime` whose account it is")
	cmd.Flags().StringVar(&account.Dir, "dir", "", "use this config `folder` (default: a new one in the data folder)")
	cobra.CheckErr(cmd.MarkFlagRequired("runtime"))
	completeFlags(cmd, map[string]cobra.CompletionFunc{"runtime": completeRuntimes})
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		account.Name = args[0]
		added, err := s.Accounts.Add(ctx, account)
		if err != nil {
			return err
		}
		c.err.line(printable(fmt.Sprintf("Added the account %q, in %s", added.Name, added.Dir)))
		c.err.line(fmt.Sprintf("To sign in: paddock login %s --account %s", added.Runtime, added.Name))
		return nil
	})
	return cmd
}

func (c *cli) accountsList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the named accounts", Args: takes(0, 0),
		Example: "  paddock accounts list",
	}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]saved.Account, error) {
		return s.Accounts.List(ctx)
	}, func(accounts []saved.Account) {
		var rows [][]string
		for _, account := range accounts {
			rows = append(rows, []string{printable(account.Name), printable(account.Runtime), printable(account.Dir)})
		}
		c.tableOr("No named accounts.", []string{"name", "runtime", "folder"}, rows)
	})
}

func (c *cli) accountsRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm NAME", Short: "Remove an account; its folder and its sessions stay", Args: takes(1, 1),
		Example: "  paddock accounts rm work", ValidArgsFunction: completeAccounts,
	}
	runtime := cmd.Flags().String("runtime", "", "the `runtime`, where several have an account of that name")
	confirmed := cmd.Flags().BoolP("yes", "y", false, "don't ask, even if something uses it")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"runtime": completeRuntimes})
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		account, err := s.Accounts.Find(ctx, *runtime, args[0])
		if err != nil {
			return err
		}
		dependents, err := s.Accounts.Dependents(ctx, account)
		if err != nil {
			return err
		}
		if !c.mayRemove(ctx, saved.KindAccount, account.Name, dependents, *confirmed) {
			return exitCancelled
		}
		if err := s.Accounts.Remove(ctx, account); err != nil {
			return err
		}
		c.err.line(printable("Its sign-in and transcripts stay in " + account.Dir))
		return nil
	})
	return cmd
}

var completeAccounts = completer(func(ctx context.Context, s *service.Services) ([]saved.Account, error) {
	return s.Accounts.List(ctx)
}, func(account saved.Account) (string, string) { return account.Name, account.Runtime })
