package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/history/memory"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/runtimes/tools/mcp"
)

func (c *cli) mcp() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp [--history] [--api NAME…]",
		Short: "Serve the history or saved APIs to an MCP client, on stdin and stdout",
		Long: `Serve the history or saved APIs to an MCP client, on stdin and stdout.

With --history, the client can search, read and blame the earlier sessions of the project that it
starts this command in. It can change nothing, and reach no other project.

Paddock makes an API's calls, so the client never has the keys. Asking before a call is up to the client.`,
		Example: `  claude mcp add history -- paddock mcp --history
  claude mcp add github -- paddock mcp --api github`,
	}
	history := cmd.Flags().Bool("history", false, "serve history_search, history_show and history_blame")
	project := cmd.Flags().String("project", "", "with --history: this `folder` or saved project, not the current one")
	names := cmd.Flags().StringSlice("api", nil, "serve the saved API of this `name`")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"api": completeAPIs})
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, more []string) error {
		switch {
		case !*history && len(*names) == 0:
			return problem.Invalidf("there is nothing to serve: add --history or --api NAME")
		case !*history && cmd.Flags().Changed("project"):
			return problem.Invalidf("--project needs --history")
		case len(*names) == 0 && len(more) > 0:
			return problem.Invalidf("%q is no flag: name a folder with --project, or an API with --api", more[0])
		}
		toolset, err := s.APIs.Toolset(ctx, append(*names, more...), saved.ToolOptions{Logger: c.logger(s)})
		if err != nil {
			return err
		}
		catalog := toolset.ForModels
		if *history {
			scope, err := historyScope(ctx, s, *project)
			if err != nil {
				return err
			}
			catalog, err = s.AgentMemory.Catalog(scope, catalog)
			if err != nil {
				return err
			}
		}
		return mcp.Serve(ctx, catalog, "", os.Stdin, os.Stdout)
	})
	return cmd
}

func historyScope(ctx context.Context, s *service.Services, project string) (memory.Scope, error) {
	scope := memory.Scope{Dir: ".", Environ: os.Environ()}
	if project != "" {
		scope.Dir = workspace.ExpandHome(project)
		scope.Below = project != "."
		if found, err := s.Projects.Get(ctx, project); err == nil {
			scope.Dir = found.Dir
		}
	}
	if !workspace.IsFolder(scope.Dir) {
		return scope, problem.Invalidf("%q is neither a folder nor a saved project", scope.Dir)
	}
	return scope, nil
}
