package history

import (
	"context"
	"os"
	"strings"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store"
)

// accountPlaces returns where each named account keeps its transcripts.
func (h History) accountPlaces(ctx context.Context) ([]transcript.Place, error) {
	accounts, err := h.accounts.List(ctx)
	var places []transcript.Place
	for _, account := range accounts {
		places = append(places, transcript.AccountAt(account.Runtime, account.Name, account.Dir))
	}
	return places, err
}

// placeOf returns where a session's agent keeps its own state.
func (h History) placeOf(ctx context.Context, session Session) transcript.Place {
	account, err := h.accounts.ForRun(ctx, session.Runtime, session.Account)
	if err != nil || account.Dir == "" {
		return transcript.Place{Environ: os.Environ()}
	}
	return transcript.ConfigAt(account.Dir)
}

// accountEnv returns the variables that give an agent the config folder that a session began in.
func (h History) accountEnv(ctx context.Context, session Session) (map[string]string, error) {
	runtime, _ := h.registry.Lookup(session.Runtime) // A source need not be a runtime.
	holder, ok := runtime.(runtimes.AccountHolder)
	if !ok {
		return nil, nil
	}
	variable, _ := holder.ConfigFolder()
	if session.Account == "" {
		return h.savedAgentEnv(ctx, session.Agent, variable)
	}
	account, err := h.accounts.OfSession(ctx, session.ID, session.Runtime, session.Account)
	if err != nil {
		return nil, err
	}
	env := map[string]string{variable: account.Dir}
	for _, name := range holder.OtherLogins(account.Dir) {
		if os.Getenv(name) != "" {
			env[name] = ""
		}
	}
	return env, nil
}

// savedAgentEnv returns one variable of a saved agent, if it sets that.
func (h History) savedAgentEnv(ctx context.Context, name, variable string) (map[string]string, error) {
	agents, err := store.ListSaved[saved.Definition](ctx, h.store, saved.KindAgent)
	for _, agent := range agents {
		value, isSet := configinfo.Env(agent.Value.RuntimeConfig)[variable].(string)
		if isSet && strings.EqualFold(agent.Name, name) {
			return map[string]string{variable: value}, err
		}
	}
	return nil, err
}
