// Package auth puts a key on an HTTP request, as a config's "auth" says.
package auth

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/paddock-app/paddock/internal/suggest"
)

// The types of an Auth.
const (
	Bearer = "bearer"
	Header = "header"
	Query  = "query"
	Basic  = "basic"
)

// An Auth names secrets, and holds none. A nil one sends nothing.
type Auth struct {
	Type    string `json:"type"`
	Name    string `json:"name,omitempty"`
	Env     string `json:"env,omitempty"`
	UserEnv string `json:"user_env,omitempty"`
	PassEnv string `json:"pass_env,omitempty"`
}

// Is reports whether it has this type, in any letter case.
func (a *Auth) Is(kind string) bool { return a != nil && strings.EqualFold(a.Type, kind) }

// Check accepts one of the given types, with all that the type needs.
func (a *Auth) Check(kinds ...string) error {
	if a == nil {
		return nil
	}
	switch err := suggest.Check("type", strings.ToLower(a.Type), kinds); {
	case err != nil:
		return fmt.Errorf("auth: %w", err)
	case a.Is(Basic) && (a.UserEnv == "" || a.PassEnv == ""):
		return errors.New(`auth: "basic" needs user_env and pass_env, the names of two secrets`)
	case !a.Is(Basic) && a.Env == "":
		return fmt.Errorf("auth: %q needs env, the name of a secret", a.Type)
	case a.Is(Header) && !httpguts.ValidHeaderFieldName(a.Name):
		return errors.New(`auth: "header" needs name, the name of a header`)
	case a.Is(Query) && a.Name == "":
		return errors.New(`auth: "query" needs name, the name of a parameter`)
	}
	return nil
}

// SecretNames returns the names of the secrets that it sends.
func (a *Auth) SecretNames() []string {
	switch {
	case a == nil:
		return nil
	case a.Is(Basic):
		return []string{a.UserEnv, a.PassEnv}
	default:
		return []string{a.Env}
	}
}

// Takes reports whether the key goes in this header or query parameter.
func (a *Auth) Takes(in, name string) bool {
	if a.Is(Bearer) || a.Is(Basic) {
		return in == Header && strings.EqualFold(name, "Authorization")
	}
	return a.Is(in) && strings.EqualFold(a.Name, name)
}

// Apply puts the key on the request, and returns it in the form in which it was
// sent, since a server may say that back.
func (a *Auth) Apply(request *http.Request, secret func(name string) string) (sent string) {
	switch {
	case a.Is(Bearer):
		sent = secret(a.Env)
		request.Header.Set("Authorization", "Bearer "+sent)
	case a.Is(Header):
		sent = secret(a.Env)
		request.Header.Set(a.Name, sent)
	case a.Is(Query):
		escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
		sent = escape(secret(a.Env))
		request.URL.RawQuery = strings.TrimPrefix(request.URL.RawQuery+"&"+escape(a.Name)+"="+sent, "&")
	case a.Is(Basic):
		sent = base64.StdEncoding.EncodeToString([]byte(secret(a.UserEnv) + ":" + secret(a.PassEnv)))
		request.Header.Set("Authorization", "Basic "+sent)
	}
	return sent
}
