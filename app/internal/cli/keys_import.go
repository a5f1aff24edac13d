package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
)

func (c *cli) keysImport() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import [FILE]", Short: "Offer to store the keys in a .env file, or in the environment",
		Example: "  paddock keys import .env", Args: takes(0, 1),
	}
	all := cmd.Flags().BoolP("yes", "y", false, "store them all without asking, replacing any of the same name")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		path := strings.Join(args, "")
		found, err := saved.FindKeys(path)
		if err != nil {
			return err
		}
		for _, reason := range found.Skipped {
			c.err.line("Skipped: " + printable(reason))
		}
		names := found.Names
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
			known, err := s.Keys.List(ctx)
			if err != nil {
				return err
			}
			names = slices.DeleteFunc(names, func(name string) bool {
				return !person.confirms(ctx, importQuestion(name, known))
			})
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

func importQuestion(name string, known []saved.KeyInfo) string {
	isStored := func(key saved.KeyInfo) bool { return key.Name == name && !key.StoredAt.IsZero() }
	if slices.ContainsFunc(known, isStored) {
		return "Replace the stored " + name + "?"
	}
	return "Store " + name + "?"
}
