package termchat

import (
	"maps"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
)

// seen counts what a thread has had of each run: the bytes of its text, and its other events.
// The scrollback can't be taken back, so after a new snapshot only the rest may be added.
// A replay has other ids and pieces than the live events had, but the same totals.
type seen map[seenKey]int

type seenKey struct{ runID, parentID, kind string }

func keyOf(event runtimes.Event) seenKey {
	key := seenKey{runID: event.RunID, parentID: event.ParentID, kind: event.Type()}
	if notice, ok := event.Body.(runtimes.Notice); ok {
		key.kind += " " + notice.Code
	}
	return key
}

func textOf(event runtimes.Event) (delta runtimes.TextDelta, ok bool) {
	if reasoning, ok := event.Body.(runtimes.ReasoningDelta); ok {
		return runtimes.TextDelta(reasoning), true
	}
	delta, ok = event.Body.(runtimes.TextDelta)
	return delta, ok
}

func (s seen) note(event runtimes.Event) {
	if delta, ok := textOf(event); ok {
		s[keyOf(event)] += len(delta.Text)
	} else {
		s[keyOf(event)]++
	}
}

// unseen returns what is new among all the events of a session.
func (s seen) unseen(events []runtimes.Event) (fresh []runtimes.Event) {
	left := maps.Clone(s)
	done := runtimes.Event{Body: runtimes.Done{}}.Type()
	for _, event := range events {
		if s[seenKey{runID: event.RunID, kind: done}] > 0 {
			continue
		}
		key := keyOf(event)
		delta, isText := textOf(event)
		switch {
		case left[key] == 0:
			fresh = append(fresh, event)
		case !isText:
			left[key]--
		case left[key] >= len(delta.Text):
			left[key] -= len(delta.Text)
		default:
			delta.Text = strings.ToValidUTF8(delta.Text[left[key]:], "")
			delta.Replace = false
			left[key] = 0
			if _, isAnswer := event.Body.(runtimes.TextDelta); isAnswer {
				event.Body = delta
			} else {
				event.Body = runtimes.ReasoningDelta(delta)
			}
			fresh = append(fresh, event)
		}
	}
	return fresh
}
