package modelserver

import (
	"encoding/json"
	"regexp"
	"strings"
)

// anthropic speaks the Messages API.
func (s *Server) anthropic(w *stream, body []byte) {
	var request struct {
		Model     string
		Stream    bool
		MaxTokens int                                      `json:"max_tokens"`
		Output    struct{ Format struct{ Schema object } } `json:"output_config"`
		Messages  []struct {
			Role    string
			Content content
		}
	}
	_ = json.Unmarshal(body, &request)
	if err := anthropicSubset.check(request.Output.Format.Schema); err != nil {
		invalid(w, "output_config.format.schema: "+err.Error())
		return
	}
	c := cue{model: request.Model}
	for _, message := range request.Messages {
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				c.step++
			} else if message.Role != "assistant" {
				c.hear(block.Text, s.scenes)
			}
		}
	}
	reply := c.reply().within(request.MaxTokens)
	reply.Call = withPlanFile(reply.Call, body)
	u := reply.usage
	usage := object{
		"input_tokens": u.fresh, "output_tokens": 1,
		"cache_read_input_tokens": u.cacheRead, "cache_creation_input_tokens": u.cacheWrite,
	}
	message := object{
		"id": newID("msg_"), "type": "message", "role": "assistant", "model": request.Model,
		"content": []any{}, "usage": usage,
	}
	switch {
	case s.refused(w, reply, anthropicAPI):
	case request.Stream:
		w.send(object{"type": "message_start", "message": message})
		streamBlocks(w, reply)
	default:
		usage["output_tokens"], message["stop_reason"] = u.output, "end_turn"
		message["content"] = []object{{"type": "text", "text": strings.Join(reply.Text, "")}}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(message)
	}
}

// planFile, in a call's input, stands for the file in which Claude Code wants a plan.
const planFile = "PLAN_FILE"

var planPath = regexp.MustCompile(`/[^\s"\\]+/plans/[\w-]+\.md`)

func withPlanFile(call *Call, request []byte) *Call {
	if call == nil || !strings.Contains(call.Input, planFile) {
		return call
	}
	return &Call{Name: call.Name, Input: strings.ReplaceAll(call.Input, planFile, string(planPath.Find(request)))}
}

func streamBlocks(w *stream, reply Reply) {
	index := 0
	block := func(start object, kind, field string, pieces []string) {
		w.send(object{"type": "content_block_start", "index": index, "content_block": start})
		for _, piece := range pieces {
			w.send(object{"type": "content_block_delta", "index": index, "delta": object{"type": kind, field: piece}})
			w.pace(reply)
		}
		w.send(object{"type": "content_block_stop", "index": index})
		index++
	}
	if len(reply.Reasoning) > 0 {
		start := object{"type": "thinking", "thinking": "", "signature": "bW9jaw=="}
		block(start, "thinking_delta", "thinking", reply.Reasoning)
	}
	block(object{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	stop := "end_turn"
	if reply.cut {
		stop = "max_tokens"
	}
	if reply.Call != nil {
		call := *reply.Call
		if call.Shell != "" {
			call.Name, call.Input = "Bash", encode(object{"command": call.Shell})
		}
		start := object{"type": "tool_use", "id": newID("toolu_"), "name": call.Name, "input": object{}}
		block(start, "input_json_delta", "partial_json", []string{call.Input})
		stop = "tool_use"
	}
	usage := object{"output_tokens": reply.usage.output}
	w.send(object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage})
	w.send(object{"type": "message_stop"})
}
