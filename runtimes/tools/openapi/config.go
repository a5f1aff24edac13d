package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes/internal/auth"
	"github.com/paddock-app/paddock/runtimes/tools"
)

// A Config is all that is fixed when an API is saved. It names secrets, and holds none.
type Config struct {
	// BaseURL takes the place of the document's servers, their paths included.
	BaseURL string `json:"base_url,omitempty"`
	Auth    *Auth  `json:"auth,omitempty"`
	// Headers go with every call. In a value, ${NAME} stands for a secret.
	Headers map[string]string `json:"headers,omitempty"`

	// An operation is selected if it has one of Tags, matches one of Allow and
	// matches none of Deny. An empty list is no condition. A pattern has * and ?,
	// and matches a name or, if it has a space, an [Operation.Route]. Deny also
	// matches an operationId and a name from before Rename, in any letter case.
	Tags  []string `json:"tags,omitempty"`
	Allow []string `json:"allow,omitempty"`
	Deny  []string `json:"deny,omitempty"`
	// Rename maps a route to its tool's name.
	Rename map[string]string `json:"rename,omitempty"`
}

// Auth says how a call shows its key.
type Auth struct {
	// Type is "bearer", "header", "query" or "basic".
	Type string `json:"type"`
	// Name is the header's or the query parameter's.
	Name string `json:"name,omitempty"`
	// Env names the secret, or UserEnv and PassEnv the two of "basic".
	Env     string `json:"env,omitempty"`
	UserEnv string `json:"user_env,omitempty"`
	PassEnv string `json:"pass_env,omitempty"`
}

func (a *Auth) internal() *auth.Auth { return (*auth.Auth)(a) }

var secretReference = lazyregexp.New(`\$\{(\w+)\}`)

func (c Config) secretNames() []string {
	names := c.Auth.internal().SecretNames()
	for _, value := range c.Headers {
		for _, found := range secretReference().FindAllStringSubmatch(value, -1) {
			names = append(names, found[1])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// secretsFor returns what a call to the server sends, and where.
func (c Config) secretsFor(server *url.URL) (secrets []tools.Secret) {
	for _, name := range c.secretNames() {
		for _, address := range auth.Destinations(bare(server), c.Headers) {
			secrets = append(secrets, tools.Secret{Name: name, URL: address})
		}
	}
	return secrets
}

// check quotes no value, since that may be a secret.
func (c Config) check(d *Document) error {
	if err := c.Auth.internal().Check(auth.Bearer, auth.Header, auth.Query, auth.Basic); err != nil {
		return err
	}
	var errs []error
	if slices.ContainsFunc(c.secretNames(), func(name string) bool { return !redact.IsName(name) }) {
		errs = append(errs, errors.New(`give a secret by its name, such as MY_API_KEY, and not by its value: `+
			`in "env", or for "basic" in "user_env" and "pass_env"`))
	}
	for name, value := range c.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			errs = append(errs, errors.New("a header has a character that HTTP forbids there, "+
				"such as a colon or space in its name, or a line break"))
		} else if redact.IsLiteral(name, value) {
			errs = append(errs, fmt.Errorf("the header %s seems to hold a secret: "+
				"store that under a name, and write ${NAME} in its place", name))
		}
	}
	errs = append(errs, auth.CheckHost(c.Headers))
	for _, tag := range c.Tags {
		if !hasAny(d.Tags, tag) {
			errs = append(errs, suggest.Unknown("tag", tag, d.Tags))
		}
	}
	var routes []string
	for _, op := range d.Operations {
		routes = append(routes, op.Route())
	}
	for _, route := range slices.Sorted(maps.Keys(c.Rename)) {
		errs = append(errs, suggest.Check("route", route, routes))
		if name := c.Rename[route]; name == "" || name != legalName(name) || len(name) > maxName {
			errs = append(errs, fmt.Errorf("the name %q must be 1 to %d letters, digits, _ or -, "+
				"and start with a letter or _", name, maxName))
		}
	}
	return errors.Join(errs...)
}

func hasAny(texts []string, wanted ...string) bool {
	return slices.ContainsFunc(wanted, func(w string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(text, w) })
	})
}

// selector returns the test for whether an operation, as the document has it, is selected.
func (c Config) selector(all []Operation) func(Operation) bool {
	routes := map[string]bool{}
	for _, op := range all {
		routes[op.Route()] = true
	}
	allowed := matcher(c.Allow, routes)
	denied := c.denier()
	return func(op Operation) bool {
		name := cmp.Or(c.Rename[op.Route()], op.Name)
		isTagged := len(c.Tags) == 0 || hasAny(op.Tags, c.Tags...)
		isAllowed := len(c.Allow) == 0 || allowed(op.Route(), name)
		return isTagged && isAllowed && !denied(op.Route(), name, op.Name, op.ID, legalName(op.ID))
	}
}

// A match tests an operation by its route, and by any of its names.
type match func(route string, names ...string) bool

// denier ignores letter case, since a pattern that misses leaves the operation to the model.
func (c Config) denier() match {
	denied := matcher(lowerCase(c.Deny), nil)
	return func(route string, names ...string) bool { return denied(strings.ToLower(route), lowerCase(names)...) }
}

func lowerCase(texts []string) (lower []string) {
	for _, text := range texts {
		lower = append(lower, strings.ToLower(text))
	}
	return lower
}

// matcher takes the patterns in literal as they are, since a path may have a * of its own.
func matcher(patterns []string, literal map[string]bool) match {
	var names, routes []*regexp.Regexp
	exact := map[string]bool{}
	for _, pattern := range patterns {
		if literal[pattern] {
			exact[pattern] = true
			continue
		}
		quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?"))
		expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(quoted)
		compiled := regexp.MustCompile("(?s)^" + expression + "$")
		if strings.Contains(pattern, " ") {
			routes = append(routes, compiled)
		} else {
			names = append(names, compiled)
		}
	}
	matches := func(list []*regexp.Regexp, text string) bool {
		return slices.ContainsFunc(list, func(pattern *regexp.Regexp) bool { return pattern.MatchString(text) })
	}
	matchesName := func(name string) bool { return name != "" && matches(names, name) }
	return func(route string, known ...string) bool {
		return exact[route] || matches(routes, route) || slices.ContainsFunc(known, matchesName)
	}
}
