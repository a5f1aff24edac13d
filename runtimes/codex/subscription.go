package codex

import (
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// keyOverridesSubscription reports whether CODEX_API_KEY pays in place of a ChatGPT
// login. It decodes no token.
func keyOverridesSubscription(setup runtimes.Setup) bool {
	if apiKey(setup) == "" {
		return false
	}
	user := userSettings(setup)
	provider, custom := user.Providers[user.Provider]
	if custom && (provider.EnvKey != "" || !provider.NeedsLogin) {
		return false
	}
	login := agentcli.ReadText(filepath.Join(configDir(setup), "auth.json"), 1<<20)
	return agentcli.As[struct{ Tokens *struct{} }]([]byte(login)).Tokens != nil
}
