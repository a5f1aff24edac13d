package claude

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A sentMessage has gone to Claude Code, and is not yet part of its conversation.
type sentMessage struct {
	uuid string
	// inputID is empty for the run's own prompt.
	inputID string
	// acknowledged is set once Claude Code has queued it, and started once it has left the queue.
	acknowledged, started bool
}

// send passes a message on. The caller holds mu.
func (c *conversation) send(earlier string, input runtimes.Input) {
	id, message := userMessage(earlier, input)
	c.unread = append(c.unread, sentMessage{uuid: id, inputID: input.ID})
	c.conn.Send(message)
}

func (c *conversation) sendPrompt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	input := c.turn.Input
	input.ID = ""
	earlier := strings.TrimSuffix(c.turn.Prompt(), input.Text)
	input = asText(input)
	if c.turn.Command != "" { // Claude Code takes only a space after the name.
		input.Text = strings.TrimSpace("/" + c.turn.Command + " " + c.turn.Arguments)
	}
	c.send(earlier, input)
}

// asText is for typed input that is no command. In one that starts with a path, Claude Code
// would read no mentions.
func asText(input runtimes.Input) runtimes.Input {
	if input.Expand && strings.HasPrefix(input.Text, "/") {
		input.Text = " " + input.Text
	}
	return input
}

// accept takes input mid-run. During a tool call it joins the turn; later it
// becomes a further turn of this run.
func (c *conversation) accept(input runtimes.Input) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.over {
		return false
	}
	c.send("", asText(input))
	return true
}

func (c *conversation) onLifecycle(l controlLine) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range c.unread {
		if message := &c.unread[i]; message.uuid == l.CommandID {
			message.acknowledged = true
			message.started = l.State == "started" || l.State == "completed"
		}
	}
}

// onModelCall counts as read what has left the queue, since the model now has it.
func (c *conversation) onModelCall() {
	c.markRead(func(message sentMessage) bool { return message.started || message.inputID == "" })
}

func everyMessage(sentMessage) bool { return true }

func (c *conversation) markRead(isRead func(sentMessage) bool) {
	var read []sentMessage
	c.mu.Lock()
	c.unread = slices.DeleteFunc(c.unread, func(message sentMessage) bool {
		if !isRead(message) {
			return false
		}
		read = append(read, message)
		return true
	})
	c.mu.Unlock()
	for _, message := range read {
		if message.inputID == "" {
			c.promptRead = true
		} else {
			c.turn.InputRead(message.inputID)
		}
	}
}

// onIdle ends the run, unless input is on its way to Claude Code.
func (c *conversation) onIdle() {
	c.mu.Lock()
	defer c.mu.Unlock()
	underWay := false
	for i := range c.unread {
		if message := &c.unread[i]; !message.acknowledged && message.inputID != "" {
			message.acknowledged = true
			underWay = true // It leads to one more turn, and so to one more idle.
		}
	}
	c.over = c.over || !underWay
}

// settleInput is for a run that was cut short. Only the transcript tells what a
// resume will have.
func (c *conversation) settleInput(transcript string) {
	c.mu.Lock()
	c.over = true
	unread := slices.Clone(c.unread)
	c.mu.Unlock()
	if len(unread) == 0 {
		return
	}
	file, err := os.Open(transcript)
	if err != nil {
		return
	}
	defer file.Close()
	saved := map[string]bool{}
	for data := range lines.All(file, lines.Limit) {
		if !slices.ContainsFunc(unread, func(m sentMessage) bool { return bytes.Contains(data, []byte(m.uuid)) }) {
			continue
		}
		entry := agentcli.As[struct {
			UUID       string `json:"uuid"`
			Attachment struct {
				Source string `json:"source_uuid"`
			} `json:"attachment"`
		}](data)
		saved[entry.UUID], saved[entry.Attachment.Source] = true, true
	}
	c.markRead(func(message sentMessage) bool { return saved[message.uuid] })
}
