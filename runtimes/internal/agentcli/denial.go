package agentcli

import (
	"cmp"
	"fmt"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/rules"
	"github.com/paddock-app/paddock/runtimes"
)

// DenialMessage returns the user's reason for a denial as a message, for an agent whose
// protocol has no room for one in its reply. It returns "" where there is none to send.
func DenialMessage(turn *runtimes.Turn, request runtimes.PermissionRequest, decision runtimes.Decision) string {
	if decision.Allowed() || decision.Automatic {
		return ""
	}
	what := request.ToolName
	if detail := cmp.Or(rules.Unwrap(request.Command), request.Summary); detail != "" {
		what += " (" + capture.Clip(turn.Redact(detail), 200) + ")" // A cut could split a secret.
	}
	return fmt.Sprintf("I denied your use of %s. My reason: %s", what, decision.Reason)
}
