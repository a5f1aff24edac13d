package runtimes

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A toolGate lets a toolbox's tool change data only with the user's permission, and asks
// once for each call, whether or not the agent asks too. The run's mu guards it.
type toolGate struct {
	// granted holds the calls that the user allowed when the agent asked.
	granted []string
	// open holds the calls that the agent has reported and not yet made.
	open []ToolStarted
}

// observe follows the agent's reports of its calls.
func (g *toolGate) observe(body Body) {
	switch body := body.(type) {
	case ToolStarted:
		if strings.HasPrefix(body.Name, toolPrefix) {
			g.open = append(g.open, body)
		}
	case ToolFinished:
		g.open = slices.DeleteFunc(g.open, func(call ToolStarted) bool { return call.ID == body.ID })
	}
}

// callKey is the same for one call, however its arguments are spaced and ordered.
func callKey(name string, args json.RawMessage) string {
	fields := map[string]any{}
	decoder := json.NewDecoder(bytes.NewReader(args))
	decoder.UseNumber()
	_ = decoder.Decode(&fields)
	doc, _ := json.Marshal(fields)
	return name + string(doc)
}

func (s *Session) tool(name string) (Tool, bool) {
	if i := slices.IndexFunc(s.tools, func(tool Tool) bool { return tool.Name == name }); i >= 0 {
		return s.tools[i], true
	}
	return Tool{}, false
}

// askForAgent decides what an agent asks. A request for one of the toolbox's tools
// that shows no arguments is put off until the call itself arrives, unless the agent
// insists on a person.
func (r *Run) askForAgent(ctx context.Context, request PermissionRequest) Decision {
	name, prefixed := strings.CutPrefix(request.ToolName, toolPrefix)
	tool, known := r.session.tool(name)
	if !prefixed || !known {
		return r.ask(ctx, request)
	}
	key := callKey(request.ToolName, request.Input)
	switch {
	case tool.ReadOnly && request.AlwaysAsk:
		return r.ask(ctx, request)
	case tool.ReadOnly, key == callKey(request.ToolName, nil) && !request.AlwaysAsk:
		return Decision{Kind: AllowOnce}
	}
	decision := r.permit(ctx, request, tool)
	if decision.Allowed() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.gate.granted = append(r.gate.granted, key)
	}
	return decision
}

func toolRefusal(code, message string) (output string, ok bool) {
	failure := map[string]string{"code": code, "message": message}
	doc, _ := json.Marshal(map[string]any{"ok": false, "error": failure})
	return string(doc), false
}

// callTool is the only way from a run to its toolbox.
func (r *Run) callTool(ctx context.Context, request PermissionRequest, name string) (output string, ok bool) {
	tool, known := r.session.tool(name)
	if !known {
		return toolRefusal("unknown_tool", "There is no tool named "+strconv.Quote(name)+".")
	}
	if !tool.ReadOnly && !r.redeem(request) {
		if request.ToolID == "" {
			request.ToolID = r.reportedID(ctx, request)
		}
		if decision := r.permit(ctx, request, tool); !decision.Allowed() {
			return toolRefusal("unauthorized", decision.Reason)
		}
	}
	return r.session.options.Tools.Call(ctx, name, request.Input)
}

func (r *Run) permit(ctx context.Context, request PermissionRequest, tool Tool) Decision {
	insists := request.AlwaysAsk
	var args map[string]any
	if tool.TargetArgument != "" && json.Unmarshal(request.Input, &args) == nil {
		request.Target, _ = args[tool.TargetArgument].(string)
		request.AlwaysAsk = insists || request.Target == ""
	}
	r.mu.Lock()
	mode := cmp.Or(r.planMode, r.request.PermissionMode)
	r.mu.Unlock()
	switch {
	case mode == ModePlan:
		const reason = "The run is in plan mode."
		r.emit(PermissionDenied{ID: request.ToolID, ToolName: request.ToolName, Reason: reason})
		return Decision{Kind: RejectOnce, Reason: reason, Automatic: true}
	case mode == ModeBypass && !insists:
		return Decision{Kind: AllowOnce}
	default:
		return r.ask(ctx, request)
	}
}

// redeem uses up the permission that the agent got for this very call, if it did.
func (r *Run) redeem(request PermissionRequest) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.Index(r.gate.granted, callKey(request.ToolName, request.Input))
	if i >= 0 {
		r.gate.granted = slices.Delete(r.gate.granted, i, i+1)
	}
	return i >= 0
}

// reportedID returns the id under which the agent reported a call, or "". The report
// comes by another way than the call, so it may be a moment behind.
func (r *Run) reportedID(ctx context.Context, request PermissionRequest) string {
	for range 50 {
		if id := r.claimCall(request); id != "" || ctx.Err() != nil {
			return id
		}
		time.Sleep(20 * time.Millisecond)
	}
	return ""
}

// claimCall takes the reported call with the request's arguments, else one that showed none.
func (r *Run) claimCall(request PermissionRequest) (id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, wanted := range []string{callKey(request.ToolName, request.Input), callKey(request.ToolName, nil)} {
		for i, call := range r.gate.open {
			if callKey(call.Name, call.Input) == wanted {
				r.gate.open = slices.Delete(r.gate.open, i, i+1)
				return call.ID
			}
		}
	}
	return ""
}
