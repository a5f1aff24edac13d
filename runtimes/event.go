package runtimes

import (
	"encoding/json"
	"time"
)

// An Event is one thing that happened in a run. Its JSON is one flat object:
// "type", "runId", any "parentId" and the fields of Body.
type Event struct {
	RunID string
	// ParentID is set on a subagent's events, to the id of the tool call that started
	// the subagent. That call may have finished already. Such text is never the answer.
	ParentID string
	Body     Body
}

// A Body is one of the event types of this package, as a value. Switch on its
// type, and ignore those that you don't know.
type Body interface{ eventType() string }

// Type returns the event's name in JSON, such as "text_delta".
func (e Event) Type() string { return e.Body.eventType() }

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

// PermissionResolved follows each [PermissionRequest], with the same ID.
type PermissionResolved struct {
	ID string `json:"id"`
	// OptionID is the option that was chosen. It is empty where the request was withdrawn,
	// because the run or the agent stopped waiting.
	OptionID string `json:"optionId"`
	// Answers holds the answers to the request's questions, by their IDs.
	Answers map[string][]string `json:"answers,omitempty"`
	// Mode is the permission mode in which an accepted plan is carried out.
	Mode PermissionMode `json:"mode,omitempty"`
}

// PermissionDenied reports a denial, whether the user's or the agent's own.
type PermissionDenied struct {
	ID       string `json:"id"`
	ToolName string `json:"toolName"`
	Reason   string `json:"reason"`
}

// Context says how full the model's context window is. Each replaces the last.
type Context struct {
	UsedTokens int64 `json:"usedTokens"`
	// MaxTokens is 0 where it is unknown.
	MaxTokens int64 `json:"maxTokens"`
}

// Quota says how much of a subscription's limits is used. Each replaces the last.
type Quota struct {
	// Windows has the shortest first.
	Windows []QuotaWindow `json:"windows"`
}

// A QuotaWindow is one limit, such as that for five hours or for a week.
type QuotaWindow struct {
	// Minutes is the window's length.
	Minutes int `json:"minutes"`
	// UsedPercent is from 0 to 100.
	UsedPercent float64 `json:"usedPercent"`
	// ResetsAt is nil where it is unknown.
	ResetsAt *time.Time `json:"resetsAt"`
}

// Plan is the agent's whole to-do list. Each replaces the last with the same parent.
type Plan struct {
	Items []PlanItem `json:"items"`
}

// A PlanItem is one to-do.
type PlanItem struct {
	Text   string     `json:"text"`
	Status PlanStatus `json:"status"`
}

// A PlanStatus says how far a to-do is.
type PlanStatus string

// The statuses of a to-do.
const (
	PlanPending    PlanStatus = "pending"
	PlanInProgress PlanStatus = "in_progress"
	PlanCompleted  PlanStatus = "completed"
)

// A Notice is worth knowing and does not end the run.
type Notice struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Codes of a [Notice] that several runtimes use.
const (
	NoticeCompacted       = "compacted"
	NoticeRetrying        = "retrying" // One sentence, which replaces the last.
	NoticeHook            = "hook"     // What one of the user's hooks said.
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

func (SessionStarted) eventType() string     { return "session_started" }
func (TextDelta) eventType() string          { return "text_delta" }
func (ReasoningDelta) eventType() string     { return "reasoning_delta" }
func (UserInput) eventType() string          { return "user_input" }
func (ToolStarted) eventType() string        { return "tool_started" }
func (ToolFinished) eventType() string       { return "tool_finished" }
func (PermissionRequest) eventType() string  { return "permission_request" }
func (PermissionResolved) eventType() string { return "permission_resolved" }
func (Context) eventType() string            { return "context" }
func (Quota) eventType() string              { return "quota" }
func (Plan) eventType() string               { return "plan" }
func (PermissionDenied) eventType() string   { return "permission_denied" }
func (Usage) eventType() string              { return "usage" }
func (Notice) eventType() string             { return "notice" }
func (Failure) eventType() string            { return "error" }
func (Done) eventType() string               { return "done" }
