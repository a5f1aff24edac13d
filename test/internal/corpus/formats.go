package corpus

import "encoding/json"

// claude writes a line for each block of a message, and each output twice.
func (s *session) claude(prompts, commands int) {
	model := []string{"claude-sonnet-4-5-20250929", "claude-opus-4-5-20251101"}[s.random.IntN(2)]
	write := func(kind string, message object, result any) {
		s.write(object{
			"type": kind, "uuid": s.Corpus.id(), "sessionId": s.id, "cwd": s.dir,
			"requestId": message["id"], "message": message, "toolUseResult": result,
		})
	}
	answer := func(blocks ...object) {
		id := s.Corpus.id()
		input, cached, output := s.bill(model)
		for _, block := range blocks {
			write("assistant", object{"id": id, "role": "assistant", "model": model, "content": []object{block},
				"usage": object{
					"input_tokens": input, "cache_read_input_tokens": cached, "output_tokens": output,
				}}, nil)
		}
	}
	for range prompts {
		write("user", object{"role": "user", "content": s.text(20)}, nil)
		for range commands {
			call := s.Corpus.id()
			output := s.text(300)
			answer(object{"type": "thinking", "thinking": s.text(20)},
				object{"type": "tool_use", "id": call, "name": "Bash", "input": object{"command": "rg " + s.text(3)}})
			results := []object{{"type": "tool_result", "tool_use_id": call, "content": output}}
			write("user", object{"role": "user", "content": results}, object{"stdout": output})
		}
		for _, edit := range s.Edits {
			call := s.Corpus.id()
			after := edit.After + "\n" + edit.Line
			input := object{"file_path": edit.Path, "old_string": edit.After, "new_string": after}
			answer(object{"type": "tool_use", "id": call, "name": "Edit", "input": input})
			results := []object{{"type": "tool_result", "tool_use_id": call, "content": "The file has been updated."}}
			write("user", object{"role": "user", "content": results}, nil)
		}
		answer(object{"type": "text", "text": s.text(80)})
	}
}

// codex writes the older format, whose usage is a running total.
func (s *session) codex(prompts, commands int) {
	const model = "gpt-5-codex"
	write := func(kind string, payload object) { s.write(object{"type": kind, "payload": payload}) }
	say := func(role, event, text string) {
		content := []object{{"type": "input_text", "text": text}}
		write("response_item", object{"type": "message", "role": role, "content": content})
		write("event_msg", object{"type": event, "message": text})
	}
	total := map[string]int{}
	count := func() {
		input, cached, output := s.bill(model)
		last := map[string]int{
			"input_tokens": input + cached, "cached_input_tokens": cached, "output_tokens": output,
			"total_tokens": input + cached + output,
		}
		for name, tokens := range last {
			total[name] += tokens
		}
		info := object{"total_token_usage": total, "last_token_usage": last}
		write("event_msg", object{"type": "token_count", "info": info})
	}
	write("session_meta", object{"id": s.id, "cwd": s.dir})
	for range prompts {
		write("turn_context", object{"turn_id": s.Corpus.id(), "model": model})
		say("user", "user_message", s.text(20))
		for range commands {
			call := s.Corpus.id()
			arguments, _ := json.Marshal(object{"cmd": "rg " + s.text(3)})
			summary := []object{{"type": "summary_text", "text": s.text(20)}}
			write("response_item", object{"type": "reasoning", "summary": summary})
			write("response_item", object{
				"type": "function_call", "name": "exec_command", "call_id": call, "arguments": string(arguments),
			})
			write("response_item", object{"type": "function_call_output", "call_id": call, "output": s.text(300)})
			count()
		}
		for _, edit := range s.Edits {
			call := s.Corpus.id()
			patch := "*** Begin Patch\n*** Update File: " + edit.Path + "\n@@\n " + edit.After + "\n+" + edit.Line
			write("response_item", object{
				"type": "custom_tool_call", "name": "apply_patch", "call_id": call, "input": patch,
			})
			write("response_item", object{"type": "custom_tool_call_output", "call_id": call, "output": "Success."})
		}
		say("assistant", "agent_message", s.text(80))
		count()
	}
}
