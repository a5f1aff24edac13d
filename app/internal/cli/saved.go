package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/suggest"
)

// What the commands for saved things have in common.

// exporter adds the formats to a command that prints what load returns.
func exporter[T any](c *cli, cmd *cobra.Command, load loader[T]) *cobra.Command {
	format := cmd.Flags().String("format", "yaml", "`format`: yaml or json")
	asJSON := cmd.Flags().Bool("json", false, "short for --format json")
	cmd.Args = takes(1, 1)
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		value, err := load(ctx, s, args)
		formatErr := problem.Invalid(suggest.Check("format", *format, []string{"yaml", "json"}))
		if err := errors.Join(err, formatErr); err != nil {
			return err
		}
		text, err := saved.Export(value, *format == "yaml" && !*asJSON)
		if err == nil {
			_, err = fmt.Fprint(c.out.document(), text)
		}
		return err
	})
	return cmd
}

// removing makes a command that names what uses a saved thing and, on a terminal,
// asks before it removes one that is in use.
func (c *cli) removing(kind string, cmd *cobra.Command, remove action) *cobra.Command {
	confirmed := cmd.Flags().BoolP("yes", "y", false, "don't ask, even if something uses it")
	cmd.Args = takes(1, 1)
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		dependents, err := s.Dependents(ctx, kind, args[0])
		if err != nil {
			return err
		}
		if !c.mayRemove(ctx, kind, args[0], dependents, *confirmed) {
			return exitCancelled
		}
		return remove(ctx, s, args)
	})
	return cmd
}

func (c *cli) mayRemove(ctx context.Context, kind, name string, dependents []string, confirmed bool) bool {
	if len(dependents) == 0 {
		return true
	}
	c.err.line(printable(fmt.Sprintf("The %s %q is used by:", kind, name)))
	c.err.line(indent("  ", printable(strings.Join(dependents, "\n"))))
	if kind == saved.KindAgent || kind == saved.KindAccount {
		c.err.line("To continue a chat afterwards: paddock run AGENT --from SESSION")
	}
	// A loop that reads names from a pipe is not asked, even where stderr is a terminal.
	asks := !confirmed && c.hasKeyboard()
	person := c.findPerson()
	return !asks || person == nil || person.confirms(ctx, "Remove it?")
}

func saveFlags(cmd *cobra.Command, opts *saved.SaveOptions) {
	if !opts.Replace {
		cmd.Flags().BoolVar(&opts.Replace, "replace", false, "replace one of the same name")
	}
	cmd.Flags().BoolVar(&opts.MoveSecrets, "move-secrets", false, "move secrets in plain text to the keyring")
}

// saveOffering saves, and offers to move the secrets for which that is refused.
func saveOffering(ctx context.Context, p *person, opts saved.SaveOptions, save func(saved.SaveOptions) error) error {
	err := save(opts)
	if refusal, ok := errors.AsType[*saved.LiteralError](err); !ok || !refusal.Movable {
		return err
	}
	if p == nil || !p.confirms(ctx, err.Error()+". Move it to the keyring?") {
		return fmt.Errorf("%w\nTo move it to the keyring, add --move-secrets", err)
	}
	opts.MoveSecrets = true
	return save(opts)
}
