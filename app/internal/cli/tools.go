package cli

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/anthropic"
	"github.com/paddock-app/paddock/runtimes/tools/gemini"
	"github.com/paddock-app/paddock/runtimes/tools/openai"
)

func (c *cli) tools() *cobra.Command {
	return group("tools", "List and call an API's tools", c.toolsList(), c.toolsCall())
}

// findAPI returns a saved API or a document, changed by the flags.
func findAPI(ctx context.Context, s *service.Services, ref string, flags *apiFlags) (saved.Draft, error) {
	draft, err := s.APIs.Find(ctx, ref)
	if err != nil {
		return draft, err
	}
	return draft, flags.apply(&draft.API)
}

func (c *cli) toolsList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list API", Short: "List the tools of a saved API, or of an OpenAPI document",
		Args: takes(1, 1), ValidArgsFunction: orFiles(completeAPIs),
		Example: "  paddock tools list github\n  paddock tools list petstore.yaml --format anthropic",
	}
	formats := map[string]func([]tools.Tool) json.RawMessage{
		"paddock": nil, "openai": openai.Definitions, "anthropic": anthropic.Definitions, "gemini": gemini.Definitions,
	}
	names := slices.Sorted(maps.Keys(formats))
	format := cmd.Flags().String("format", "paddock", "`format`: paddock, or the JSON for openai, anthropic or gemini")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	flags := registerAPIFlags(cmd)
	completeFlags(cmd, map[string]cobra.CompletionFunc{"format": choices(names...)})
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		if err := suggest.Check("format", *format, names); err != nil {
			return problem.Invalid(err)
		}
		draft, err := findAPI(ctx, s, args[0], flags)
		if err != nil {
			return err
		}
		selection, err := s.APIs.Select(draft)
		if err != nil {
			return err
		}
		c.showGaps(saved.APIReview{Skipped: selection.Skipped})
		listed := selection.Tools
		if flags.compact {
			listed, err = saved.Compacted(ctx, listed)
			if err != nil {
				return err
			}
		}
		if define := formats[*format]; define != nil {
			return c.out.rawJSON(define(listed))
		}
		if *asJSON {
			return c.out.json(listed)
		}
		var rows [][]string
		for _, tool := range listed {
			summary, _, _ := strings.Cut(tool.Description, "\n")
			rows = append(rows, []string{tool.Name, printable(tool.Method + " " + tool.Path), printable(summary)})
		}
		c.tableOr("No operation is selected.", []string{"name", "route", "description"}, rows)
		return nil
	})
	return cmd
}

func (c *cli) toolsCall() *cobra.Command {
	cmd := &cobra.Command{
		Use: "call API TOOL [ARGS-JSON]", Short: "Call a tool, and print its response",
		Args: takes(2, 3), ValidArgsFunction: orFiles(completeAPIs),
		Long: "Call a tool, and print its response. It asks nobody first.\n\n" +
			"With - for ARGS-JSON, the arguments are read from stdin.",
		Example: `  paddock tools call github issues_get '{"owner": "golang", "repo": "go", "issue_number": 1}'`,
	}
	flags := registerAPIFlags(cmd)
	agreed := cmd.Flags().StringArray("key", nil, "let the secret of this `name` go to the API's host, this once")
	cmd.Flags().Bool("json", true, "print JSON, as it always does")
	cobra.CheckErr(cmd.Flags().MarkHidden("json"))
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		draft, err := findAPI(ctx, s, args[0], flags)
		if err != nil {
			return err
		}
		toolset, err := s.APIs.ToolsetOf([]saved.Draft{draft}, saved.ToolOptions{Agreed: *agreed})
		if err != nil {
			return err
		}
		arguments := strings.Join(args[2:], "")
		if arguments == "-" {
			arguments, err = readPiped(ctx, "the arguments", 32<<20)
			if err != nil {
				return err
			}
		}
		catalog := toolset.All
		if flags.compact {
			catalog = toolset.ForModels
		}
		response := catalog.Call(c.showCompiling(ctx), "", args[1], json.RawMessage(arguments))
		if err := c.out.rawJSON(json.RawMessage(response.String())); err != nil || response.OK {
			return err
		}
		return exitForCall(ctx, response.Error.Code)
	})
	return cmd
}

func exitForCall(ctx context.Context, code tools.Code) error {
	switch {
	case ctx.Err() != nil:
		return exitCancelled
	case code == tools.CodeUnknownTool || code == tools.CodeInvalidArguments:
		return exitInvalid
	default:
		return exitFailed
	}
}
