package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/internal/wait"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store/keyring"
)

func (c *cli) keys() *cobra.Command {
	return group("keys", "Keep secrets in the system's keyring",
		c.keysSet(), c.keysList(), c.keysTest(), c.keysImport(),
		c.keysLink(), c.keysUnlink(), c.keysRevoke(), c.keysRemove())
}

func (c *cli) keysLink() *cobra.Command {
	return c.linking(true, &cobra.Command{
		Use: "link NAME [RUNTIME]", Short: "Give a key to every run of a runtime, or let it go to a machine",
		Long: `Give a key to every run of a runtime.

With --machine, that holds for the runs on that machine. Without a RUNTIME, the key then goes
there with the runs that would get it here. It is never stored there.`,
		Example: "  paddock keys link OPENAI_API_KEY codex\n  paddock keys link OPENAI_API_KEY codex --machine box",
	})
}

func (c *cli) keysUnlink() *cobra.Command {
	return c.linking(false, &cobra.Command{
		Use: "unlink NAME [RUNTIME]", Short: "Stop giving a key to the runs of a runtime",
		Example: "  paddock keys unlink OPENAI_API_KEY codex\n  paddock keys unlink OPENAI_API_KEY --machine box",
	})
}

func (c *cli) linking(linked bool, cmd *cobra.Command) *cobra.Command {
	name := cmd.Flags().String("machine", "", "for the runs on the machine of this `name`")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"machine": completeMachines})
	cmd.ValidArgsFunction = completeKeys
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 && *name == "" {
			return errors.New("name a runtime after the key, or give --machine")
		}
		return takes(1, 2)(cmd, args)
	}
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		key, runtimeID := args[0], append(args, "")[1]
		if !cmd.Flags().Changed("machine") {
			return s.Keys.Link(ctx, key, runtimeID, linked)
		}
		machine, err := s.Machines.Get(ctx, *name)
		if err != nil {
			return err
		}
		err = s.Keys.LinkToMachine(ctx, key, runtimeID, machine.Name, linked)
		if err == nil && linked && runtimeID == "" {
			c.say("It goes there with each run that names it, or whose runtime it is linked to.")
		}
		return err
	})
	return cmd
}

func (c *cli) keysRevoke() *cobra.Command {
	cmd := &cobra.Command{
		Use: "revoke NAME HOST", Short: "Stop a key from going to a host",
		Example: "  paddock keys revoke OPENROUTER_API_KEY openrouter.ai",
		Args:    takes(2, 2), ValidArgsFunction: completeKeys,
	}
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		return s.Keys.Revoke(ctx, args[0], args[1])
	})
	return cmd
}

func (c *cli) keysRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm NAME", Short: "Remove a key, with its links and hosts",
		Example:           "  paddock keys rm OLD_API_KEY",
		ValidArgsFunction: completeKeys,
	}
	return c.removing(saved.KindKey, cmd, func(ctx context.Context, s *service.Services, args []string) error {
		return s.Keys.Remove(ctx, args[0])
	})
}

func (c *cli) keysSet() *cobra.Command {
	cmd := &cobra.Command{
		Use: "set NAME", Short: "Store a key, from a hidden prompt or stdin",
		Example:           "  paddock keys set ANTHROPIC_API_KEY",
		ValidArgsFunction: completeKeys,
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			return errors.New("the value is read from a hidden prompt or stdin, " +
				"since other users can see a command line")
		}
		return takes(1, 1)(cmd, args)
	}
	cmd.RunE = c.with(c.setKey)
	return cmd
}

func (c *cli) setKey(ctx context.Context, s *service.Services, args []string) error {
	if err := s.Keys.CheckName(args[0]); err != nil {
		return err
	}
	if err := keyring.Check(ctx); err != nil {
		return err // Before the user has typed anything.
	}
	value, err := c.readSecret(ctx, args[0])
	if err != nil {
		return problem.Invalidf("the value: %w", err)
	}
	if err := s.Keys.Set(ctx, args[0], value); err != nil {
		return err
	}
	if os.Getenv(args[0]) != "" {
		c.err.line("Stored. " + args[0] + " is also set in the environment, and that one wins.")
	}
	return nil
}

func (c *cli) readSecret(ctx context.Context, name string) (string, error) {
	fd := int(os.Stdin.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return wait.For(ctx, func() (string, error) { return userfile.Text(os.Stdin, saved.MaxSecretBytes) })
	}
	defer c.err.line("")
	defer func() { _ = term.Restore(fd, state) }() // Also after Ctrl-C.
	_, _ = fmt.Fprint(c.err, "Value of "+name+" (hidden): ")
	return wait.For(ctx, func() (string, error) {
		value, err := term.ReadPassword(fd)
		return string(value), err
	})
}

func (c *cli) keysList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the keys, never their values",
		Example: "  paddock keys list",
		Args:    takes(0, 0),
	}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]saved.KeyInfo, error) {
		return s.Keys.List(ctx)
	}, c.showKeys)
}

func (c *cli) showKeys(keys []saved.KeyInfo) {
	var rows [][]string
	for _, key := range keys {
		source := cmp.Or(key.Source, "not set")
		if key.Source == "environment" && !key.StoredAt.IsZero() {
			source += ", over the keyring"
		}
		if key.Rejection != "" {
			source += " (rejected)"
		}
		hosts := key.Hosts
		if key.ProviderHost != "" {
			hosts = append([]string{key.ProviderHost}, hosts...)
		}
		links := strings.Join(key.Links, ", ")
		rows = append(rows, []string{key.Name, source, links, printable(strings.Join(hosts, ", "))})
	}
	c.tableOr("No keys.", []string{"name", "from", "linked to", "may go to"}, rows)
}

func (c *cli) keysTest() *cobra.Command {
	cmd := &cobra.Command{
		Use: "test NAME", Short: "Ask the provider whether it accepts a key",
		Example: "  paddock keys test ANTHROPIC_API_KEY",
		Args:    takes(1, 1), ValidArgsFunction: completeKeys,
	}
	provider := cmd.Flags().String("provider", "", "ask this `provider`, where the key's name doesn't say")
	address := cmd.Flags().String("base-url", "", "send the key to this `address`")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		check, err := s.Keys.Test(ctx, args[0], saved.KeyService{Provider: *provider, Address: *address})
		if err != nil {
			return err
		}
		if *asJSON {
			err = c.out.json(check)
		} else {
			c.out.checks([]doctor.Check{check})
		}
		if check.Status == doctor.Fail {
			return exitFailed
		}
		return err
	})
	return cmd
}
