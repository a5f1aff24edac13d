package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
)

func (c *cli) sourcesAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add NAME --glob GLOB --transform FILE", Short: "Read a tool that Paddock does not know",
		Args: takes(1, 1),
		Long: "Read a tool that Paddock does not know. A transform turns each of its files into a session, " +
			"in the sandbox.\n\nPut the glob in quotes, so that the shell leaves it as it is.",
		Example: "  paddock history sources add mytool --glob '~/.mytool/**/*.jsonl' --transform mytool.js",
	}
	var source saved.Source
	cmd.Flags().StringVar(&source.Glob, "glob", "", "the `files` that each hold a session")
	cmd.Flags().StringVar(&source.Transform, "transform", "", "a .js or .wasm `file`, or a saved transform")
	replace := cmd.Flags().Bool("replace", false, "replace a source and a transform of the same name")
	_ = cmd.MarkFlagRequired("glob")
	_ = cmd.MarkFlagRequired("transform")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		source.Name = args[0]
		preview, err := s.History.AddSource(ctx, source, *replace)
		switch {
		case err != nil:
			return err
		case preview.Files == 0:
			c.err.line(c.err.paint(yellow, "Added, but no file matches yet."))
		default:
			c.err.line(fmt.Sprintf("Added, with %s. The newest has %s: %s",
				plural.Count(preview.Files, "file"), plural.Count(preview.Count, "message"), printable(preview.Path)))
		}
		return nil
	})
	return cmd
}

func (c *cli) sourcesRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm NAME", Aliases: []string{"remove"}, Short: "Stop reading a source that you added", Args: takes(1, 1),
		Example: "  paddock history sources rm mytool --delete",
	}
	var choice deletion
	choice.register(cmd)
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		kept, err := s.History.RemoveSource(ctx, args[0])
		if err != nil {
			return err
		}
		return c.offerDeletion(ctx, s.History, args[0], kept, choice)
	})
	return cmd
}
