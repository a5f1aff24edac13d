package apicall

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
)

// An endpoint is a config with its key and client. It puts failures into words.
type endpoint struct {
	config
	at provider.Endpoint
	// keyName is empty where no key is sent.
	keyName    string
	keyFromEnv bool
}

func connect(c config, setup runtimes.Setup) (*endpoint, *runtimes.Error) {
	at, err := provider.NewEndpoint(c.BaseURL, setup.Environ)
	if err != nil {
		return nil, &runtimes.Error{
			Code:    runtimes.CodeProcessError,
			Message: err.Error() + ".",
			Fix:     "Set SSL_CERT_FILE to a PEM file, or unset it.",
		}
	}
	e := &endpoint{config: c, at: at}
	if len(c.keyNames) > 0 {
		e.keyName, e.at.Key = c.keyNames[0], setup.Secrets[c.keyNames[0]]
	}
	for _, name := range c.keyNames {
		if !e.keyFromEnv && strings.TrimSpace(proc.Getenv(setup.Environ, name)) == e.at.Key {
			e.keyName, e.keyFromEnv = name, true
		}
	}
	return e, nil
}

// explain gives a failed call its code and fix.
func (e *endpoint) explain(err error) *runtimes.Error {
	if refusal, ok := errors.AsType[*provider.StatusError](err); ok {
		return e.explainRefusal(refusal)
	}
	broken := provider.Broken(err, e.address.Host)
	return &runtimes.Error{Code: runtimes.CodeTurnFailed, Message: broken.Message, Fix: broken.Fix}
}

func (e *endpoint) explainRefusal(refusal *provider.StatusError) *runtimes.Error {
	failure := &runtimes.Error{
		Code:    runtimes.CodeTurnFailed,
		Message: fmt.Sprintf("%s answered %d: %s", e.address.Host, refusal.Status, refusal.Message),
	}
	switch {
	case refusal.Status == 0:
		failure.Message = e.address.Host + " broke off: " + refusal.Message
	case refusal.RejectsKey():
		failure.Code, failure.Fix = runtimes.CodeAuth, e.keyFix()
	case refusal.Status == http.StatusTooManyRequests:
		failure.Code = runtimes.CodeRateLimit
		failure.Fix = "Wait for the limit to reset, or check the account's quota and credit."
		if wait := refusal.RetryAfter; wait != nil && *wait >= time.Second {
			failure.Fix = fmt.Sprintf("Try again in %s.", wait.Round(time.Second))
		}
	case refusal.Status == http.StatusForbidden:
		failure.Fix = "The key may be valid. Check that its account may use this model, from this network and country."
	case refusal.Status == http.StatusNotFound && e.service.id == "openai" && !e.atHome():
		failure.Fix = "Check model_id and base_url. A server with only Chat Completions needs openai-compat."
	case refusal.Status == http.StatusNotFound:
		failure.Fix = "Check model_id and base_url."
	case refusal.Temporary():
		failure.Fix = "Try again later."
	}
	return failure
}

func (e *endpoint) keyFix() string {
	switch {
	case e.keyName == "":
		return "Store a key with `paddock keys set NAME`, and give that name as api_key_env."
	case e.keyFromEnv:
		return fmt.Sprintf("Correct the variable %s, or unset it and run `paddock keys set %[1]s`.", e.keyName)
	default:
		return fmt.Sprintf("Run `paddock keys set %s` with a valid key.", e.keyName)
	}
}
