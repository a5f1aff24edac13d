package modelserver

import (
	"encoding/json"
	"strings"
)

// gemini speaks the Gemini API. Only Gemini CLI's side requests, such as the one
// that picks a model, are not streamed.
func (s *Server) gemini(w *stream, body []byte) {
	response := func(part object) object {
		return object{"candidates": []object{{"index": 0, "content": object{"role": "model", "parts": []object{part}}}}}
	}
	last := func(part object, u usage) object {
		whole := response(part)
		whole["candidates"].([]object)[0]["finishReason"] = "STOP"
		whole["usageMetadata"] = object{
			"promptTokenCount": u.fresh + u.cacheRead, "cachedContentTokenCount": u.cacheRead,
			"candidatesTokenCount": u.output - u.reasoning, "thoughtsTokenCount": u.reasoning,
			"totalTokenCount": u.fresh + u.cacheRead + u.output,
		}
		return whole
	}
	if !strings.HasSuffix(w.request.URL.Path, ":streamGenerateContent") {
		verdict := object{
			"reasoning": "Simple.", "model_choice": "flash", "next_speaker": "user",
			"complexity_reasoning": "Simple.", "complexity_score": 1,
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(last(object{"text": encode(verdict)}, sideReply.usage))
		return
	}
	var request struct{ GenerationConfig struct{ MaxOutputTokens int } }
	_ = json.Unmarshal(body, &request)
	reply := s.geminiCue(body).reply().within(request.GenerationConfig.MaxOutputTokens)
	if s.refused(w, reply, geminiAPI) {
		return
	}
	for _, piece := range reply.Reasoning {
		w.send(response(object{"text": piece, "thought": true}))
	}
	for _, piece := range reply.Text {
		w.send(response(object{"text": piece}))
		w.pace(reply)
	}
	end := object{"text": ""}
	if reply.Call != nil {
		name, input := reply.Call.as("run_shell_command")
		call := object{"name": name, "args": json.RawMessage(input)}
		end = object{"functionCall": call, "thoughtSignature": "bW9jaw=="}
	}
	final := last(end, reply.usage)
	if reply.cut {
		final["candidates"].([]object)[0]["finishReason"] = "MAX_TOKENS"
	}
	w.send(final)
}

func (s *Server) geminiCue(body []byte) *cue {
	var request struct {
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse json.RawMessage
			}
		}
	}
	_ = json.Unmarshal(body, &request)
	var c cue
	for _, message := range request.Contents {
		for _, part := range message.Parts {
			if part.FunctionResponse != nil {
				c.step++
			} else if message.Role == "user" {
				c.hear(part.Text, s.scenes)
			}
		}
	}
	return &c
}
