package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
)

// writingHooks lists the events that follow the agent's work, at which people format or generate files.
var writingHooks = []string{"postToolUse", "stop", "subagentStop"}

func (c *conversation) onHookStarted(hook hookRun) {
	if slices.Contains(writingHooks, hook.EventName) {
		c.turn.HookStarted(hook.ID)
	}
}

// onHook shows what a hook says to the user. One that blocks the run's prompt fails the run.
func (c *conversation) onHook(hook hookRun, main bool) {
	c.turn.HookFinished(hook.ID)
	var said []string
	for _, entry := range hook.Entries {
		if entry.Kind != "context" && entry.Text != "" { // Context is for the model.
			said = append(said, entry.Text)
		}
	}
	message := strings.Join(said, "\n")
	blocksPrompt := false
	if main && hook.EventName == "userPromptSubmit" && (hook.Status == "blocked" || hook.Status == "stopped") {
		c.locked(func() {
			blocksPrompt = !c.promptRead
			if blocksPrompt {
				message = "A hook blocked the prompt: " + cmp.Or(message, "it gave no reason.")
				c.failure = &runtimes.Error{Code: runtimes.CodeTurnFailed, Message: message}
			}
		})
	}
	if message != "" && !blocksPrompt {
		c.turn.Emit(runtimes.Notice{Code: runtimes.NoticeHook, Message: message})
	}
}
