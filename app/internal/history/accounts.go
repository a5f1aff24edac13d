package history

import (
	"context"
	"os"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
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

// accountEnv returns the variables that put an agent on a session's account.
func (h History) accountEnv(ctx context.Context, session Session) (map[string]string, error) {
	account, err := h.accounts.OfSession(ctx, session.ID, session.Runtime, session.Account)
	if err != nil || account.Dir == "" {
		return nil, err
	}
	runtime, _ := h.registry.Lookup(session.Runtime) // It has this account.
	holder := runtime.(runtimes.AccountHolder)
	variable, _ := holder.ConfigFolder()
	env := map[string]string{variable: account.Dir}
	for _, name := range holder.OtherLogins(account.Dir) {
		if os.Getenv(name) != "" {
			env[name] = ""
		}
	}
	return env, nil
}
