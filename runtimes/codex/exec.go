package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/cost"
)

// execLine is a line of "codex exec --json".
type execLine struct {
	Type     string     `json:"type"`
	ThreadID string     `json:"thread_id"`
	Item     execItem   `json:"item"`
	Usage    execTokens `json:"usage"`
	Message  string     `json:"message"`
	Error    turnError  `json:"error"`
}

// execItem overrides the fields that "exec" spells its own way.
type execItem struct {
	item
	Message  string `json:"message"`
	Output   string `json:"aggregated_output"`
	ExitCode *int   `json:"exit_code"`
	Todos    []struct {
		Text      string
		Completed bool
	} `json:"items"`
	Changes []struct {
		Path string `json:"path"`
		Kind string `json:"kind"`
	} `json:"changes"`
}

var itemTypes = map[string]string{
	"agent_message": "agentMessage", "reasoning": "reasoning", "command_execution": "commandExecution",
	"file_change": "fileChange", "mcp_tool_call": "mcpToolCall", "web_search": "webSearch",
	"collab_tool_call": "collabAgentToolCall",
}

func (e execItem) normal() item {
	it := e.item
	it.Type = itemTypes[e.Type]
	it.Output, it.ExitCode = e.Output, e.ExitCode
	for _, c := range e.Changes {
		changed := change{Path: c.Path}
		changed.Kind.Type = c.Kind
		it.Changes = append(it.Changes, changed)
	}
	if it.Type == "commandExecution" && it.Status == "failed" && it.ExitCode == nil {
		it.Status = "declined" // It never ran: "exec" rejects every approval.
	}
	return it
}

func (e execItem) todos() runtimes.Plan {
	var steps []planStepInfo
	for _, todo := range e.Todos {
		step := planStepInfo{Step: todo.Text}
		if todo.Completed {
			step.Status = "completed"
		}
		steps = append(steps, step)
	}
	return todos(steps)
}

// An execution is one process of "codex exec".
type execution struct {
	turn    *runtimes.Turn
	abort   context.CancelFunc
	items   items
	retries agentcli.Retries

	threadID string
	before   rollout
	tail     *rolloutTail
	total    execTokens      // The whole thread's.
	last     json.RawMessage // The line that ended the turn.
	failure  *runtimes.Error
}

func execute(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	promptRead := false
	defer func() {
		if !promptRead {
			turn.InputUnread()
		}
	}()
	if err := refuseRestrictions(turn.Request); err != nil {
		return runtimes.Outcome{}, err
	}
	prompt, err := execPrompt(ctx, turn.Request)
	if err != nil {
		return runtimes.Outcome{}, err
	}
	runCtx := ctx
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	resumed := rolloutPath(turn.Setup, turn.NativeID)
	e := &execution{turn: turn, abort: abort, items: newItems(turn), before: readRollout(resumed), tail: &rolloutTail{}}
	if !turn.Fork {
		e.tail = tailFromEnd(resumed)
	}
	scratch, err := os.MkdirTemp("", "paddock-codex-")
	if err != nil {
		return runtimes.Outcome{}, err
	}
	defer os.RemoveAll(scratch)
	launch, err := execLaunch(turn.Request, e.before.model, scratch)
	if err != nil {
		return runtimes.Outcome{}, err
	}
	leftovers := absentMountPoints(turn.Request)
	conn, err := agent.Start(ctx, turn.Setup, launch, turn.Emit)
	if err != nil {
		return runtimes.Outcome{}, err
	}
	defer context.AfterFunc(ctx, func() { conn.Guard(conn.Interrupt) })()
	conn.Write([]byte(prompt))
	conn.CloseInput()
	for data := range conn.Lines() {
		conn.Guard(func() { e.handle(data) })
		if e.last != nil {
			conn.Finish()
		}
	}
	ending := conn.Wait()
	if len(e.items.open) > 0 || ctx.Err() != nil {
		leftovers.remove()
	}
	e.reportRefusals()
	saved := e.tail.path
	after := readRollout(saved)
	e.account(after)

	outcome := ending.Outcome()
	outcome.FilesChanged = e.items.changed
	outcome.Structured = map[string]any{"num_turns": 1, "payload": e.last}
	switch {
	case e.failure != nil:
		err = e.failure
	case e.last == nil:
		err = agentcli.ErrGone
	}
	promptRead = e.last != nil || after.lastPrompt != "" && after.lastPrompt != e.before.lastPrompt
	outcome.Unresumable = err != nil && (saved == "" || !promptRead)
	if err != nil && e.threadID == "" {
		return outcome, agent.BlameVersion(runCtx, turn.Setup, ending.Verdict(err))
	}
	return outcome, ending.Verdict(err)
}

// refuseRestrictions fails in an untrusted folder whose rules only app-server can apply.
func refuseRestrictions(request runtimes.Request) error {
	rules, err := restrictions(request)
	if err != nil || rules == "" {
		return err
	}
	return &runtimes.Error{
		Code:    runtimes.CodeProcessError,
		Message: "With extra_args, Codex can't apply the rules in .codex/rules while this folder is not trusted.",
		Fix:     "Leave out extra_args, or trust the folder.",
	}
}

func (e *execution) handle(data []byte) {
	l := agentcli.As[execLine](data)
	if l.Item.Type == "todo_list" && l.Type != "item.completed" {
		e.turn.Emit(l.Item.todos())
	}
	switch l.Type {
	case "thread.started":
		e.threadID = l.ThreadID
		model := cmp.Or(agentcli.Model(e.turn.Request), e.before.model)
		e.turn.Emit(runtimes.SessionStarted{NativeID: l.ThreadID, Model: model})
	case "item.started":
		e.reportRefusals()
		e.items.start(l.Item.normal(), "")
	case "item.completed":
		e.retries = agentcli.Retries{}
		if l.Item.Type == "error" {
			e.turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: l.Item.Message})
		}
		e.reportRefusals()
		e.items.complete(l.Item.normal(), "")
	case "error":
		if strings.HasPrefix(l.Message, "Reconnecting") && e.failure == nil {
			e.failure = noteRetry(e.turn, &e.retries, turnError{Message: l.Message})
			if e.failure != nil {
				e.abort()
			}
		}
	case "turn.completed":
		e.last, e.total = slices.Clone(data), l.Usage
	case "turn.failed":
		e.last = slices.Clone(data)
		e.failure = cmp.Or(e.failure, l.Error.failure(nil))
	}
}

// reportRefusals looks for the rollout until Codex has made it.
func (e *execution) reportRefusals() {
	if e.tail.path == "" {
		e.tail.path = rolloutPath(e.turn.Setup, e.threadID)
	}
	e.items.reportRefusals(e.tail, "")
}

// account emits the turn's usage, context and quota. Only the transcript has the last two,
// the model's name, and the tokens of a turn that failed or was cancelled.
func (e *execution) account(after rollout) {
	if usage := cmp.Or(e.total, after.total).since(e.before.total).usage(after.model); usage.Tokens() > 0 {
		meter := cost.Meter{Turn: e.turn, Provider: prices.OpenAI, Summed: true}
		_ = meter.Emit(usage) // It fails only for a budget.
		if after.context.UsedTokens > 0 {
			e.turn.Emit(after.context)
		}
	}
	if after.quotaSeen != e.before.quotaSeen {
		e.turn.Emit(runtimes.Quota{Windows: after.quota})
	}
}
