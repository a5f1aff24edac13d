package claude

import (
	"cmp"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

func (adapter) Guide() doctor.Guide {
	guide := agent.Guide()
	guide.KeyAddress = "ANTHROPIC_BASE_URL"
	guide.LocalEnv = localEnv
	return guide
}

// localEnv uses the Messages API that Ollama and LM Studio offer. They ignore the token, and
// the user's real key stays away from them.
func localEnv(address, model string) map[string]any {
	return map[string]any{
		"ANTHROPIC_BASE_URL": address, "ANTHROPIC_AUTH_TOKEN": "local", "ANTHROPIC_API_KEY": nil,
		"ANTHROPIC_MODEL": model, "ANTHROPIC_DEFAULT_HAIKU_MODEL": model,
	}
}

// keyInUse goes by Claude Code's order. Its settings may set variables too.
func keyInUse(setup runtimes.Setup) string {
	own := readJSON[settings](configDir(setup), "settings.json").Env
	for _, variable := range []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"} {
		if cmp.Or(own[variable], proc.Getenv(setup.Environ, variable)) != "" {
			return variable
		}
	}
	return ""
}

// withoutLoginCommand drops the advice to type /login, which works only in Claude Code's own terminal.
func withoutLoginCommand(message string) string {
	return strings.NewReplacer(" · Please run /login", ".", "Please run /login · ", "").Replace(message)
}
