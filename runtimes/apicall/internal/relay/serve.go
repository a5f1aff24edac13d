package relay

import (
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"net/url"

	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
)

// Serve is the worker's side of one call.
func Serve(in io.Reader, out io.Writer, apiOf func(name string) provider.API) {
	var c call
	if gob.NewDecoder(in).Decode(&c) != nil {
		return
	}
	address, err := url.Parse(c.BaseURL)
	if err != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, in)
		cancel()
	}()

	pieces := gob.NewEncoder(out)
	send := func(p piece) { _ = pieces.Encode(p) } // A caller that is gone has closed stdin too.
	outcome := result{Reply: provider.Reply{
		Text:      func(text string) { send(piece{Text: text}) },
		Reasoning: func(text string) { send(piece{Reasoning: text}) },
		EndPart:   func() { send(piece{EndPart: true}) },
	}}
	err = c.make(ctx, apiOf(c.Provider), &outcome)
	outcome.setError(err, address.Host)
	send(piece{Result: &outcome})
}

func (c call) make(ctx context.Context, api provider.API, outcome *result) error {
	if api == nil {
		return fmt.Errorf("this paddock has no provider %q", c.Provider)
	}
	at, err := provider.NewEndpoint(c.BaseURL, c.Environ)
	if err != nil {
		return err
	}
	at.Key = c.Key
	if c.ListModels {
		outcome.Models, err = api.Models(ctx, at)
		return err
	}
	return api.Stream(ctx, at, c.request(), &outcome.Reply)
}
