package runs

import (
	"context"

	"github.com/paddock-app/paddock/runtimes"
)

// Commands lists the commands and skills of a chat's agent, in its folder. It stores nothing.
func (l Launcher) Commands(ctx context.Context, settings Settings) ([]runtimes.Command, error) {
	return l.commandsOf(ctx, Spec{}.With(settings))
}

func (l Launcher) commandsOf(ctx context.Context, spec Spec) ([]runtimes.Command, error) {
	plan, err := l.Prepare(ctx, spec)
	if err != nil {
		return nil, err
	}
	session, err := l.registry.Open(ctx, plan.RuntimeID, plan.Options)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.Commands(ctx)
}
