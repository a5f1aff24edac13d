package agentcli

import (
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
)

// Agents pass on a network failure in the words of their HTTP library.
var (
	dropped = lazyregexp.New(`(?i)(^|: )terminated\b|ECONNRESET|EPIPE|socket hang up|premature close|` +
		`connection (to the API )?(was )?(closed|reset|lost)|other side closed|error decoding response body|` +
		`stream closed before|incomplete chunked read`)
	unreachable = lazyregexp.New(`(?i)ECONNREFUSED|ENOTFOUND|EAI_AGAIN|fetch failed|error sending request|` +
		`connection refused|(unable to|cannot) connect`)
)

// connectionFailure returns nil for a message that is not about the network.
func connectionFailure(message string) *runtimes.Error {
	const fix = "Check your network, proxy or VPN, and the provider's address. Then send the message again."
	failure := &runtimes.Error{Code: runtimes.CodeTurnFailed, Fix: fix}
	switch {
	case dropped().MatchString(message):
		failure.Message = "The connection to the model's provider was lost before the answer was complete."
	case unreachable().MatchString(message):
		failure.Message = "The model's provider could not be reached."
	default:
		return nil
	}
	return failure
}
