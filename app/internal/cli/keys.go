package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/internal/wait"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store/keyring"
)

func (c *cli) keys() *cobra.Command {
	action := func(use, short, example string, act func(context.Context, saved.Keys, []string) error) *cobra.Command {
		count := len(strings.Fields(use)) - 1
		return &cobra.Command{
			Use: use, Short: short, Example: "  paddock keys " + example, Args: takes(count, count), ValidArgsFunction: completeKeys,
			RunE: c.with(func(ctx context.Context, s *service.Services, args []string) error { return act(ctx, s.Keys, args) }),
		}
	}
	set := action("set NAME", "Store a key, from a hidden prompt or stdin", "set ANTHROPIC_API_KEY", c.setKey)
	set.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			return errors.New("the value is read from a hidden prompt or stdin, since other users can see a command line")
		}
		return takes(1, 1)(cmd, args)
	}
	return group("keys", "Keep secrets in the system's keyring",
		set, c.keysList(), c.keysTest(), c.keysImport(),
		action("link NAME RUNTIME", "Give a key to every run of a runtime", "link OPENAI_API_KEY codex",
			func(ctx context.Context, k saved.Keys, args []string) error {
				return k.Link(ctx, args[0], args[1], true)
			}),
		action("unlink NAME RUNTIME", "Stop giving it", "unlink OPENAI_API_KEY codex",
			func(ctx context.Context, k saved.Keys, args []string) error {
				return k.Link(ctx, args[0], args[1], false)
			}),
		action("revoke NAME HOST", "Stop a key from going to a host", "revoke OPENROUTER_API_KEY openrouter.ai",
			func(ctx context.Context, k saved.Keys, args []string) error { return k.Revoke(ctx, args[0], args[1]) }),
		c.removing(saved.KindKey, &cobra.Command{
			Use: "rm NAME", Short: "Remove a key, with its links and hosts", Example: "  paddock keys rm OLD_API_KEY",
			ValidArgsFunction: completeKeys,
		}, func(ctx context.Context, s *service.Services, name string) error {
			return s.Keys.Remove(ctx, name)
		}),
	)
}

func (c *cli) setKey(ctx context.Context, keys saved.Keys, args []string) error {
	if err := keys.CheckName(args[0]); err != nil {
		return err
	}
	if err := keyring.Check(ctx); err != nil {
		return err // Before the user has typed anything.
	}
	value, err := c.readSecret(ctx, args[0])
	if err != nil {
		return problem.Invalidf("the value: %w", err)
	}
	if err := keys.Set(ctx, args[0], value); err != nil {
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
	cmd := &cobra.Command{Use: "list", Short: "List the keys, never their values", Example: "  paddock keys list", Args: takes(0, 0)}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]saved.KeyInfo, error) {
		return s.Keys.List(ctx)
	}, func(keys []saved.KeyInfo) {
		var rows [][]string
		for _, key := range keys {
			source := cmp.Or(key.Source, "not set")
			if key.Source == "environment" && !key.StoredAt.IsZero() {
				source += ", over the keyring"
			}
			if key.Rejection != "" {
				source += " (rejected)"
			}
			hosts := slices.DeleteFunc(append([]string{key.ProviderHost}, key.Hosts...), func(host string) bool { return host == "" })
			rows = append(rows, []string{key.Name, source, strings.Join(key.Links, ", "), printable(strings.Join(hosts, ", "))})
		}
		c.tableOr("No keys.", []string{"name", "from", "linked to", "may go to"}, rows)
	})
}

func (c *cli) keysTest() *cobra.Command {
	cmd := &cobra.Command{
		Use: "test NAME", Short: "Ask the provider whether it accepts a key", Example: "  paddock keys test ANTHROPIC_API_KEY",
		Args: takes(1, 1), ValidArgsFunction: completeKeys,
	}
	provider := cmd.Flags().String("provider", "", "ask this `provider`, where the key's name doesn't say")
	address := cmd.Flags().String("base-url", "", "send the key to this `address`")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		config := runtimes.Config{}
		for key, value := range map[string]string{"provider": *provider, "base_url": *address} {
			if value != "" {
				config[key] = value
			}
		}
		check, err := s.Keys.Test(ctx, args[0], config)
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

func (c *cli) keysImport() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import [FILE]", Short: "Offer to store the keys in a .env file, or in the environment", Example: "  paddock keys import .env", Args: takes(0, 1),
	}
	all := cmd.Flags().BoolP("yes", "y", false, "store them all without asking, replacing any of the same name")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		path := strings.Join(args, "")
		names, err := s.Keys.Importable(path)
		if err != nil {
			return err
		}
		skipped, err := s.Keys.NotImportable(path)
		if err != nil {
			return err
		}
		for _, reason := range skipped {
			c.err.line("Skipped: " + printable(reason))
		}
		person := c.findPerson()
		switch {
		case len(names) == 0:
			c.err.line("No keys were found.")
			return nil
		case *all:
		case person == nil:
			c.out.line(strings.Join(names, "\n"))
			c.err.line("Nothing was stored. To store these, add --yes.")
			return nil
		default:
			names = slices.DeleteFunc(names, func(name string) bool { return !person.confirms(ctx, "Store "+name+"?") })
		}
		if err := s.Keys.Import(ctx, path, names); err != nil || len(names) == 0 {
			return err
		}
		c.out.line(strings.Join(names, "\n"))
		c.err.line("Stored. They are also still where they were found.")
		return nil
	})
	return cmd
}
