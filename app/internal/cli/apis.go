package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
)

func (c *cli) apis() *cobra.Command {
	return group("apis", "Save OpenAPI documents, whose operations become tools",
		c.apisAdd(), c.apisEdit(), c.apisList(), c.apisShow(), c.apisRemove())
}

func (c *cli) apisList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the saved APIs",
		Example: "  paddock apis list",
		Args:    takes(0, 0),
	}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]saved.APIInfo, error) {
		return s.APIs.List(ctx)
	}, c.showAPIs)
}

func (c *cli) showAPIs(apis []saved.APIInfo) {
	var rows [][]string
	for _, api := range apis {
		weight := formatCount(int64(api.Weight))
		rows = append(rows, []string{api.Name, strconv.Itoa(api.Tools), weight, printable(api.Title)})
	}
	c.tableOr("No saved APIs.", []string{"name", "tools", "tokens", "title"}, rows)
}

func (c *cli) apisShow() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show NAME", Short: "Print an API's settings",
		Example:           "  paddock apis show github",
		ValidArgsFunction: completeAPIs,
	}
	return exporter(c, cmd, func(ctx context.Context, s *service.Services, args []string) (saved.APIInfo, error) {
		return s.APIs.Get(ctx, args[0])
	})
}

func (c *cli) apisRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm NAME", Short: "Remove an API",
		Example:           "  paddock apis rm github",
		ValidArgsFunction: completeAPIs,
	}
	return c.removing(saved.KindAPI, cmd, func(ctx context.Context, s *service.Services, args []string) error {
		return s.APIs.Remove(ctx, args[0])
	})
}

func (c *cli) apisAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add NAME SPEC", Short: "Save an API from its OpenAPI document, a file or a URL", Args: takes(2, 2),
		Example: `  paddock apis add github github.yaml --auth '{"type":"bearer","env":"GITHUB_TOKEN"}' ` +
			`--tag issues --deny 'DELETE *'`,
	}
	replace := cmd.Flags().Bool("replace", false, "replace one of the same name")
	load := func(ctx context.Context, s *service.Services, args []string) (saved.Draft, error) {
		draft, err := s.APIs.Import(ctx, args[1])
		draft.Name = args[0]
		return draft, err
	}
	return c.savingAPI(cmd, replace, load)
}

func (c *cli) apisEdit() *cobra.Command {
	cmd := &cobra.Command{
		Use: "edit NAME [SPEC]", Short: "Change a saved API, or give it a newer document",
		Args: takes(1, 2), ValidArgsFunction: completeAPIs,
		Long: "Change a saved API, or give it a newer document.\n\n" +
			"A flag replaces what was saved for it, and an empty one clears that. --header and --rename add.",
		Example: "  paddock apis edit github --tag issues --tag pulls",
	}
	load := func(ctx context.Context, s *service.Services, args []string) (saved.Draft, error) {
		draft, err := s.APIs.Open(ctx, args[0])
		if err != nil || len(args) == 1 {
			return draft, err
		}
		newer, err := s.APIs.Import(ctx, args[1])
		draft.Source, draft.Document = newer.Source, newer.Document
		return draft, err
	}
	return c.savingAPI(cmd, new(true), load)
}

// savingAPI makes a command that shows what base returns, changed by the flags, and saves it.
func (c *cli) savingAPI(cmd *cobra.Command, replace *bool, base loader[saved.Draft]) *cobra.Command {
	flags := registerAPIFlags(cmd)
	confirmed := cmd.Flags().BoolP("yes", "y", false, "don't ask before saving")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		draft, err := base(ctx, s, args)
		if err != nil {
			return err
		}
		if err := flags.apply(&draft.API); err != nil {
			return err
		}
		review, err := s.APIs.Review(draft)
		if err != nil {
			return err
		}
		c.showAPIReview(review)
		person := c.findPerson()
		if person != nil && len(review.Sends) > 0 && !*confirmed && !person.confirms(ctx, "Save it?") {
			return exitCancelled
		}
		return s.APIs.Save(ctx, draft, *replace)
	})
	return cmd
}

func (c *cli) showAPIReview(review saved.APIReview) {
	c.showGaps(review)
	weight := fmt.Sprintf("They add about %s tokens to each request.", formatCount(int64(review.Weight)))
	if review.Compact {
		weight = fmt.Sprintf("A model gets three that search and call them, at about %s tokens in place of %s.",
			formatCount(int64(review.Weight)), formatCount(int64(review.FullWeight)))
	}
	c.err.line(fmt.Sprintf("Tools: %d, of which %d can change data. %s", review.Tools, review.Changing, weight))
	c.showReview(saved.Review{Sends: review.Sends})
}

// showGaps says what keeps operations from working.
func (c *cli) showGaps(review saved.APIReview) {
	for _, skipped := range review.Skipped {
		c.err.line(c.err.paint(yellow, "Left out "+skipped.Route+": ") + printable(skipped.Reason))
	}
	if review.NeedsBaseURL {
		c.warn("The document names no whole address to call: give --base-url URL.")
	}
	if len(review.MissingHeaders) > 0 {
		headers := strings.Join(review.MissingHeaders, ", ")
		c.warn("These required headers still need a --header NAME=value: " + headers)
	}
}
