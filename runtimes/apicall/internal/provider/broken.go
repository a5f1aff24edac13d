package provider

import (
	"encoding/json"
	"errors"
	"net"

	"github.com/paddock-app/paddock/internal/outbound"
)

// A BrokenCall is any failure but a server's refusal, put into words.
type BrokenCall struct {
	Message, Fix string
	Network      bool
}

func (e *BrokenCall) Error() string { return e.Message }

// IsNetworkFailure reports whether a connection failed or was dropped.
func IsNetworkFailure(err error) bool {
	if broken, ok := errors.AsType[*BrokenCall](err); ok {
		return broken.Network
	}
	_, failed := errors.AsType[*net.OpError](err)
	return failed || outbound.Dropped(err)
}

// Broken describes the failure of a call to a host.
func Broken(err error, host string) *BrokenCall {
	if broken, ok := errors.AsType[*BrokenCall](err); ok {
		return broken
	}
	broken := &BrokenCall{Network: IsNetworkFailure(err)}
	if _, damaged := errors.AsType[*json.SyntaxError](err); damaged {
		broken.Message = "The reply from " + host + " was cut off or damaged."
		broken.Fix = "Try again, and check base_url."
	} else {
		broken.Message, broken.Fix = outbound.Explain(err, host, "base_url")
	}
	return broken
}
