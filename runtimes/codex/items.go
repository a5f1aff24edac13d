package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/strict"
)

// Codex has no names for its main tools. They get Claude Code's, so that one
// list of allowed tools serves both agents.
const (
	shellTool = "Bash"
	editTool  = "Edit"
	agentTool = "Agent"
)

const compacted = "Codex summarised the conversation to make room."

// An item is a step of a turn, as app-server spells it.
type item struct {
	Type    string   `json:"type"`
	ID      string   `json:"id"`
	Status  string   `json:"status"`
	Text    string   `json:"text"`
	Summary []string `json:"summary"`
	// ClientID is the id that Paddock gave a user's message.
	ClientID string `json:"clientId"`

	Command string `json:"command"`
	Actions []struct {
		Command string `json:"command"`
	} `json:"commandActions"`
	Output   string `json:"aggregatedOutput"`
	ExitCode *int   `json:"exitCode"`

	Changes []change `json:"changes"`

	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Result    struct {
		Content []agentcli.Content `json:"content"`
	} `json:"result"`
	Error turnError `json:"error"`

	Query         string   `json:"query"`
	Path          string   `json:"path"`
	Prompt        string   `json:"prompt"`
	Model         string   `json:"model"`
	Kind          string   `json:"kind"`
	AgentPath     string   `json:"agentPath"`
	AgentThreadID string   `json:"agentThreadId"`
	Receivers     []string `json:"receiverThreadIds"`

	ImagePrompt string `json:"revisedPrompt"`
	SavedPath   string `json:"savedPath"`
}

type change struct {
	Path string `json:"path"`
	Kind struct {
		Type    string `json:"type"`
		MovedTo string `json:"move_path,omitempty"`
	} `json:"kind"`
	// Diff is the whole text of a file that is added or deleted, else hunks.
	Diff string `json:"diff"`
}

// items turns items into events, for both app-server and "exec".
type items struct {
	turn     *runtimes.Turn
	parts    agentcli.Parts
	draft    draft
	open     map[string]runtimes.ToolStarted
	asked    map[string]bool
	changed  []string
	requests int
	began    time.Time
	sandbox  sandbox
	schema   strict.Schema
}

func newItems(turn *runtimes.Turn) items {
	mode := cmp.Or(turn.PermissionMode, configuredMode(turn.Setup, turn.Trusted))
	return items{
		turn: turn, parts: agentcli.Parts{Emit: turn.Emit},
		open: map[string]runtimes.ToolStarted{}, asked: map[string]bool{},
		began: time.Now().Truncate(time.Millisecond), schema: lowerSchema(turn.Request),
		sandbox: sandbox{confined: mode != runtimes.ModeBypass},
	}
}

// lowerSchema returns the answer's schema in the strict subset that Codex demands.
func lowerSchema(request runtimes.Request) strict.Schema {
	return strict.Lower(request.Schema, strict.OpenAI)
}

// start waits with a search or a picture, which say what they are for only at their end.
// Here and below, parent is the call that started the item's subagent, or "".
func (s *items) start(it item, parent string) {
	if it.Type != "webSearch" && it.Type != "imageGeneration" {
		s.announce(it, parent)
	}
}

func (s *items) announce(it item, parent string) {
	if call, ok := it.call(s.turn.Dir); ok && s.open[it.ID].ID == "" {
		s.open[it.ID] = call
		s.turn.EmitUnder(parent, call)
	}
}

// complete gives a subagent's words whole, so that they don't break up the streamed answer.
func (s *items) complete(it item, parent string) {
	reasoning := cmp.Or(it.Text, strings.Join(it.Summary, "\n\n"))
	switch isText := it.Type == "agentMessage" || it.Type == "plan"; {
	case isText && parent == "":
		s.completeText(it)
	case isText:
		s.turn.EmitUnder(parent, runtimes.TextDelta{PartID: it.ID, Text: it.Text})
	case it.Type == "reasoning" && parent == "":
		s.parts.Complete(agentcli.Reasoning, it.ID, reasoning)
	case it.Type == "reasoning":
		s.turn.EmitUnder(parent, runtimes.ReasoningDelta{PartID: it.ID, Text: reasoning})
	case it.Type == "contextCompaction":
		s.turn.EmitUnder(parent, runtimes.Notice{Code: runtimes.NoticeCompacted, Message: compacted})
	default:
		s.announce(it, parent)
		if call, ok := s.open[it.ID]; ok {
			s.finish(it, call.Name)
		}
	}
}

func (s *items) finish(it item, tool string) {
	delete(s.open, it.ID)
	if it.Status == "declined" && !s.asked[it.ID] {
		const reason = "It needs permission, which Codex could not ask for."
		s.turn.Emit(runtimes.PermissionDenied{ID: it.ID, ToolName: tool, Reason: reason})
	}
	exitedBadly := it.ExitCode != nil && *it.ExitCode != 0
	failed := it.Status == "failed" || it.Status == "declined" || it.Status == "interrupted" || exitedBadly
	if failed && tool == shellTool && it.ExitCode != nil && !s.asked[it.ID] && s.sandbox.refused(it.Output) {
		s.turn.Emit(runtimes.PermissionDenied{ID: it.ID, ToolName: tool, Reason: refusedBySandbox})
	}
	for _, c := range it.Changes {
		if !failed {
			s.changed = append(s.changed, c.Path, cmp.Or(c.Kind.MovedTo, c.Path))
		}
	}
	output := cmp.Or(it.Output, it.Error.Message, it.SavedPath, agentcli.TextOf(it.Result.Content))
	s.turn.Emit(runtimes.ToolFinished{ID: it.ID, Output: output, Error: failed})
}

// call describes an item that is a tool call.
func (it item) call(dir string) (_ runtimes.ToolStarted, ok bool) {
	call := runtimes.ToolStarted{ID: it.ID}
	var input any
	switch it.Type {
	case "commandExecution":
		call.Name, call.Command = shellTool, it.Command
		input = agentcli.Object{"command": it.Command}
		if len(it.Actions) == 1 {
			call.Summary = it.Actions[0].Command // Without the shell around it.
		}
	case "fileChange":
		call.Name, call.Preview = editTool, previewChanges(it.Changes, dir)
		input = agentcli.Object{"changes": it.Changes}
	case "mcpToolCall":
		call.Name, input = mcpTool(it.Server, it.Tool), it.Arguments
	case "webSearch":
		call.Name, call.Summary = "WebSearch", it.Query
		input = agentcli.Object{"query": it.Query}
	case "imageView":
		call.Name, call.Summary = "ViewImage", agentcli.ShortPath(dir, it.Path)
		input = agentcli.Object{"path": it.Path}
	case "imageGeneration":
		call.Name, input = "GenerateImage", agentcli.Object{"prompt": it.ImagePrompt}
	case "collabAgentToolCall":
		call.Name, call.Summary = agentTool, it.Tool
		input = agentcli.Object{"action": it.Tool, "prompt": it.Prompt}
	default:
		return call, false
	}
	call.Input, _ = json.Marshal(input)
	return call, true
}

func mcpTool(server, tool string) string { return "mcp__" + server + "__" + tool }

func previewChanges(changes []change, dir string) runtimes.Preview {
	var files []string
	var diff strings.Builder
	for _, c := range changes {
		file := agentcli.ShortPath(dir, c.Path)
		files = append(files, file)
		switch {
		case c.Diff == "" && c.Kind.MovedTo == "":
		case c.Kind.Type == "add":
			diff.WriteString(agentcli.Diff(file, "", c.Diff))
		case c.Kind.Type == "delete":
			diff.WriteString(agentcli.Diff(file, c.Diff, ""))
		default:
			target := agentcli.ShortPath(dir, cmp.Or(c.Kind.MovedTo, c.Path))
			fmt.Fprintf(&diff, "--- %s\n+++ %s\n%s\n", file, target, strings.TrimSuffix(c.Diff, "\n"))
		}
	}
	return runtimes.Preview{Summary: strings.Join(files, ", "), Diff: diff.String()}
}
