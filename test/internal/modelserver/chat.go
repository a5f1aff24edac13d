package modelserver

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"slices"
)

// sideReply answers what an agent asks besides its turn, such as for a title.
var sideReply = Reply{Text: []string{"A title"}, usage: usage{fresh: 7, output: 3}}

var toolsNeedResponses = regexp.MustCompile(`^gpt-(5\.[6-9]|[6-9])`)

type chatTool struct{ Function struct{ Name string } }

// shellToolOf returns the agent's name for its shell.
func shellToolOf(tools []chatTool) string {
	for _, tool := range tools {
		if slices.Contains([]string{"Bash", "shell", "run_shell_command"}, tool.Function.Name) {
			return tool.Function.Name
		}
	}
	return "bash"
}

// chat speaks OpenAI's Chat Completions API, as a stream.
func (s *Server) chat(w *stream, body []byte) {
	var request struct {
		Model               string
		MaxTokens           int    `json:"max_tokens"`
		MaxCompletionTokens int    `json:"max_completion_tokens"`
		Effort              string `json:"reasoning_effort"`
		Tools               []chatTool
		Messages            []struct {
			Role    string
			Content content
		}
	}
	_ = json.Unmarshal(body, &request)
	if len(request.Tools) > 0 && request.Effort != "none" && toolsNeedResponses.MatchString(request.Model) {
		invalid(w, "This model takes function tools only in /v1/responses.")
		return
	}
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
	reply := c.reply().within(max(request.MaxTokens, request.MaxCompletionTokens))
	if len(request.Tools) == 0 && bytes.Contains(body, []byte("title")) {
		reply = sideReply
	}
	if s.refused(w, reply, chatAPI) {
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
	if reply.cut {
		finish = "length"
	}
	if reply.Call != nil {
		name, input := reply.Call.as(shellToolOf(request.Tools))
		function := object{"name": name, "arguments": input}
		call := object{"index": 0, "id": newID("call_"), "type": "function", "function": function}
		send(object{"tool_calls": []object{call}}, nil, nil)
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
