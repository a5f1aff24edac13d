// Package relay makes a provider's calls in a worker process. The worker reads one call from
// its stdin, and writes the pieces of the reply and then a result. Closing its stdin cancels
// the call.
package relay

import (
	"errors"
	"time"

	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// Command is the argument that makes the paddock command a worker.
const Command = "model-api-worker"

// The messages are in gob's encoding, since a model's tool arguments may not be valid JSON.
// Gob drops a pointer to a zero, so each optional number has a flag beside it.

type call struct {
	Provider     string
	BaseURL, Key string
	Environ      []string
	// ListModels asks for the models, in place of a reply to Request.
	ListModels bool

	Request                           provider.Request
	HasTemperature, HasThinkingBudget bool
}

func callOf(request provider.Request) call {
	return call{
		Request: request, HasTemperature: request.Temperature != nil, HasThinkingBudget: request.ThinkingBudget != nil,
	}
}

func (c call) request() provider.Request {
	request := c.Request
	request.Temperature = restored(request.Temperature, c.HasTemperature)
	request.ThinkingBudget = restored(request.ThinkingBudget, c.HasThinkingBudget)
	return request
}

// A piece has one of its fields. The last has a result.
type piece struct {
	Text, Reasoning string
	EndPart         bool
	Result          *result
}

type result struct {
	Reply  provider.Reply
	Models []doctor.Model

	Refusal       *provider.StatusError
	HasRetryAfter bool
	Broken        *provider.BrokenCall
}

func (r *result) setError(err error, host string) {
	if refusal, ok := errors.AsType[*provider.StatusError](err); ok {
		r.Refusal = refusal
		r.HasRetryAfter = refusal.RetryAfter != nil
	} else if err != nil {
		r.Broken = provider.Broken(err, host)
	}
}

func (r *result) err() error {
	switch {
	case r.Refusal != nil:
		r.Refusal.RetryAfter = restored(r.Refusal.RetryAfter, r.HasRetryAfter)
		return r.Refusal
	case r.Broken != nil:
		return r.Broken
	default:
		return nil
	}
}

func restored[T float64 | int32 | time.Duration](number *T, wasSet bool) *T {
	if wasSet && number == nil {
		return new(T)
	}
	return number
}
