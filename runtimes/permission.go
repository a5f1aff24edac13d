package runtimes

import (
	"context"
	"encoding/json"
)

// A PermissionRequest is an agent asking to use a tool or, where Questions is
// set, asking the user something. The agent waits for the [Decision].
type PermissionRequest struct {
	// ID is unique in the run. It is the tool call's id, unless that call has
	// asked before; ToolID always is.
	ID       string             `json:"id"`
	ToolID   string             `json:"toolId,omitempty"`
	ToolName string             `json:"toolName"`
	Prompt   string             `json:"prompt"`
	Input    json.RawMessage    `json:"input"`
	Options  []PermissionOption `json:"options"`
	Preview
	Questions []Question `json:"questions,omitempty"`
}

// A PermissionOption is one way to answer a request.
type PermissionOption struct {
	OptionID string     `json:"optionId"`
	Kind     OptionKind `json:"kind"`
	Label    string     `json:"label"`
}

// An OptionKind is a kind of decision. An "always" holds for that tool for the
// rest of the session, and is never written to the agent's settings.
type OptionKind string

// The kinds of decision.
const (
	AllowOnce    OptionKind = "allow_once"
	AllowAlways  OptionKind = "allow_always"
	RejectOnce   OptionKind = "reject_once"
	RejectAlways OptionKind = "reject_always"
)

// A Question is answered with the labels of its choices, or with free text.
type Question struct {
	ID       string   `json:"id"`
	Header   string   `json:"header,omitempty"`
	Text     string   `json:"question"`
	Choices  []Choice `json:"options"`
	Multiple bool     `json:"multiSelect"`
}

// A Choice is a suggested answer.
type Choice struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// A Decision answers a request. The zero value denies it.
type Decision struct {
	Kind OptionKind `json:"kind"`
	// Reason tells the agent why it was denied.
	Reason string `json:"reason,omitempty"`
	// Answers holds the answers to a request's questions, by their IDs.
	Answers map[string][]string `json:"answers,omitempty"`
}

// Allowed reports whether the agent may go ahead.
func (d Decision) Allowed() bool { return d.Kind == AllowOnce || d.Kind == AllowAlways }

// A PermissionFunc decides a request. Each call has its own goroutine, and must
// return once ctx ends, which it does when the request is settled another way.
type PermissionFunc func(ctx context.Context, request PermissionRequest) Decision

// AwaitAnswer is a [PermissionFunc] for programs that watch for
// [PermissionRequest] events and decide with [Run.Answer].
func AwaitAnswer(ctx context.Context, _ PermissionRequest) Decision {
	<-ctx.Done()
	return withdrawn
}
