package httpcall

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/auth"
	"github.com/paddock-app/paddock/runtimes/internal/delta"
)

type config struct {
	URL       string            `json:"url" jsonschema:"The service's http or https address."`
	Method    string            `json:"method,omitempty" jsonschema:"POST, which is the default, or PUT."`
	Template  json.RawMessage   `json:"request_template" jsonschema:"The body. Each string in it is a Jinja template over prompt_xml and runtime_config."`
	Extractor map[string]string `json:"response_extractor,omitempty" jsonschema:"A JSONPath for output, and for any other name, such as tokens_used or cost_usd."`
	Transform string            `json:"response_transform,omitempty" jsonschema:"In place of response_extractor: a transform that gets the response and returns the names."`
	Headers   map[string]string `json:"headers,omitempty" jsonschema:"More headers, sent as they are written."`
	Auth      *auth.Auth        `json:"auth,omitempty" jsonschema:"A secret by its name: bearer with env, header with name and env, or basic with user_env and pass_env."`
	Limits    delta.Limits      `json:"sandbox_limits,omitzero" jsonschema:"Other limits than the default ones: time_ms, memory_mib, output_mib."`
}

var authTypes = []string{auth.Bearer, auth.Header, auth.Basic}

func configOf(raw runtimes.Config) (c config) {
	_ = raw.Decode(&c) // What doesn't fit is the schema's to report.
	c.URL = strings.TrimSpace(c.URL)
	c.Method = cmp.Or(strings.ToUpper(c.Method), http.MethodPost)
	return c
}

// check quotes no value that may be a secret.
func (c config) check() error {
	address, err := url.Parse(c.URL)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New("url: expected an address that starts with http:// or https://")
	case address.User != nil:
		return errors.New(`url: give a user and a password by name, in an "auth" of the type "basic"`)
	case c.Method != http.MethodPost && c.Method != http.MethodPut:
		return errors.New("method: expected POST or PUT")
	case len(c.Template) == 0 || !strings.ContainsAny(string(c.Template[:1]), `{["`):
		return errors.New("request_template: expected an object, a list or text")
	case c.Transform != "" && len(c.Extractor) > 0:
		return errors.New("response_transform: give either this or a response_extractor")
	case c.Transform == "" && c.Extractor["output"] == "":
		return errors.New(`response_extractor needs a path for "output", such as {"output": "$.response"}, ` +
			`unless there is a response_transform`)
	}
	for name, value := range c.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return errors.New("headers: one has a character that HTTP forbids, " +
				"such as a colon in its name or a line break")
		}
	}
	if err := auth.CheckHost(c.Headers); err != nil {
		return fmt.Errorf("headers: %w", err)
	}
	return c.Auth.Check(authTypes...)
}
