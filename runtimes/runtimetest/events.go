package runtimetest

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/paddock-app/paddock/runtimes"
)

// Bodies returns the bodies of type T among the events.
func Bodies[T runtimes.Body](events []runtimes.Event) []T {
	var bodies []T
	for _, event := range events {
		if body, ok := event.Body.(T); ok {
			bodies = append(bodies, body)
		}
	}
	return bodies
}

// CheckEvents returns how a whole run's events break the rules, if they do.
func CheckEvents(events []runtimes.Event) error {
	done := Bodies[runtimes.Done](events)
	switch {
	case len(done) != 1 || events[len(events)-1].Type() != "done":
		return errors.New("there must be exactly one done, and last")
	case len(Bodies[runtimes.SessionStarted](events)) != 1 || events[0].Type() != "session_started":
		return errors.New("there must be exactly one session_started, and first")
	}
	failed := done[0].Status == runtimes.StatusFailed || done[0].Status == runtimes.StatusTimeout
	if hasError := len(Bodies[runtimes.Failure](events)) == 1; hasError != failed {
		return errors.New("a run must have an error if, and only if, it failed or timed out")
	}
	open, parts := map[string]bool{}, map[string]string{}
	unresolved := map[string]bool{}
	for i, event := range events {
		ok := event.RunID == events[0].RunID
		text := func(delta runtimes.TextDelta) bool {
			mixed := parts[delta.PartID] != "" && parts[delta.PartID] != event.Type()
			parts[delta.PartID] = event.Type()
			return delta.Text != "" && delta.PartID != "" && utf8.ValidString(delta.Text) && !mixed
		}
		switch body := event.Body.(type) {
		case runtimes.TextDelta:
			ok = ok && text(body)
		case runtimes.ReasoningDelta:
			ok = ok && text(runtimes.TextDelta(body))
		case runtimes.ToolStarted:
			ok = ok && body.ID != "" && body.Name != "" && !open[body.ID]
			open[body.ID] = true
		case runtimes.ToolFinished:
			ok = ok && open[body.ID]
			delete(open, body.ID)
		case runtimes.PermissionRequest:
			unresolved[body.ID] = true
		case runtimes.PermissionResolved:
			ok = ok && unresolved[body.ID]
			delete(unresolved, body.ID)
		case runtimes.Usage:
			ok = ok && min(body.InputTokens, body.OutputTokens, body.CacheReadTokens, body.CacheWriteTokens) >= 0
		}
		if !ok {
			return fmt.Errorf("event %d is malformed or out of place: %s %+v", i, event.Type(), event.Body)
		}
	}
	if len(unresolved) > 0 {
		return fmt.Errorf("requests were not resolved: %v", unresolved)
	}
	if len(open) > 0 {
		return fmt.Errorf("tools did not finish: %v", open)
	}
	return nil
}
