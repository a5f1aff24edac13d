package runtimes

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// A Request is one run's input, validated against the runtime's capabilities.
// Its fields are those of [Options], and are read-only.
type Request struct {
	Setup
	Input Input
	// Command is the name, without its "/", of the command that Input starts with, and
	// Arguments is the text after it. Both are empty unless Input.Expand is set and the
	// runtime lists that command.
	Command   string
	Arguments string
	// Mentioned is the end of Input.Text that the run has added for its @files. Arguments lacks it.
	Mentioned string

	SessionID string
	NativeID  string
	// Fork asks for a copy of NativeID's conversation. It is set until a run has
	// reported the copy's id.
	Fork       bool
	ForkBefore time.Time
	// History is the conversation so far. It is set only if NativeID is not.
	History []Message
	Context map[string]any

	// LastDir is the folder of the session's last run, or "" if that is not known.
	LastDir   string
	ExtraDirs []string
	Trusted   bool

	// Model is the run's, else the session's. It wins over one in the config.
	Model        string
	Effort       string
	Agent        string
	Profile      string
	SystemPrompt string
	Schema       json.RawMessage
	MCPServers   map[string]MCPServer
	// Tools are for [Turn.CallTool].
	Tools []Tool

	PermissionMode PermissionMode
	AllowedTools   []string
	OnlyTools      []string
	BudgetUSD      float64
	MaxTurns       int
}

// A Turn is a [Runtime]'s side of a run. Its methods are safe for concurrent use.
type Turn struct {
	Request
	run *Run
}

// Emit adds an event to the run, and blocks while the reader is far behind.
// [PermissionRequest], [PermissionResolved], [UserInput], [Failure] and [Done] are the
// run's own to emit, and are ignored.
func (t *Turn) Emit(body Body) { t.EmitUnder("", body) }

// EmitUnder is Emit for an event of the subagent that the tool call parentID started. Once
// a [ToolStarted] has a parent, so have that call's request, denial and finish. Part ids
// need to be unique only under their parent.
func (t *Turn) EmitUnder(parentID string, body Body) {
	switch body.(type) {
	case PermissionRequest, PermissionResolved, UserInput, Failure, Done:
	default:
		t.run.queue.waitForRoom(t.run.ctx)
		t.run.emitUnder(parentID, body)
	}
}

// Ask decides a request: by the rules that hold already, else by asking
// the user. It emits the events for that, and denies if ctx ends first. Carry out
// an "always" decision as a single one; the session remembers it.
func (t *Turn) Ask(ctx context.Context, request PermissionRequest) Decision {
	return t.run.askForAgent(ctx, request)
}

// longStart is how long a start may take before the run says that it is silent.
const longStart = 3 * time.Minute

// Starting says that the agent is starting, until done is called. The notice of a long
// silence waits for that, since it would bring on a [SessionStarted] with no id or model.
func (t *Turn) Starting() (done func()) {
	set := func(deadline time.Time) {
		t.run.mu.Lock()
		defer t.run.mu.Unlock()
		t.run.startsBy = deadline
	}
	set(time.Now().Add(longStart))
	return func() { set(time.Time{}) }
}

// Redact takes the secrets that the session knows of out of a text, for a file that
// the runtime keeps.
func (t *Turn) Redact(text string) string { return t.run.session.Redact(text) }

// Spent returns the known cost of the run so far, in US dollars.
func (t *Turn) Spent() float64 {
	t.run.mu.Lock()
	defer t.run.mu.Unlock()
	return *cmp.Or(t.run.tally.usage.CostUSD, new(0.0))
}

// Earlier returns the conversation so far, for a runtime that finds that it can't
// resume [Request.NativeID].
func (t *Turn) Earlier(ctx context.Context) ([]Message, error) {
	r := t.run
	r.mu.Lock()
	defer r.mu.Unlock()
	earlier, err := r.log.Earlier(ctx)
	return slices.Concat(r.request.History, earlier), err
}

// historyBudget bounds the earlier messages in a prompt. The latest are kept.
const historyBudget = 256 << 10

// Prompt returns the input's text with what was said in History folded in front, for an agent
// that takes earlier messages in no other way.
func (r Request) Prompt() string {
	if len(r.History) == 0 {
		return r.Input.Text
	}
	var lines []string
	room := historyBudget
	for _, message := range slices.Backward(r.History) {
		if message.Tool != nil {
			continue
		}
		if room <= 0 {
			lines = append(lines, "(Older messages are left out.)")
			break
		}
		if len(message.Text) > room {
			message.Text = "…" + strings.ToValidUTF8(message.Text[len(message.Text)-room:], "")
		}
		// As JSON, with "<" escaped, a message can't pose as another or close the tag.
		line, _ := json.Marshal(Message{Role: message.Role, Text: message.Text})
		lines, room = append(lines, string(line)), room-len(line)
	}
	slices.Reverse(lines)
	return "<earlier_messages>\n" + strings.Join(lines, "\n") + "\n</earlier_messages>\n\n" + r.Input.Text
}
