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

// accountVariable returns the variable that puts an agent on a session's account, and its
// value. Both are empty for the default account.
func (h History) accountVariable(ctx context.Context, session Session) (name, value string, _ error) {
	account, err := h.accounts.ForRun(ctx, session.Runtime, session.Account)
	if err != nil || account.Dir == "" {
		return "", "", err
	}
	runtime, _ := h.registry.Lookup(session.Runtime) // ForRun has found it, and that it has accounts.
	name, _ = runtime.(runtimes.AccountHolder).ConfigFolder()
	return name, account.Dir, nil
}
