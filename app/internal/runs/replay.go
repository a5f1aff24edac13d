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

// forChat returns a session with all that Paddock ran, and the end of what it imported.
func (l Launcher) forChat(ctx context.Context, id string) (history.Transcript, error) {
	t, err := l.history.Show(ctx, id, store.Page{Limit: mostImported + 1, AllRuns: true})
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
func (l Launcher) replay(ctx context.Context, t history.Transcript, exceptRun string) ([]runtimes.Event, error) {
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
		body, err := l.bodyOf(ctx, message)
		if err != nil {
			return nil, err
		}
		events = append(events, runtimes.Event{RunID: turn, Body: body})
		if message.Undone && undoneTurn != turn {
			undoneTurn = turn
			events = append(events, runtimes.Event{RunID: turn, Body: undoneNotice})
		}
	}
	endTurn()
	return events, nil
}

func (l Launcher) bodyOf(ctx context.Context, m store.Message) (_ runtimes.Body, err error) {
	switch {
	case m.Role == runtimes.RoleUser:
		input := runtimes.UserInput{Text: m.Text}
		if m.ImageCount > 0 {
			input.Images, err = l.store.Images(ctx, m.ID)
		}
		return input, err
	case m.Role == runtimes.RoleReasoning:
		return runtimes.ReasoningDelta{Text: m.Text, PartID: m.ID}, nil
	case m.Kind == store.KindToolCall:
		return runtimes.ToolStarted{ID: m.CallID, Name: m.ToolName, Input: m.Input, Preview: m.Preview}, nil
	case m.Kind == store.KindToolResult:
		return runtimes.ToolFinished{ID: m.CallID, Output: m.Text, Error: m.Failed}, nil
	case m.Kind == store.KindDenial:
		return runtimes.PermissionDenied{ID: m.CallID, ToolName: m.ToolName, Reason: m.Text}, nil
	case m.Kind == store.KindNotice:
		return runtimes.Notice{Code: m.Code, Message: m.Text}, nil
	case m.Kind == store.KindError:
		return runtimes.Failure{Error: runtimes.Error{Code: runtimes.ErrorCode(m.Code), Message: m.Text, Fix: m.Fix}}, nil
	default:
		return runtimes.TextDelta{Text: m.Text, PartID: m.ID}, nil
	}
}
