package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A subagent has a session of its own, of which opencode says nothing over ACP.

// A livePart is a part of a message, as an event has it.
type livePart struct {
	storedPart
	ID, SessionID string
	Time          struct{ End int64 }
}

// kinds has ACP's kind for each of opencode's tools and permissions that the modes tell apart.
var kinds = map[string]string{
	"bash": acpclient.KindShell, "read": "read", "grep": "search", "glob": "search", "webfetch": "fetch",
	"edit": acpclient.KindEdit, "write": acpclient.KindEdit, "apply_patch": acpclient.KindEdit,
}

func (w *watcher) onPart(part livePart) {
	if child := part.State.Metadata.SessionID; part.Tool == "task" && child != "" {
		w.parents[child] = part.CallID
	}
	parent := w.parents[part.SessionID]
	if parent == "" || w.seen[part.ID] {
		return
	}
	ended := part.Time.End > 0 // A prompt's text has no times.
	switch {
	case part.Type == "text" && ended:
		w.session.Turn.EmitUnder(parent, runtimes.TextDelta{PartID: part.ID, Text: part.Text})
	case part.Type == "reasoning" && ended:
		w.session.Turn.EmitUnder(parent, runtimes.ReasoningDelta{PartID: part.ID, Text: part.Text})
	case part.Type == "tool" && part.State.Status != "pending":
		call := part.call(w.dir, w.mcpServers)
		ended = call.Done
		w.session.SubagentCall(parent, call)
	}
	w.seen[part.ID] = ended
}

// call returns a tool's part as ACP would have described it.
func (p livePart) call(dir string, servers map[string]runtimes.MCPServer) acpclient.Call {
	state := p.State
	call := acpclient.Call{
		ID: p.CallID, Name: p.Tool, Kind: kinds[p.Tool], Input: state.Input, Output: state.Output + state.Error,
		Failed: state.Status == "error", Done: state.Status == "error" || state.Status == "completed",
	}
	call.RawOutput, _ = json.Marshal(agentcli.Object{"metadata": state.Metadata})
	input := agentcli.As[struct{ Command, FilePath, Pattern, URL, Description string }](state.Input)
	if call.Kind == acpclient.KindShell {
		call.Command = input.Command
	} else {
		file := agentcli.ShortPath(dir, input.FilePath)
		call.Summary = cmp.Or(file, input.Pattern, input.URL, input.Description)
	}
	describe(dir, servers, &call)
	return call
}

// answerSubagent decides a request that opencode never passes on over ACP.
func (w *watcher) answerSubagent(ctx context.Context, e event) {
	asked := e.Properties
	about := agentcli.As[metadata](asked.Metadata)
	call := acpclient.Call{
		ID: asked.Tool.CallID, Name: asked.Permission, Kind: kinds[asked.Permission], Input: asked.Metadata,
	}
	call.Name, _ = acpclient.MCPName(call.Name, "_", w.mcpServers)
	if len(asked.Patterns) > 0 {
		call.Summary = asked.Patterns[0]
	}
	switch call.Kind {
	case acpclient.KindShell:
		call.Command = about.Command
	case acpclient.KindEdit:
		call.Diff = about.Diff
		about.addFiles(w.dir, &call)
	}
	w.gate.mark(&call)
	reply := agentcli.Object{"reply": "reject"}
	if w.session.Permit(ctx, call) {
		reply["reply"] = "once"
	}
	// This fails only for a request that is gone, as its siblings are after a denial.
	_ = w.call(ctx, http.MethodPost, "/permission/"+url.PathEscape(asked.ID)+"/reply", reply, new(bool))
}
