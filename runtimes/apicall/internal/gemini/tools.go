package gemini

import (
	"bytes"
	"encoding/json"
	"slices"

	"google.golang.org/genai"

	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/tools"
	format "github.com/paddock-app/paddock/runtimes/tools/gemini"
)

func declarations(offered []tools.Tool) []*genai.Tool {
	if len(offered) == 0 {
		return nil
	}
	var tool genai.Tool
	_ = json.Unmarshal(format.Definitions(offered), &tool.FunctionDeclarations)
	return []*genai.Tool{&tool}
}

func takeCalls(said []*genai.Part, offered []tools.Tool, reply *provider.Reply) {
	said = slices.DeleteFunc(said, func(part *genai.Part) bool { return part.Text == "" && part.FunctionCall == nil })
	for _, part := range said {
		if part.FunctionCall != nil {
			doc, _ := json.Marshal(part)
			call, _ := format.ParseCall(offered, doc)
			reply.Calls = append(reply.Calls, call)
		}
	}
	if len(reply.Calls) > 0 {
		reply.Message, _ = json.Marshal(genai.NewContentFromParts(said, genai.RoleModel))
	}
}

func steps(request provider.Request) (all []*genai.Content) {
	for _, step := range request.Steps {
		said, answer := &genai.Content{}, &genai.Content{Role: genai.RoleUser}
		_ = json.Unmarshal(step.Message, said)
		for i, call := range step.Calls {
			var part genai.Part
			_ = json.Unmarshal(format.Result(call, step.Responses[i]), &part)
			answer.Parts = append(answer.Parts, &part)
		}
		all = append(all, said, answer)
	}
	return all
}

// earlierCall needs no signature: Gemini checks those only in the current turn.
func earlierCall(call *provider.EarlierCall) (use, result *genai.Part) {
	var args map[string]any
	decoder := json.NewDecoder(bytes.NewReader(call.Args))
	decoder.UseNumber()
	_ = decoder.Decode(&args) // Args is an object.
	field := "output"
	if call.Failed {
		field = "error"
	}
	return genai.NewPartFromFunctionCall(call.Name, args),
		genai.NewPartFromFunctionResponse(call.Name, map[string]any{field: call.Output})
}
