package runs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// mostImported bounds what a chat shows of the agent's own transcript, which can be far too long.
const mostImported = 300

// A record is what is stored of a session.
type record struct {
	runs     []store.Run
	messages []store.Message
}

// forChat returns all that Paddock ran of a session, and the end of what it imported.
func (l Launcher) forChat(ctx context.Context, id string) (t record, err error) {
	// The runs come first: one that has ended by then has all of its messages.
	if t.runs, err = l.store.Runs(ctx, id); err != nil {
		return t, err
	}
	if t.messages, err = l.store.Messages(ctx, id, store.Page{Limit: mostImported + 1, AllRuns: true}); err != nil {
		return t, err
	}
	isImported := func(m store.Message) bool { return m.RunID == "" && m.ParentID == "" }
	imported := 0
	for _, m := range t.messages {
		if isImported(m) {
			imported++
		}
	}
	if imported <= mostImported {
		return t, nil
	}
	total, err := l.store.CountImported(ctx, id)
	leftOut := "earlier messages" // Those of a fork's parent are not counted.
	if total > mostImported {
		leftOut = plural.Count(total-mostImported, "earlier message")
	}
	t.messages[slices.IndexFunc(t.messages, isImported)] = store.Message{
		ID: "earlier", Role: runtimes.RoleSystem, Kind: store.KindNotice,
		Text: "Left out here, and shown in History: " + leftOut + ".",
	}
	return t, err
}

// undoneNotice opens the answer of a turn that the user took back.
var undoneNotice = runtimes.Notice{
	Code: "undone", Message: "Undone: this turn was taken back, and the agent no longer has it.",
}

// replay turns a transcript back into events, so that a face shows the past and
// the present by one fold. Each turn starts with its prompt, as a UserInput.
func (l Launcher) replay(ctx context.Context, t record, skips func(runID string) bool) ([]runtimes.Event, error) {
	events, runs := []runtimes.Event{}, map[string]store.Run{}
	for _, run := range t.runs {
		runs[run.ID] = run
	}
	var turn, undoneTurn string
	for _, message := range t.messages {
		if message.Subagent != "" && message.ParentID == "" || message.RunID != "" && skips(message.RunID) {
			continue
		}
		if _, inRun := runs[turn]; beginsTurn(message, turn, inRun) {
			events = append(events, endOfTurn(turn, runs)...)
			turn = cmp.Or(message.RunID, message.ID)
		}
		event, err := l.store.Event(ctx, message)
		if err != nil {
			return nil, err
		}
		event.RunID = turn
		events = append(events, event)
		if message.Undone && undoneTurn != turn {
			undoneTurn = turn
			events = append(events, runtimes.Event{RunID: turn, Body: undoneNotice})
		}
	}
	return append(events, endOfTurn(turn, runs)...), nil
}

// beginsTurn takes each prompt of an agent's own transcript for the start of a run.
func beginsTurn(message store.Message, turn string, inRun bool) bool {
	switch {
	case message.RunID != "":
		return message.RunID != turn
	case message.ParentID != "":
		return turn == ""
	default:
		return message.Role == runtimes.RoleUser || inRun || turn == ""
	}
}

func endOfTurn(turn string, runs map[string]store.Run) (events []runtimes.Event) {
	run, recorded := runs[turn]
	if recorded {
		events = append(events, runtimes.Event{RunID: turn, Body: run.Usage})
	}
	if status := cmp.Or(run.Status, runtimes.StatusCompleted); turn != "" && status != store.StatusRunning {
		events = append(events, runtimes.Event{RunID: turn, Body: runtimes.Done{Status: status}})
	}
	return events
}

// promptOfTurn takes a turn's id as replay gives it, and also returns when the turn began.
func (l Launcher) promptOfTurn(ctx context.Context, sessionID, turnID string) (store.Message, time.Time, error) {
	t, err := l.forChat(ctx, sessionID)
	if err != nil {
		return store.Message{}, time.Time{}, err
	}
	i := slices.IndexFunc(t.messages, func(m store.Message) bool { return m.RunID == turnID || m.ID == turnID })
	if i < 0 || t.messages[i].Timestamp.IsZero() {
		return store.Message{}, time.Time{}, problem.Invalidf("the session has no such turn to fork from")
	}
	prompt := t.messages[i]
	if run := slices.IndexFunc(t.runs, func(r store.Run) bool { return r.ID == turnID }); run >= 0 {
		return prompt, t.runs[run].StartedAt, nil
	}
	return prompt, prompt.Timestamp, nil
}
