package acpclient

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// Agents say in _meta, or in their own way, what the protocol has no field for. These
// habits are understood in any agent, since forks and wrappers inherit them.

// updateMeta is the _meta of an update.
type updateMeta struct {
	Reset bool
	// ToolName is for an agent whose titles hold a call's arguments too.
	ToolName string
	// Usage is that of one model request.
	Usage  tokens
	Output struct{ Data string } `json:"terminal_output"`
	Exit   struct {
		Code int `json:"exit_code"`
	} `json:"terminal_exit"`
	// ParentToolCallID or Child marks the update of a subagent.
	ParentToolCallID string
	Child            struct{ ID, Title string } `json:"opencode/child-session"`
	Pi               struct{ Notify *struct{} } `json:"piAcp"`
}

// sessionMeta is the _meta of a new session.
type sessionMeta struct {
	// StartupInfo is a banner, which then comes as text too.
	Pi struct{ StartupInfo string } `json:"piAcp"`
}

// parentOf returns the call that started the subagent from which an update comes, or "".
func (c *client) parentOf(u update) string {
	child := u.Meta.Child
	if child.ID == "" {
		return u.Meta.ParentToolCallID
	}
	if c.children[child.ID] != "" {
		return c.children[child.ID]
	}
	for id, call := range c.calls {
		if call.started && agentcli.As[struct{ Description string }](call.Input).Description == child.Title {
			c.children[child.ID] = id
		}
	}
	return c.children[child.ID]
}

// mergeArguments is for an agent that writes a call's arguments as JSON text in its
// content, and gives them properly only once the call is allowed.
func (call *Call) mergeArguments(dir string, u update) {
	call.described = call.described || given(u.RawInput)
	call.streaming = false
	if call.described || call.Done || !given(u.Content) || !strings.HasPrefix(call.Output, "{") {
		return
	}
	if !json.Valid([]byte(call.Output)) {
		call.streaming = true
		return
	}
	call.Input = json.RawMessage(call.Output)
	if !call.edits() {
		return
	}
	// By their exact keys: a struct would also take "Path", which the agent does not use.
	input := agentcli.As[agentcli.Object](call.Input)
	path, _ := input["path"].(string)
	if strings.HasPrefix(path, "~") { // The agent may expand it, so its place is not known.
		return
	}
	call.AddPath(dir, path)
	if content, ok := input["content"].(string); ok && len(call.Paths) == 1 {
		before := agentcli.ReadForDiff(dir, path)
		if input["mode"] == "append" {
			content = before + content
		}
		call.Diff = agentcli.Diff(agentcli.ShortPath(dir, call.Paths[0]), before, content)
	}
}

// mergeResult takes a command's output and exit status, and the reason for a failure.
func (call *Call) mergeResult(u update) {
	call.terminal = append(call.terminal, u.Meta.Output.Data...)
	if !call.Done {
		return
	}
	result := agentcli.As[struct {
		Message, Error string
		ExitCode       int
		Metadata       struct{ Exit int }
		Contents       []struct{ ExitCode int }
	}](call.RawOutput)
	call.Output = cmp.Or(call.Output, string(call.terminal), result.Message, result.Error)
	status := cmp.Or(u.Meta.Exit.Code, result.ExitCode, result.Metadata.Exit)
	for _, content := range result.Contents {
		status = cmp.Or(status, content.ExitCode)
	}
	call.Failed = call.Failed || call.Kind == KindShell && status != 0
}

// aside recognises text that is the agent's own.
func (c *client) aside(text string, u update) (runtimes.Notice, bool) {
	banner := ""
	c.locked(func() { banner = c.banner })
	switch {
	case text == banner:
		return runtimes.Notice{}, true
	case u.Meta.Pi.Notify != nil:
		return runtimes.Notice{Code: runtimes.NoticeLog, Message: text}, true
	case c.Aside != nil:
		return c.Aside(text)
	default:
		return runtimes.Notice{}, false
	}
}
