package acpclient

import (
	"context"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A remark is a chunk of text that the agent writes itself, with a label such as "Info: ".
// The model's text may start the same way, so a labelled chunk is held until what follows
// tells them apart: more text makes it the model's.

const errorLabel = "Error: "

func isLabelled(text string) bool {
	label, _, found := strings.Cut(text, ": ")
	return found && (label == "Info" || label == "Warning" || label == "Error")
}

// swapHeld replaces the chunk that is held, and returns the one before.
func (c *client) swapHeld(text string) (held string) {
	c.locked(func() { held, c.held = c.held, text })
	return held
}

// sortRemark returns the text that is now known to be the model's.
func (c *client) sortRemark(text string) string {
	if !isLabelled(text) {
		return c.swapHeld("") + text
	}
	c.remark(c.swapHeld(text))
	return ""
}

func (c *client) remark(text string) {
	label, message, found := strings.Cut(text, ": ")
	switch {
	case !found:
	case label == "Info":
		c.turn.Emit(runtimes.Notice{Code: runtimes.NoticeLog, Message: message})
	default:
		c.turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: message})
	}
}

// lastRemark settles a chunk with which the turn ended. An error there is the turn's.
func (c *client) lastRemark(ctx context.Context) error {
	text := c.swapHeld("")
	switch {
	case text == "":
	case c.ModelWrote != nil && c.ModelWrote(ctx, text):
		c.write(agentcli.Text, text, update{})
	case strings.HasPrefix(text, errorLabel):
		return Failure(c.agent, 0, strings.TrimPrefix(text, errorLabel))
	default:
		c.remark(text)
	}
	return nil
}
