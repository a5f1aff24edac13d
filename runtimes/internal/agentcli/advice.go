package agentcli

import (
	"fmt"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
)

// signInAdvice says what to do about a login that is missing or rejected in this setup.
func (a Agent) signInAdvice(setup runtimes.Setup) string {
	if variable := a.variableInUse(setup); variable != "" {
		return fmt.Sprintf("%s uses the key in %s. Replace that key, or unset the variable to use another login.",
			a.Name, variable)
	}
	if setup.Account != "" {
		return "Run `paddock login " + a.Command + " --account " + setup.Account + "`."
	}
	return a.SignIn
}

// variableInUse returns "" where the login is in no variable, or it is not known in which.
func (a Agent) variableInUse(setup runtimes.Setup) string {
	switch {
	case a.KeyInUse != nil:
		return a.KeyInUse(setup)
	case len(a.Keys) == 1:
		return FirstSet(setup, a.Keys...)
	default:
		return ""
	}
}

// FirstSet returns the first of the variables that has a value, or "".
func FirstSet(setup runtimes.Setup, variables ...string) string {
	for _, variable := range variables {
		if proc.Getenv(setup.Environ, variable) != "" {
			return variable
		}
	}
	return ""
}

// ServerFailed returns the warning for an MCP server that did not start.
func ServerFailed(name, reason string) runtimes.Notice {
	message := fmt.Sprintf("The MCP server %s did not start: %s", name, reason)
	return runtimes.Notice{Code: runtimes.NoticeWarning, Message: message}
}
