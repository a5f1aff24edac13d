package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// hookLine says that one of the user's hooks has started, or how it ended.
type hookLine struct {
	ID       string `json:"hook_id"`
	Name     string `json:"hook_name"`
	Event    string `json:"hook_event"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	ExitCode int    `json:"exit_code"`
	Outcome  string `json:"outcome"`
}

// hookSays begins a hook's systemMessage, as in "PreToolUse:Bash says: ".
var hookSays = lazyregexp.New(`^\S+ says: `)

// blockShownElsewhere lists the events whose blocking hooks get a line of their own.
var blockShownElsewhere = []string{"PreToolUse", "UserPromptSubmit", "Stop", "SubagentStop"}

// writingHooks lists the events that follow the agent's work, at which people format or generate
// files. Other hooks also run while the user is likely to edit, as during a permission request.
var writingHooks = []string{"PostToolUse", "PostToolBatch", "Stop", "SubagentStop", "TaskCompleted"}

func (c *conversation) onHookStarted(l hookLine) {
	_, tool, _ := strings.Cut(l.Name, ":")
	if slices.Contains(writingHooks, l.Event) && !edits.OnlyReads(tool) {
		c.turn.HookStarted(l.ID)
	}
}

// hookOutput is what a hook may print, as JSON.
type hookOutput struct {
	SystemMessage, StopReason string
	Continue                  *bool
}

// onHookResponse shows what no other line of Claude Code's does.
func (c *conversation) onHookResponse(l hookLine) {
	const blocks = 2
	c.turn.HookFinished(l.ID)
	output := agentcli.As[hookOutput]([]byte(l.Stdout))
	stops := output.Continue != nil && !*output.Continue
	switch {
	case l.ExitCode == blocks && slices.Contains(blockShownElsewhere, l.Event):
	case l.Outcome == "error":
		detail := cmp.Or(strings.TrimSpace(l.Stderr), "it printed no reason")
		c.noteHook(fmt.Sprintf("The %s hook exited with status %d: %s", l.Name, l.ExitCode, detail))
	case l.Event == "SessionStart" && output.SystemMessage != "":
		c.noteHook(l.Name + " says: " + output.SystemMessage)
	case stops && strings.Contains(l.Event, "Tool"):
		reason := cmp.Or(output.StopReason, "it gave no reason")
		c.noteHook(fmt.Sprintf("The %s hook stopped the turn: %s", l.Name, reason))
	}
}

func (c *conversation) onInformation(l systemLine) {
	switch {
	case l.Stops:
		c.stoppedBy = l.Content
		c.noteHook(l.Content)
	case hookSays().MatchString(l.Content):
		c.noteHook(l.Content)
	case l.Level == "warning":
		c.warn(l.Content)
	}
}

func (c *conversation) noteHook(message string) {
	message = strings.TrimSpace(transcript.StripColours(message))
	c.turn.Emit(runtimes.Notice{Code: runtimes.NoticeHook, Message: message})
}
