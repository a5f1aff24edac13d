package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/internal/auth"
	"github.com/paddock-app/paddock/runtimes/tools"
)

// A Selection is what a [Config] makes of a document.
type Selection struct {
	Tools []tools.Tool `json:"tools"`
	// Skipped lists the selected operations that can't be tools.
	Skipped []Skipped `json:"skipped"`
	// MissingHeaders are required by some of the tools, and have no value yet.
	MissingHeaders []string `json:"missingHeaders"`
	// NeedsBaseURL is set if some of the tools have no server to call.
	NeedsBaseURL bool `json:"needsBaseUrl"`
	// Secrets lists each secret with each server that it would go to.
	Secrets []tools.Secret `json:"secrets"`
}

// Skipped says why an operation is not a tool.
type Skipped struct {
	Route  string `json:"route"`
	Reason string `json:"reason"`
}

// Select makes tools of the operations that the config selects. It fails for a
// fault in the config, and for two selected operations with one operationId. The
// tools call with the client, or with [http.DefaultClient] if that is nil.
func (d *Document) Select(config Config, client *http.Client) (*Selection, error) {
	if err := config.check(d); err != nil {
		return nil, err
	}
	var base *url.URL
	if config.BaseURL != "" {
		var err error
		if base, err = parseBase(config.BaseURL); err != nil {
			return nil, err
		}
		for name, values := range base.Query() {
			if redact.IsLiteral(name, values[0]) {
				return nil, fmt.Errorf(`the base URL's %s seems to be a secret: `+
					`name it in an auth of the type "query"`, name)
			}
		}
	}
	operations, err := d.selected(config)
	if err != nil {
		return nil, err
	}
	s := &Selection{
		Tools:          []tools.Tool{},
		Skipped:        append([]Skipped{}, d.unreadable...),
		MissingHeaders: []string{},
		Secrets:        []tools.Secret{},
	}
	shared := newAPI(config, client)
	patterns := map[string]bool{}
	for _, op := range operations {
		e, schema, err := d.endpointOf(op, shared, patterns)
		if err != nil {
			s.Skipped = append(s.Skipped, Skipped{op.Route(), err.Error()})
			continue
		}
		tool := tools.Tool{
			Name: op.Name, Description: descriptionOf(op), InputSchema: schema,
			Method: op.Method, Path: op.Path, Tags: op.Tags,
			ReadOnly: op.Method == http.MethodGet || op.Method == http.MethodHead || op.Method == http.MethodOptions,
			Run:      e.run,
		}
		e.server = cmp.Or(base, d.serverFor(op))
		if e.server == nil {
			s.NeedsBaseURL = true
		} else {
			tool.Secrets = config.secretsFor(e.server)
		}
		s.Tools = append(s.Tools, tool)
		s.Secrets = union(s.Secrets, tool.Secrets)
		s.MissingHeaders = union(s.MissingHeaders, e.missing)
	}
	return s, nil
}

func union[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (d *Document) selected(config Config) (operations []Operation, _ error) {
	selects, taken := config.selector(d.Operations), map[string]Operation{}
	for _, op := range d.Operations {
		if !selects(op) {
			continue
		}
		labels := []string{"name " + cmp.Or(config.Rename[op.Route()], op.Name)}
		if name := config.Rename[op.Route()]; name != "" {
			op.Name = name
		} else if op.ID != "" {
			labels = slices.Insert(labels, 0, fmt.Sprintf("operationId %q", op.ID))
		}
		for _, label := range labels {
			if other, clash := taken[label]; clash {
				return nil, fmt.Errorf("%s and %s both have the %s: rename one with --rename '%[2]s=NEW_NAME', "+
					"or leave it out with --deny '%[2]s'", other.Route(), op.Route(), label)
			}
			taken[label] = op
		}
		operations = append(operations, op)
	}
	return operations, nil
}

// maxDescription is within what every provider takes.
const maxDescription = 1000

func descriptionOf(op Operation) string {
	text := strings.TrimSpace(textOf(op.node["description"]))
	if !strings.HasPrefix(text, op.Summary) {
		text = strings.TrimSpace(op.Summary + "\n\n" + text)
	}
	text = cmp.Or(text, op.Route())
	if op.Deprecated {
		text = "Deprecated. " + text
	}
	return shorten(text, maxDescription)
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// An api is what the tools of one selection share.
type api struct {
	auth    *auth.Auth
	headers map[string]string
	client  http.Client
}

func newAPI(config Config, client *http.Client) *api {
	a := &api{headers: maps.Clone(config.Headers), client: *cmp.Or(client, http.DefaultClient)}
	if config.Auth != nil {
		a.auth = new(auth.Auth(*config.Auth))
	}
	a.client.CheckRedirect = a.stayOnHost
	return a
}
