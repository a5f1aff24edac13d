package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/store"
)

// completer offers the things that list returns, for the first argument or for a flag.
func completer[T any](
	list func(context.Context, *service.Services) ([]T, error),
	offer func(T) (word, description string),
) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		services := service.Open(cmd.Context(), runs.Program{})
		defer services.Close()
		if services.StoreErr != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		things, _ := list(cmd.Context(), services)
		for _, thing := range things {
			word, description := offer(thing)
			offers = append(offers, cobra.CompletionWithDesc(word, printable(description)))
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

var (
	completeRuntimes = completer(func(ctx context.Context, s *service.Services) ([]saved.RuntimeInfo, error) {
		return s.Catalog.List(ctx), nil
	}, func(runtime saved.RuntimeInfo) (string, string) { return runtime.ID, runtime.Name })
	completeSessions = completer(func(ctx context.Context, s *service.Services) ([]history.Session, error) {
		return s.History.List(ctx, store.Filter{Limit: 30})
	}, func(session history.Session) (string, string) { return session.ID, session.Title })
	completeRuns = completer(func(ctx context.Context, s *service.Services) ([]runs.LiveRun, error) {
		return s.Live.List(ctx)
	}, func(run runs.LiveRun) (string, string) { return run.ID, run.Runtime })
	completeSettings = completer(func(ctx context.Context, s *service.Services) ([]saved.Setting, error) {
		return s.Settings.List(ctx)
	}, func(setting saved.Setting) (string, string) { return setting.Name, "" })
	completeAgents = completer(func(ctx context.Context, s *service.Services) ([]saved.Definition, error) {
		return s.Agents.List(ctx)
	}, func(agent saved.Definition) (string, string) { return agent.Name, agent.RuntimeID })
	completeTransforms = completer(func(ctx context.Context, s *service.Services) ([]saved.TransformInfo, error) {
		return s.Transforms.List(ctx)
	}, func(transform saved.TransformInfo) (string, string) { return transform.Name, "" })
	completeAPIs = completer(func(ctx context.Context, s *service.Services) ([]saved.APIInfo, error) {
		return s.APIs.List(ctx)
	}, func(api saved.APIInfo) (string, string) { return api.Name, api.Title })
	completeKeys = completer(func(ctx context.Context, s *service.Services) ([]saved.KeyInfo, error) {
		return s.Keys.List(ctx)
	}, func(key saved.KeyInfo) (string, string) { return key.Name, "" })
)

// orFiles lets the shell offer files too.
func orFiles(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		offers, _ := complete(cmd, args, typed)
		return offers, cobra.ShellCompDirectiveDefault
	}
}

func completeFlags(cmd *cobra.Command, byFlag map[string]cobra.CompletionFunc) {
	for flag, complete := range byFlag {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
	}
}

func choices[T ~string](values ...T) cobra.CompletionFunc {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = string(value)
	}
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}
