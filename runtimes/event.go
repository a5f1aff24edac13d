package runtimes

import (
	"encoding/json"
	"fmt"
)

// An Event is one thing that happened in a run. Its JSON is one flat object:
// "type", "runId" and the fields of Body.
type Event struct {
	RunID string
	Body  Body
}

// A Body is one of the event types of this package, as a value. Switch on its
// type, and ignore those that you don't know.
type Body interface{ eventType() string }

// Type returns the event's name in JSON, such as "text_delta".
func (e Event) Type() string { return e.Body.eventType() }

// MarshalJSON implements [json.Marshaler].
func (e Event) MarshalJSON() ([]byte, error) {
	fields, err := json.Marshal(e.Body)
	if err != nil {
		return nil, err
	}
	runID, _ := json.Marshal(e.RunID)
	return fmt.Appendf(nil, `{"type":"%s","runId":%s,%s`, e.Type(), runID, fields[1:]), nil
}

// SessionStarted is a run's first event.
type SessionStarted struct {
	SessionID string `json:"sessionId"`
	NativeID  string `json:"nativeId,omitempty"`
	Model     string `json:"model"`
}

// TextDelta adds to a part of the answer. Its Text is never empty.
type TextDelta struct {
	Text   string `json:"text"`
	PartID string `json:"partId"`
	// Replace drops what the part held so far, because the agent retried.
	Replace bool `json:"replace,omitempty"`
}

// ReasoningDelta is a [TextDelta] for the model's reasoning.
type ReasoningDelta TextDelta

// UserInput is what [Run.Send] added to the run, once the agent has read it.
type UserInput struct {
	ID     string  `json:"id,omitempty"`
	Text   string  `json:"text"`
	Images []Image `json:"images,omitempty"`
}

// A Preview says what a tool does in a form that is the same for every agent.
type Preview struct {
	// Summary is a few words, such as a file's name.
	Summary string `json:"summary,omitempty"`
	// Command is the shell command that it runs.
	Command string `json:"command,omitempty"`
	// Diff is the change that it makes, as a unified diff.
	Diff string `json:"diff,omitempty"`
}

// ToolStarted is followed by a [ToolFinished] with the same ID.
type ToolStarted struct {
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
	Preview
}

// ToolFinished ends a tool call, also one that was denied or cut short.
type ToolFinished struct {
	ID     string `json:"id"`
	Output string `json:"output"`
	Error  bool   `json:"error"`
}

// PermissionDenied reports a denial, whether the user's or the agent's own.
type PermissionDenied struct {
	ID       string `json:"id"`
	ToolName string `json:"toolName"`
	Reason   string `json:"reason"`
}

// A Notice is worth knowing and does not end the run.
type Notice struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Codes of a [Notice] that several runtimes use.
const (
	NoticeCompacted       = "compacted"
	NoticeRetrying        = "retrying"
	NoticeProjectSkipped  = "project_config_skipped"
	NoticeOutputTruncated = "output_truncated"
	NoticeSilent          = "silent"
	NoticeWarning         = "warning"
	NoticeLog             = "log" // What the user's own code printed.
)

// Failure says why a run failed or timed out. It comes right before [Done].
type Failure struct {
	Error Error `json:"error"`
}

// Done is a run's last event.
type Done struct {
	Status Status `json:"status"`
	// ExitCode is nil where no process exited by itself.
	ExitCode *int   `json:"exitCode"`
	Signal   string `json:"signal"`
}

// A Status is how a run ended.
type Status string

// The statuses.
const (
	StatusCompleted Status = "completed"
	StatusFailed    Status = "failed"
	StatusCancelled Status = "cancelled"
	StatusTimeout   Status = "timeout"
)

func (SessionStarted) eventType() string    { return "session_started" }
func (TextDelta) eventType() string         { return "text_delta" }
func (ReasoningDelta) eventType() string    { return "reasoning_delta" }
func (UserInput) eventType() string         { return "user_input" }
func (ToolStarted) eventType() string       { return "tool_started" }
func (ToolFinished) eventType() string      { return "tool_finished" }
func (PermissionRequest) eventType() string { return "permission_request" }
func (PermissionDenied) eventType() string  { return "permission_denied" }
func (Usage) eventType() string             { return "usage" }
func (Notice) eventType() string            { return "notice" }
func (Failure) eventType() string           { return "error" }
func (Done) eventType() string              { return "done" }
