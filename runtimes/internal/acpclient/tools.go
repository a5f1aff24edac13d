package acpclient

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// The kinds of call that the permission modes tell apart.
const (
	KindShell      = "execute"
	KindEdit       = "edit"
	KindSwitchMode = "switch_mode"
)

// A Call is a tool call, as far as the agent has described it.
type Call struct {
	ID, Kind, SessionID string
	// Name is the first title, unless the agent or the dialect knows better. Title is the latest.
	Name, Title string
	// Paths are absolute.
	Paths            []string
	Input, RawOutput json.RawMessage
	Output           string
	// Done is set once the call has completed or failed.
	Done, Failed bool
	// Plan is the Markdown of a plan that the call asks the user to accept.
	Plan string
	// SetsTodos marks a call that is shown as the list in Todos, unless it asks or fails.
	SetsTodos bool
	Todos     []Todo
	// Denied is set where a rule of the agent's own refused the call.
	Denied bool
	// Permitted is set where the call needs no permission, or the user has given it already.
	Permitted bool
	// AlwaysAsk is set where too little is known of the call for a rule to allow it.
	AlwaysAsk bool
	// Asking is set while the agent asks for permission for the call.
	Asking bool

	started, finished, asked bool
	// described is set once the input has come in its own field, and streaming while it is partial text.
	described, streaming bool
	// dirs are the folders that any of a command's inputs has named, as they were written.
	dirs []string
	// titled is set while the command is known only from a title.
	titled bool
	// terminal is a command's output so far.
	terminal []byte
	// parent is the call that started the subagent which makes this one.
	parent string
	runtimes.Preview
}

func (call *Call) edits() bool {
	return call.Kind == KindEdit || call.Kind == "delete" || call.Kind == "move"
}

// toolName gives the shell and the edit tools the names that they have in every runtime.
func (call *Call) toolName() string {
	switch {
	case call.Kind == KindShell:
		return "Bash"
	case call.edits():
		return "Edit"
	case call.Plan != "":
		return agentcli.PlanTool
	default:
		return cmp.Or(call.Name, call.Kind, "Tool")
	}
}

func (call *Call) input() json.RawMessage {
	if len(call.Input) > 0 || call.Command == "" {
		return call.Input
	}
	doc, _ := json.Marshal(agentcli.Object{"command": call.Command})
	return doc
}

// AddPath notes a file that the call works on.
func (call *Call) AddPath(dir, path string) {
	if path == "" {
		return
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if !slices.Contains(call.Paths, path) {
		call.Paths = append(call.Paths, path)
	}
}

func given(field json.RawMessage) bool { return len(field) > 0 && string(field) != "null" }

// merge takes in an update, in which a field that is absent or null stays as it
// was. Paths only grow, so that a permission is judged by all that were named.
func (call *Call) merge(dir string, u update) {
	// opencode says "other" when a known tool asks to leave the folder.
	if u.Kind != "other" || call.Kind == "" {
		call.Kind = cmp.Or(u.Kind, call.Kind)
	}
	call.Name = cmp.Or(call.Name, u.Meta.ToolName, u.Title)
	call.Title = cmp.Or(u.Title, call.Title)
	call.Failed = u.Status == "failed"
	call.Done = call.Failed || u.Status == "completed"
	if given(u.RawInput) {
		call.Input = u.RawInput
	}
	if given(u.RawOutput) {
		call.RawOutput = u.RawOutput
	}
	for _, location := range u.Locations {
		call.AddPath(dir, location.Path)
	}
	var texts []string
	var diff string
	for _, content := range agentcli.As[[]toolContent](u.Content) {
		if content.Type == "diff" {
			call.AddPath(dir, content.Path)
			diff += agentcli.Diff(agentcli.ShortPath(dir, content.Path), content.OldText, content.NewText)
		} else if text := content.Content.String(); text != "" {
			texts = append(texts, text)
		}
	}
	call.Diff = cmp.Or(diff, call.Diff)
	if given(u.Content) {
		call.Output = strings.Join(texts, "\n")
	}
	call.mergeArguments(dir, u)
	call.mergeResult(u)

	switch {
	case call.Kind == KindShell:
		call.mergeCommand()
	case call.Kind == KindSwitchMode:
		call.Plan = cmp.Or(agentcli.As[struct{ Plan string }](call.Input).Plan, call.Output)
		call.Summary = call.Title
	case len(call.Paths) > 0:
		call.Summary = agentcli.ShortPath(dir, call.Paths[0])
	default:
		call.Summary = call.Title
	}
}

// onTool starts a call once it is described: arguments may come in later updates,
// and an edit's diff only with its permission request or its end.
func (c *client) onTool(u update, asking bool) *Call {
	call := c.calls[u.ToolCallID]
	if call == nil || call.finished && (asking || u.Type == "tool_call") {
		call = &Call{ID: u.ToolCallID, parent: c.parentOf(u)}
		c.locked(func() { call.SessionID = c.session.NativeID })
		c.calls[call.ID] = call
	} else if call.finished {
		return call
	}
	call.merge(c.turn.Dir, u)
	call.Asking = asking
	call.asked = call.asked || asking
	if c.Tool != nil {
		c.Tool(call)
	}
	running := u.Status == "in_progress" && !call.streaming && (!call.edits() || call.Diff != "")
	if !call.started && call.ID != "" && (asking || running || call.Done) {
		c.locked(func() {
			c.usedTool, c.answered = true, false
			c.spoke = true
			c.switchedMode = c.switchedMode || call.Kind == KindSwitchMode
		})
		c.started()
		c.markRead(1)
		c.writing.Lock()
		c.endText()
		c.writing.Unlock()
		call.started = !call.SetsTodos || call.Failed || asking && !call.Permitted
		if call.started {
			c.turn.EmitUnder(call.parent, call.start())
		}
	}
	if call.Done {
		c.checkAsked(call, u)
		c.finishTool(call.parent, call)
	}
	return call
}

func (call *Call) start() runtimes.ToolStarted {
	return runtimes.ToolStarted{ID: call.ID, Name: call.toolName(), Input: call.input(), Preview: call.Preview}
}

// subagentCall may be given a call again, since the run drops a second start.
func (c *client) subagentCall(parent string, call Call) {
	if !call.SetsTodos || call.Failed {
		c.turn.EmitUnder(parent, call.start())
	}
	if call.Done {
		c.finishTool(parent, &call)
	}
}

func (c *client) finishTool(parent string, call *Call) {
	if call.SetsTodos && !call.Failed && call.Todos != nil {
		c.turn.EmitUnder(parent, PlanOf(call.Todos))
	}
	stopped := false
	c.locked(func() {
		stopped = c.stopping
		if call.edits() && !call.Failed {
			c.changed = append(c.changed, call.Paths...)
		}
	})
	if call.Denied {
		c.deny(*call, call.Output)
	}
	// Agents report a tool that a cancel cut short as completed.
	c.turn.Emit(runtimes.ToolFinished{ID: call.ID, Output: call.Output, Error: call.Failed || stopped})
	*call = Call{ID: call.ID, finished: true}
}

// MCPName returns "mcp__SERVER__TOOL" for a name such as "SERVER_TOOL", if the server is
// one of those given.
func MCPName(name, separator string, servers map[string]runtimes.MCPServer) (string, bool) {
	longest := ""
	for server := range servers {
		if strings.HasPrefix(name, server+separator) && len(server) > len(longest) {
			longest = server
		}
	}
	if longest == "" {
		return name, false
	}
	return "mcp__" + longest + "__" + name[len(longest+separator):], true
}
