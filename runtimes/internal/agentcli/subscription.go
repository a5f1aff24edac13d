package agentcli

import (
	"fmt"

	"github.com/paddock-app/paddock/runtimes"
)

// Overridden returns the notice that a variable's key pays for the run, although
// the user is signed in with a subscription.
func (a Agent) Overridden(variable string) runtimes.Notice {
	const format = "%s overrides your subscription in %s, so this run is billed to that key. " +
		"To use the subscription, unset it."
	return runtimes.Notice{Code: "subscription_overridden", Message: fmt.Sprintf(format, variable, a.Name)}
}
