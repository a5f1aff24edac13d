package runtimes

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	fastjson "github.com/go-json-experiment/json/v1" // As encoding/json, in half the time.
)

// envelope holds the members that every event's JSON has.
type envelope struct {
	Type     string `json:"type"`
	RunID    string `json:"runId"`
	ParentID string `json:"parentId,omitempty"`
}

// An unknownBody is an event of a later version, kept whole.
type unknownBody struct {
	name string
	doc  json.RawMessage
}

func (u unknownBody) eventType() string { return u.name }

// MarshalJSON implements [json.Marshaler].
func (e Event) MarshalJSON() ([]byte, error) {
	if unknown, ok := e.Body.(unknownBody); ok {
		return slices.Clone(unknown.doc), nil
	}
	head, err := json.Marshal(envelope{Type: e.Type(), RunID: e.RunID, ParentID: e.ParentID})
	if err != nil {
		return nil, err
	}
	fields, err := json.Marshal(e.Body)
	if err != nil {
		return nil, err
	}
	head[len(head)-1] = ','
	return append(head, fields[1:]...), nil
}

// UnmarshalJSON is the inverse of MarshalJSON. An event of a type that this version
// doesn't know gets a body that marshals back unchanged.
func (e *Event) UnmarshalJSON(doc []byte) error {
	var head envelope
	if err := fastjson.Unmarshal(doc, &head); err != nil {
		return err
	}
	if head.Type == "" {
		return errors.New("the event has no type")
	}
	body, err := decodeBody(head.Type, doc)
	if err != nil {
		return fmt.Errorf("read a %s event: %w", head.Type, err)
	}
	*e = Event{RunID: head.RunID, ParentID: head.ParentID, Body: body}
	return nil
}

func decodeBody(name string, doc []byte) (Body, error) {
	if decode := decoders[name]; decode != nil {
		return decode(doc)
	}
	return unknownBody{name: name, doc: slices.Clone(doc)}, nil
}

var decoders = map[string]func([]byte) (Body, error){
	"session_started":     decodeAs[SessionStarted],
	"text_delta":          decodeAs[TextDelta],
	"reasoning_delta":     decodeAs[ReasoningDelta],
	"user_input":          decodeAs[UserInput],
	"tool_started":        decodeAs[ToolStarted],
	"tool_finished":       decodeAs[ToolFinished],
	"permission_request":  decodeAs[PermissionRequest],
	"permission_resolved": decodeAs[PermissionResolved],
	"permission_denied":   decodeAs[PermissionDenied],
	"usage":               decodeAs[Usage],
	"context":             decodeAs[Context],
	"quota":               decodeAs[Quota],
	"plan":                decodeAs[Plan],
	"notice":              decodeAs[Notice],
	"error":               decodeAs[Failure],
	"done":                decodeAs[Done],
}

func decodeAs[T Body](doc []byte) (Body, error) {
	var body T
	err := fastjson.Unmarshal(doc, &body)
	return body, err
}
