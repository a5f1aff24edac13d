package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// hookLine says how one of the user's hooks ended.
type hookLine struct {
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

// onHookResponse shows what no other line of Claude Code's does.
func (c *conversation) onHookResponse(l hookLine) {
	const blocks = 2
	said := agentcli.As[struct{ SystemMessage string }]([]byte(l.Stdout)).SystemMessage
	switch {
	case l.ExitCode == blocks && slices.Contains(blockShownElsewhere, l.Event):
	case l.Outcome == "error":
		detail := cmp.Or(strings.TrimSpace(l.Stderr), "it printed no reason")
		c.noteHook(fmt.Sprintf("The %s hook exited with status %d: %s", l.Name, l.ExitCode, detail))
	case l.Event == "SessionStart" && said != "":
		c.noteHook(l.Name + " says: " + said)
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
