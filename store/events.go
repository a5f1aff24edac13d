package store

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// This file has both directions: from an event to a stored message, and back.

// draftOf returns the message that an event starts, or nil if it is not stored as one.
func draftOf(event runtimes.Event) *draft {
	d := &draft{role: runtimes.RoleSystem, kind: KindText, parentID: event.ParentID, at: now()}
	var text string
	switch body := event.Body.(type) {
	case runtimes.UserInput:
		d.role = runtimes.RoleUser
		d.images = body.Images
		text = body.Text
	case runtimes.TextDelta:
		d.role = runtimes.RoleAssistant
		text = body.Text
	case runtimes.ReasoningDelta:
		d.role = runtimes.RoleReasoning
		text = body.Text
	case runtimes.ToolStarted:
		d.role = runtimes.RoleTool
		d.kind = KindToolCall
		d.detail = Detail{ToolName: body.Name, CallID: body.ID, Input: body.Input, Preview: body.Preview}
		text = transcript.CallText(body.Input, body.Command)
	case runtimes.ToolFinished:
		d.role = runtimes.RoleTool
		d.kind = KindToolResult
		d.detail = Detail{CallID: body.ID, Failed: body.Error}
		text = body.Output
	case runtimes.PermissionDenied:
		d.kind = KindDenial
		d.detail = Detail{ToolName: body.ToolName, CallID: body.ID}
		text = body.Reason
	case runtimes.Notice:
		d.kind = KindNotice
		d.detail = Detail{Code: body.Code}
		text = body.Message
	case runtimes.Failure:
		d.kind = KindError
		d.detail = Detail{Code: string(body.Error.Code), Fix: body.Error.Fix}
		d.replay = replayDetail{QuotaSpent: body.Error.QuotaSpent, ResetsAt: body.Error.ResetsAt}
		text = body.Error.Message
	case runtimes.PermissionRequest, runtimes.PermissionResolved, runtimes.Plan, runtimes.Context:
		doc, err := json.Marshal(runtimes.Event{Body: body})
		if err != nil {
			return nil
		}
		d.kind = KindEvent
		d.replay = replayDetail{Event: doc}
	default:
		return nil
	}
	d.text = []byte(text)
	return d
}

// Event turns a message back into the event that it came from, with a prompt's images.
// A text is one delta. An imported message has no RunID.
func (s *Store) Event(ctx context.Context, m Message) (runtimes.Event, error) {
	event := runtimes.Event{RunID: m.RunID, ParentID: m.ParentID}
	var err error
	switch {
	case m.Role == runtimes.RoleUser:
		input := runtimes.UserInput{Text: m.Text}
		if m.ImageCount > 0 {
			input.Images, err = s.Images(ctx, m.ID)
		}
		event.Body = input
	case m.Role == runtimes.RoleReasoning:
		event.Body = runtimes.ReasoningDelta{Text: m.Text, PartID: m.ID}
	case m.Kind == KindToolCall:
		event.Body = runtimes.ToolStarted{ID: m.CallID, Name: m.ToolName, Input: m.Input, Preview: m.Preview}
	case m.Kind == KindToolResult:
		event.Body = runtimes.ToolFinished{ID: m.CallID, Output: m.Text, Error: m.Failed}
	case m.Kind == KindDenial:
		event.Body = runtimes.PermissionDenied{ID: m.CallID, ToolName: m.ToolName, Reason: m.Text}
	case m.Kind == KindNotice:
		event.Body = runtimes.Notice{Code: m.Code, Message: m.Text}
	case m.Kind == KindError:
		event.Body = runtimes.Failure{Error: runtimes.Error{
			Code: runtimes.ErrorCode(m.Code), Message: m.Text, Fix: m.Fix,
			QuotaSpent: m.replay.QuotaSpent, ResetsAt: m.replay.ResetsAt,
		}}
	case m.Kind == KindEvent:
		var stored runtimes.Event
		if err := json.Unmarshal(m.replay.Event, &stored); err != nil {
			return event, fmt.Errorf("read the message %s: %w", m.ID, ErrDamaged)
		}
		event.Body = stored.Body
	default:
		event.Body = runtimes.TextDelta{Text: m.Text, PartID: m.ID}
	}
	return event, err
}
