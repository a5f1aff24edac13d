package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

var interruption = runtimes.Error{
	Code: runtimes.CodeProcessError, Message: "The Paddock that owned this run ended unexpectedly.",
	Fix: "Resume the session to go on.",
}

func sessionOfRun(runID string) string { return runID[:max(0, strings.LastIndex(runID, ":run"))] }

// storedRun returns a run that has ended as its watcher had it, with each text in one piece.
func (l Launcher) storedRun(ctx context.Context, run store.Run) ([]runtimes.Event, Ending, error) {
	session, err := l.store.Session(ctx, run.SessionID)
	if err != nil {
		return nil, Ending{}, err
	}
	t, err := l.forChat(ctx, session.ID)
	if err != nil {
		return nil, Ending{}, err
	}
	t.messages = slices.DeleteFunc(t.messages, func(m store.Message) bool { return m.RunID != run.ID })
	events, err := l.replay(ctx, t, func(string) bool { return false })
	if err != nil {
		return nil, Ending{}, err
	}
	started := runtimes.SessionStarted{
		SessionID: session.ID, NativeID: session.NativeID, Model: cmp.Or(run.Usage.Model, run.Model),
	}
	events = asWatched(events, run, started)
	result, err := l.store.Result(ctx, run.ID)
	if errors.Is(err, store.ErrNotFound) {
		result, err = resultOf(run, events), nil
	}
	prose := run.Usage.Tokens() > 0 || session.NativeID != ""
	return events, Ending{
		Result: result, Usage: result.Usage, Error: result.Error,
		Target: cmp.Or(session.Agent, session.Runtime), Resumable: prose, Prose: prose,
	}, err
}

// asWatched puts the start of the run in the place of its prompt, and its failure last.
func asWatched(replayed []runtimes.Event, run store.Run, started runtimes.SessionStarted) []runtimes.Event {
	events := []runtimes.Event{{RunID: run.ID, Body: started}}
	var last []runtimes.Body
	for _, event := range replayed[min(1, len(replayed)):] {
		switch body := event.Body.(type) {
		case runtimes.Done:
		case runtimes.Failure:
			last = append(last, body)
		case runtimes.Usage:
			if body.Tokens() > 0 || body.CostUSD != nil {
				events = append(events, event)
			}
		default:
			events = append(events, event)
		}
	}
	done := runtimes.Done{Status: run.Status}
	if run.Status == store.StatusInterrupted {
		last = append(last, runtimes.Failure{Error: interruption})
		done.Status = runtimes.StatusFailed
	}
	for _, body := range append(last, done) {
		events = append(events, runtimes.Event{RunID: run.ID, Body: body})
	}
	return events
}

// resultOf folds the events of a run whose own result was not saved.
func resultOf(run store.Run, events []runtimes.Event) runtimes.Result {
	result := runtimes.Result{
		SessionID: run.SessionID, Usage: run.Usage, TokensUsed: run.Usage.Tokens(), CostUSD: run.Usage.CostUSD,
		Structured: map[string]any{}, FilesChanged: []string{}, Errors: []string{},
		PermissionDenials: []runtimes.Denial{},
	}
	if run.Usage.CostUSD != nil {
		result.CostSource = &run.Usage.CostSource
	}
	for _, event := range events {
		switch body := event.Body.(type) {
		case runtimes.TextDelta:
			if event.ParentID == "" {
				result.Output = body.Text
			}
		case runtimes.PermissionDenied:
			result.PermissionDenials = append(result.PermissionDenials, runtimes.Denial{ToolName: body.ToolName})
		case runtimes.Failure:
			result.Error, result.ErrorCode = &body.Error, &body.Error.Code
			result.Errors = append(result.Errors, string(body.Error.Code)+": "+body.Error.Message)
		case runtimes.Done:
			result.Status = body.Status
			result.Success = body.Status == runtimes.StatusCompleted
		}
	}
	return result
}
