package codex

import (
	"context"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	return agent.Check(ctx, setup, func() []doctor.Check { return []doctor.Check{checkAuth(ctx, setup)} })
}

// checkAuth looks at the variables first, since "login status" is blind to them.
func checkAuth(ctx context.Context, setup runtimes.Setup) doctor.Check {
	user := userSettings(setup)
	if name := user.Providers[user.Provider].EnvKey; name != "" {
		check := agent.AuthCheck(new(proc.Getenv(setup.Environ, name) != ""), "Signed in through "+name)
		if check.Status == doctor.Fail {
			check.Fix = "Set " + name + ", which the provider " + user.Provider + " in Codex's config.toml needs."
		}
		return check
	}
	if apiKey(setup) != "" {
		return agent.AuthCheck(new(true), "Signed in through CODEX_API_KEY")
	}
	switch out, err := agent.Probe(ctx, setup, "login", "status"); {
	case err == nil && out.Exit.Success() && strings.Contains(out.Stderr+out.Stdout, "ChatGPT"):
		return agent.AuthCheck(new(true), "Signed in with ChatGPT")
	case err == nil && out.Exit.Success():
		return agent.AuthCheck(new(true), "Signed in")
	case strings.Contains(out.Stderr, "Not logged in") && (user.Provider == "" || user.Provider == "openai"):
		return agent.AuthCheck(new(false), "")
	default:
		return agent.AuthCheck(nil, "")
	}
}
