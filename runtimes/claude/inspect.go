package claude

import (
	"cmp"
	"context"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	return agent.Check(ctx, setup, func() []doctor.Check { return []doctor.Check{checkAuth(ctx, setup)} })
}

func checkAuth(ctx context.Context, setup runtimes.Setup) doctor.Check {
	out, _ := agent.Probe(ctx, setup, "auth", "status") // It exits with 1 where there is no login.
	status := agentcli.As[struct {
		LoggedIn  *bool  `json:"loggedIn"`
		Method    string `json:"authMethod"`
		KeySource string `json:"apiKeySource"`
	}]([]byte(out.Stdout))
	return agent.AuthCheck(status.LoggedIn, "Signed in through "+cmp.Or(status.KeySource, status.Method))
}
