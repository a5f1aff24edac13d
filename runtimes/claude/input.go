package claude

import (
	"bytes"
	"os"
	"slices"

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
func (c *conversation) send(input runtimes.Input) {
	id, message := userMessage(input)
	c.unread = append(c.unread, sentMessage{uuid: id, inputID: input.ID})
	c.conn.Send(message)
}

func (c *conversation) sendPrompt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.send(runtimes.Input{Text: c.turn.Prompt(), Images: c.turn.Input.Images})
}

// accept takes input mid-run. During a tool call it joins the turn; later it
// becomes a further turn of this run.
func (c *conversation) accept(input runtimes.Input) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.over {
		return false
	}
	c.send(input)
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
			message.acknowledged, underWay = true, true // It leads to one more turn, and so to one more idle.
		}
	}
	if !underWay {
		c.over = true
		c.conn.Finish()
	}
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
