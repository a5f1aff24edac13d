package modelserver

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"
)

// responses speaks OpenAI's Responses API.
func (s *Server) responses(w *stream, body []byte) {
	var request struct {
		Model     string
		MaxTokens int `json:"max_output_tokens"`
		Text      struct {
			Format struct {
				Strict bool
				Schema object
			}
		}
		Input []struct {
			Type, Role string
			Content    content
		}
	}
	_ = json.Unmarshal(body, &request)
	if err := openAISubset.check(request.Text.Format.Schema); err != nil && request.Text.Format.Strict {
		invalid(w, "Invalid schema for response_format: "+err.Error())
		return
	}
	c := cue{model: request.Model}
	for _, item := range request.Input {
		if strings.HasSuffix(item.Type, "_call_output") {
			c.step++
		}
		for _, block := range item.Content {
			if item.Role == "user" {
				c.hear(block.Text, s.scenes)
			}
		}
	}
	reply := c.reply().within(request.MaxTokens)
	if s.refused(w, reply, responsesAPI) {
		return
	}
	id, u := newID("resp_"), reply.usage
	w.send(object{"type": "response.created", "response": object{"id": id, "model": request.Model}})
	streamItems(w, reply, bytes.Contains(body, []byte(`"type":"custom","name":"exec"`)))
	status, details := "completed", object(nil)
	if reply.cut {
		status, details = "incomplete", object{"reason": "max_output_tokens"}
	}
	usage := object{
		"input_tokens": u.fresh + u.cacheRead, "input_tokens_details": object{"cached_tokens": u.cacheRead},
		"output_tokens": u.output, "output_tokens_details": object{"reasoning_tokens": u.reasoning},
		"total_tokens": u.fresh + u.cacheRead + u.output,
	}
	w.send(object{"type": "response." + status, "response": object{
		"id": id, "model": request.Model, "status": status, "incomplete_details": details, "usage": usage,
	}})
}

func streamItems(w *stream, reply Reply, codeMode bool) {
	index := 0
	item := func(start object, deltaType string, pieces []string, end object) {
		w.send(object{"type": "response.output_item.added", "output_index": index, "item": start})
		for _, piece := range pieces {
			w.send(object{
				"type": deltaType, "item_id": start["id"], "delta": piece,
				"output_index": index, "content_index": 0, "summary_index": 0,
			})
			w.pace(reply)
		}
		maps.Copy(start, end)
		w.send(object{"type": "response.output_item.done", "output_index": index, "item": start})
		index++
	}
	if len(reply.Reasoning) > 0 {
		start := object{"type": "reasoning", "id": newID("rs_"), "summary": []any{}}
		item(start, "response.reasoning_summary_text.delta", reply.Reasoning,
			object{"summary": []object{{"type": "summary_text", "text": strings.Join(reply.Reasoning, "")}}})
	}
	phase := "final_answer"
	if reply.Call != nil {
		phase = "commentary"
	}
	start := object{"type": "message", "id": newID("msg_"), "role": "assistant", "phase": phase, "content": []any{}}
	item(start, "response.output_text.delta", reply.Text,
		object{"content": []object{{"type": "output_text", "text": strings.Join(reply.Text, "")}}})
	if reply.Call != nil {
		item(callItem(*reply.Call, codeMode), "", nil, nil)
	}
}

func callItem(call Call, codeMode bool) object {
	if call.Shell != "" {
		args := object{"cmd": call.Shell}
		if call.Escalate {
			args["sandbox_permissions"] = "require_escalated"
			args["justification"] = "This needs to write outside the sandbox."
		}
		call.Name, call.Input = "exec_command", encode(args)
		if codeMode { // The model has one tool, which runs JavaScript that calls the others.
			call.Name, call.Input = "exec", "text(await tools.exec_command("+call.Input+"));"
		}
	}
	item := object{
		"type": "custom_tool_call", "id": newID("fc_"), "call_id": newID("call_"),
		"name": call.Name, "input": call.Input,
	}
	if namespace, name, ok := strings.Cut(call.Name, "."); ok {
		item["namespace"], item["name"] = namespace, name
	}
	if strings.HasPrefix(call.Input, "{") {
		item["type"], item["arguments"] = "function_call", call.Input
		delete(item, "input")
	}
	return item
}
