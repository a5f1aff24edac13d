package runtimes

import (
	"context"
	"slices"
)

// memoryJournal serves one session, which does its own locking.
type memoryJournal struct {
	state    SessionState
	dir      string
	messages []Message
	current  int // Where this run's messages start.
	answer   answer
	calls    map[string]ToolStarted
}

func (j *memoryJournal) Begin(_ context.Context, start RunStart) (RunLog, error) {
	j.state.Runs++
	if j.state.Runs == 1 {
		j.state.NativeID = start.NativeID
	}
	j.state.LastDir, j.dir = j.dir, start.Dir
	j.current, j.calls = len(j.messages), map[string]ToolStarted{}
	prompt := Message{Role: RoleUser, Text: start.Input.Text + start.Mentioned, Images: start.Input.Images}
	j.messages = append(j.messages, prompt)
	return j, nil
}

func (j *memoryJournal) State() SessionState     { return j.state }
func (j *memoryJournal) Save(state SessionState) { j.state = state }

func (j *memoryJournal) Earlier(context.Context) ([]Message, error) {
	return slices.Clone(j.messages[:j.current]), nil
}

func (j *memoryJournal) Record(event Event) {
	if event.ParentID != "" {
		return
	}
	switch body := event.Body.(type) {
	case TextDelta:
		j.answer.add(body)
	case UserInput:
		j.messages = append(j.messages, Message{Role: RoleUser, Text: body.Text, Images: body.Images})
	case ToolStarted:
		j.endAnswer()
		j.calls[body.ID] = body
	case ToolFinished:
		started := j.calls[body.ID]
		delete(j.calls, body.ID)
		call := &ToolCall{ID: body.ID, Name: started.Name, Input: started.Input, Error: body.Error}
		j.messages = append(j.messages, Message{Role: RoleTool, Text: body.Output, Tool: call})
	}
}

func (j *memoryJournal) endAnswer() {
	if text := j.answer.String(); text != "" {
		j.messages = append(j.messages, Message{Role: RoleAssistant, Text: text})
	}
	j.answer = answer{}
}

func (j *memoryJournal) Close() error {
	j.endAnswer()
	return nil
}
