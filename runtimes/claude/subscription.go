package claude

import (
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
)

// overridingKey returns the variable that pays in place of the user's subscription,
// or "". Claude Code names the key in use as keySource, but not a bearer token.
func overridingKey(setup runtimes.Setup, keySource string) string {
	variable := keySource
	if proc.Getenv(setup.Environ, "ANTHROPIC_AUTH_TOKEN") != "" {
		variable = "ANTHROPIC_AUTH_TOKEN"
	}
	if !strings.HasPrefix(variable, "ANTHROPIC_") || !subscribed(setup) {
		return ""
	}
	return variable
}

// subscribed decodes no token. Where the login is in a keychain, the account's
// description tells.
func subscribed(setup runtimes.Setup) bool {
	type credentials struct{ ClaudeAiOauth *struct{} }
	return proc.Getenv(setup.Environ, "CLAUDE_CODE_OAUTH_TOKEN") != "" ||
		readJSON[credentials](configDir(setup), ".credentials.json").ClaudeAiOauth != nil ||
		strings.Contains(readState(setup).Account.BillingType, "subscription")
}
