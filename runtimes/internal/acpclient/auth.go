package acpclient

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// signInWait bounds a sign-in, in which the agent may wait for a browser.
const signInWait = 2 * time.Minute

type authMethod struct {
	ID, Name, Type string
	// Vars are those that a method of the type env_var reads.
	Vars []struct {
		Name     string
		Optional bool
	}
	Meta struct {
		Type     string
		Terminal json.RawMessage `json:"terminal-auth"`
	} `json:"_meta"`
}

// callable reports whether "authenticate" takes the method, and has what it needs.
func (m authMethod) callable(environ []string) bool {
	for _, variable := range m.Vars {
		if !variable.Optional && proc.Getenv(environ, variable.Name) == "" {
			return false
		}
	}
	return m.Type != "terminal" && m.Meta.Type != "terminal" && !given(m.Meta.Terminal)
}

// callSignedIn signs in and calls again, if the agent answers that this is required.
func (c *client) callSignedIn(ctx context.Context, methods []authMethod, call func() error) error {
	err := call()
	refusal, _ := errors.AsType[*agentcli.RPCError](err)
	if refusal == nil || refusal.Code != codeAuthRequired || !c.Untested {
		return err
	}
	methods = slices.DeleteFunc(methods, func(m authMethod) bool { return !m.callable(c.turn.Environ) })
	if len(methods) == 0 {
		return err
	}
	method, err := c.chooseMethod(methods, refusal.Message)
	if err == nil {
		err = c.authenticate(ctx, method)
	}
	if err != nil {
		return err
	}
	return call()
}

// chooseMethod does not guess among several, since the method may decide who pays.
func (c *client) chooseMethod(methods []authMethod, refusal string) (string, error) {
	var ids []string
	for _, method := range methods {
		ids = append(ids, method.ID)
	}
	if chosen, _ := c.turn.Config["auth_method"].(string); chosen != "" {
		return chosen, suggest.Check("auth_method", chosen, ids)
	}
	if len(ids) == 1 {
		return ids[0], nil
	}
	fix := c.agent.SignIn + " Or set the config's auth_method to one of: " + strings.Join(ids, ", ") + "."
	return "", &runtimes.Error{Code: runtimes.CodeAuth, Message: refusal, Fix: fix}
}

func (c *client) authenticate(ctx context.Context, method string) error {
	timer := time.AfterFunc(signInWait, func() {
		c.fail(c.agent.APIFailure(http.StatusUnauthorized, c.agent.Name+" did not finish signing in."))
	})
	defer timer.Stop()
	err := c.rpc.Call("authenticate", agentcli.Object{"methodId": method}, nil)
	if refusal, ok := errors.AsType[*agentcli.RPCError](err); ok && ctx.Err() == nil {
		return c.agent.APIFailure(http.StatusUnauthorized, c.agent.Name+" could not sign in: "+refusal.Message)
	}
	return err
}
