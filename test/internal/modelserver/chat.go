package modelserver

import (
	"bytes"
	"encoding/json"
	"io"
)

// sideReply answers what an agent asks besides its turn, such as for a title.
var sideReply = Reply{Text: []string{"A title"}, usage: usage{fresh: 7, output: 3}}

// chat speaks OpenAI's Chat Completions API, as a stream.
func (s *Server) chat(w *stream, body []byte) {
	var request struct {
		Model    string
		Tools    []json.RawMessage
		Messages []struct {
			Role    string
			Content content
		}
	}
	_ = json.Unmarshal(body, &request)
	var c cue
	for _, message := range request.Messages {
		if message.Role == "tool" {
			c.step++
		}
		for _, block := range message.Content {
			if message.Role == "user" {
				c.hear(block.Text, s.scenes)
			}
		}
	}
	reply := c.reply()
	if len(request.Tools) == 0 && bytes.Contains(body, []byte("title")) {
		reply = sideReply
	}
	if reply.Status != 0 {
		refuse(w, reply.Status)
		return
	}
	id := newID("chatcmpl-")
	send := func(delta object, finish, usage any) {
		w.send(object{"id": id, "object": "chat.completion.chunk", "model": request.Model, "usage": usage,
			"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
	}
	for _, piece := range reply.Reasoning {
		send(object{"role": "assistant", "reasoning_content": piece}, nil, nil)
	}
	for _, piece := range reply.Text {
		send(object{"role": "assistant", "content": piece}, nil, nil)
		w.pace(reply)
	}
	finish, u := "stop", reply.usage
	if reply.Call != nil {
		name, input := reply.Call.as("bash")
		send(object{"tool_calls": []object{{"index": 0, "id": newID("call_"), "type": "function", "function": object{"name": name, "arguments": input}}}}, nil, nil)
		finish = "tool_calls"
	}
	send(object{}, finish, object{
		"prompt_tokens": u.fresh + u.cacheRead, "prompt_tokens_details": object{"cached_tokens": u.cacheRead},
		"completion_tokens": u.output, "completion_tokens_details": object{"reasoning_tokens": u.reasoning},
		"total_tokens": u.fresh + u.cacheRead + u.output,
	})
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

// as returns the call's tool and input, for an agent whose shell tool has this name.
func (c Call) as(shellTool string) (name, input string) {
	if c.Shell == "" {
		return c.Name, c.Input
	}
	return shellTool, encode(object{"command": c.Shell, "description": "Run a command"})
}
