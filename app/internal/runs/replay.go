package runs

import (
	"cmp"
	"context"
	"slices"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// mostImported bounds what a chat shows of the agent's own transcript, which can be far too long.
const mostImported = 300

// A storedChat is a session with its stored runs and messages.
type storedChat struct {
	history.Session
	Runs     []store.Run
	Messages []store.Message
}

// forChat returns a session with all that Paddock ran, and the end of what it imported.
func (l Launcher) forChat(ctx context.Context, id string) (t storedChat, err error) {
	if t.Session, err = l.history.Find(ctx, id); err != nil {
		return t, err
	}
	if t.Runs, err = l.store.Runs(ctx, t.ID); err != nil {
		return t, err
	}
	t.Messages, err = l.store.Messages(ctx, t.ID, store.Page{Limit: mostImported + 1, AllRuns: true})
	if err != nil {
		return t, err
	}
	isImported := func(m store.Message) bool { return m.RunID == "" }
	imported := 0
	for _, m := range t.Messages {
		if isImported(m) {
			imported++
		}
	}
	if imported <= mostImported {
		return t, nil
	}
	total, err := l.store.CountImported(ctx, t.ID)
	leftOut := "earlier messages" // Those of a fork's parent are not counted.
	if total > mostImported {
		leftOut = plural.Count(total-mostImported, "earlier message")
	}
	oldest := slices.IndexFunc(t.Messages, isImported)
	t.Messages = slices.Insert(slices.Delete(t.Messages, oldest, oldest+1), 0, store.Message{
		ID: "earlier", Role: runtimes.RoleSystem, Kind: store.KindNotice,
		Text: "Left out here, and shown in History: " + leftOut + ".",
	})
	return t, err
}

// undoneNotice opens the answer of a turn that the user took back.
var undoneNotice = runtimes.Notice{Code: "undone", Message: "Undone: this turn was taken back, and the agent no longer has it."}

// replay turns a transcript back into events, so that a face shows the past and
// the present by one fold. Each run starts with its prompt, as a UserInput.
func (l Launcher) replay(ctx context.Context, t storedChat, exceptRun string) ([]runtimes.Event, error) {
	events, runs := []runtimes.Event{}, map[string]store.Run{}
	for _, run := range t.Runs {
		runs[run.ID] = run
	}
	var turn, undoneTurn string
	endTurn := func() {
		if run, recorded := runs[turn]; recorded {
			events = append(events, runtimes.Event{RunID: turn, Body: run.Usage})
		}
		if status := cmp.Or(runs[turn].Status, runtimes.StatusCompleted); turn != "" && status != store.StatusRunning {
			events = append(events, runtimes.Event{RunID: turn, Body: runtimes.Done{Status: status}})
		}
	}
	for _, message := range t.Messages {
		if message.Subagent != "" || message.RunID == exceptRun && exceptRun != "" {
			continue
		}
		// In the agent's own transcript, each prompt starts what stands for a run.
		_, inRun := runs[turn]
		if next := cmp.Or(message.RunID, message.ID); next != turn && (message.RunID != "" || message.Role == runtimes.RoleUser || inRun || turn == "") {
			endTurn()
			turn = next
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
	endTurn()
	return events, nil
}
