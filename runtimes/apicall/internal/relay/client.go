package relay

import (
	"cmp"
	"context"
	"encoding/gob"
	"os"
	"time"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// grace lets a cancelled worker say which tokens were spent.
const grace = time.Second

// API implements [provider.API] with a worker for each call.
type API struct {
	Provider string
	// Worker is the path of the paddock command, or empty if none was found.
	Worker string
}

// Stream implements [provider.API].
func (a API) Stream(ctx context.Context, at provider.Endpoint, request provider.Request, reply *provider.Reply) error {
	outcome, err := a.run(ctx, at, callOf(request), func(p piece) {
		reply.Reasoning(p.Reasoning)
		reply.Text(p.Text)
		if p.EndPart {
			reply.EndPart()
		}
	})
	if err != nil {
		return err
	}
	outcome.Reply.Text = reply.Text
	outcome.Reply.Reasoning = reply.Reasoning
	outcome.Reply.EndPart = reply.EndPart
	*reply = outcome.Reply
	return outcome.err()
}

// Models implements [provider.API].
func (a API) Models(ctx context.Context, at provider.Endpoint) ([]doctor.Model, error) {
	outcome, err := a.run(ctx, at, call{ListModels: true}, func(piece) {})
	if err != nil {
		return nil, err
	}
	return outcome.Models, outcome.err()
}

func (a API) run(ctx context.Context, at provider.Endpoint, c call, take func(piece)) (*result, error) {
	if a.Worker == "" {
		return nil, workerError("is neither beside this program nor on PATH")
	}
	worker, err := proc.Start(ctx, proc.Spec{Path: a.Worker, Args: []string{Command}, Env: os.Environ(), Grace: grace})
	if err != nil {
		return nil, cmp.Or(ctx.Err(), workerError("did not start: "+err.Error()))
	}
	defer worker.Wait()
	defer func() { _ = worker.Stdin.Close() }()

	c.Provider, c.BaseURL, c.Key, c.Environ = a.Provider, at.BaseURL, at.Key, at.Environ
	err = gob.NewEncoder(worker.Stdin).Encode(c)
	stop := context.AfterFunc(ctx, func() { _ = worker.Stdin.Close() })
	defer stop()
	pieces := gob.NewDecoder(worker.Stdout)
	for err == nil {
		var p piece
		err = pieces.Decode(&p)
		if p.Result != nil {
			return p.Result, nil
		}
		take(p)
	}
	worker.Kill()
	return nil, cmp.Or(ctx.Err(), workerError("ended without an answer"))
}

func workerError(what string) error {
	return &provider.BrokenCall{
		Message: "The window calls model APIs through the paddock command, which " + what + ".",
		Fix:     "Install Paddock again.",
	}
}
