package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/store"
)

// completer offers what list returns for the first argument, or for a flag.
func completer(list func(context.Context, *service.Services) []cobra.Completion) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		services := service.Open(cmd.Context())
		defer services.Close()
		if services.StoreErr != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return list(cmd.Context(), services), cobra.ShellCompDirectiveNoFileComp
	}
}

var completeRuntimes = completer(func(ctx context.Context, s *service.Services) (offers []cobra.Completion) {
	for _, runtime := range s.Catalog.List(ctx) {
		offers = append(offers, cobra.CompletionWithDesc(runtime.ID, runtime.Name))
	}
	return offers
})

var completeSessions = completer(func(ctx context.Context, s *service.Services) (offers []cobra.Completion) {
	sessions, _ := s.History.List(ctx, store.Filter{Limit: 30})
	for _, session := range sessions {
		offers = append(offers, cobra.CompletionWithDesc(session.ID, printable(session.Title)))
	}
	return offers
})

var completeRuns = completer(func(ctx context.Context, s *service.Services) (offers []cobra.Completion) {
	runs, _ := s.Live.List(ctx)
	for _, run := range runs {
		offers = append(offers, cobra.CompletionWithDesc(run.ID, run.Runtime))
	}
	return offers
})

var completeSettings = completer(func(ctx context.Context, s *service.Services) (offers []cobra.Completion) {
	settings, _ := s.Settings.List(ctx)
	for _, setting := range settings {
		offers = append(offers, setting.Name)
	}
	return offers
})

var completeAgents = completer(func(ctx context.Context, s *service.Services) (offers []cobra.Completion) {
	agents, _ := s.Agents.List(ctx)
	for _, agent := range agents {
		offers = append(offers, cobra.CompletionWithDesc(agent.Name, agent.RuntimeID))
	}
	return offers
})

var completeTransforms = completer(func(ctx context.Context, s *service.Services) (offers []cobra.Completion) {
	transforms, _ := s.Transforms.List(ctx)
	for _, transform := range transforms {
		offers = append(offers, transform.Name)
	}
	return offers
})

var completeAPIs = completer(func(ctx context.Context, s *service.Services) (offers []cobra.Completion) {
	apis, _ := s.APIs.List(ctx)
	for _, api := range apis {
		offers = append(offers, cobra.CompletionWithDesc(api.Name, printable(api.Title)))
	}
	return offers
})

var completeKeys = completer(func(ctx context.Context, s *service.Services) (offers []cobra.Completion) {
	keys, _ := s.Keys.List(ctx)
	for _, key := range keys {
		offers = append(offers, key.Name)
	}
	return offers
})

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

func choices(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}
