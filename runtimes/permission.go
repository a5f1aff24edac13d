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
	// Plan is Markdown, and is set where the request is to accept a plan. Denying it
	// means "keep planning".
	Plan string `json:"plan,omitempty"`

	// A runtime sets the rest so that rules can be matched. Paths are the absolute
	// paths that the tool would edit or read, and Dir is where Command would run.
	Paths []string `json:"-"`
	Dir   string   `json:"-"`
	// Target is what any other tool acts on, for a rule such as Skill(deploy).
	Target string `json:"-"`
	// AlwaysAsk is set where the request is for more than a rule can say.
	AlwaysAsk bool `json:"-"`
}

// Rule returns what [AllowAlways] would grant, or "" if that is not on offer.
func (r PermissionRequest) Rule() string {
	for _, option := range r.Options {
		if option.Kind == AllowAlways {
			return option.Rule
		}
	}
	return ""
}

// A PermissionOption is one way to answer a request.
type PermissionOption struct {
	OptionID string     `json:"optionId"`
	Kind     OptionKind `json:"kind"`
	Label    string     `json:"label"`
	// Rule is what an option of the kind [AllowAlways] would grant, such as
	// Bash(git fetch *). Several rules have commas between them.
	Rule string `json:"rule,omitempty"`
}

// An OptionKind is a kind of decision. [AllowAlways] grants a rule, and
// [RejectAlways] denies the whole tool for the session. Neither is written to the
// agent's settings.
type OptionKind string

// The kinds of decision.
const (
	AllowOnce    OptionKind = "allow_once"
	AllowAlways  OptionKind = "allow_always"
	RejectOnce   OptionKind = "reject_once"
	RejectAlways OptionKind = "reject_always"
)

// A Scope says how long a rule holds.
type Scope string

// The scopes.
const (
	ScopeSession Scope = "session"
	ScopeProject Scope = "project" // It needs Options.ProjectRules.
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
	// Automatic marks a fixed policy's denial. An agent that can take a reason only
	// as a further message is not sent this one.
	Automatic bool `json:"automatic,omitempty"`
	// Rule replaces the rule that [AllowAlways] was offered with. Scope defaults to the session.
	Rule  string `json:"rule,omitempty"`
	Scope Scope  `json:"scope,omitempty"`
	// Answers holds the answers to a request's questions, by their IDs.
	Answers map[string][]string `json:"answers,omitempty"`
	// Mode is the mode in which an accepted plan is carried out: [ModeAcceptEdits] or
	// [ModeAsk]. The default is the run's own mode, and ModeAsk where that is [ModePlan].
	Mode PermissionMode `json:"mode,omitempty"`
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
