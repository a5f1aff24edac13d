// Package gemini calls Google's Gemini API.
package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"google.golang.org/genai"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// API implements [provider.API].
type API struct{}

// Stream implements [provider.API].
func (API) Stream(ctx context.Context, at provider.Endpoint, request provider.Request, reply *provider.Reply) error {
	client, wire, err := connect(ctx, at)
	if err != nil {
		return err
	}
	var said []*genai.Part
	chunks := client.Models.GenerateContentStream(ctx, request.Model, contents(request), config(request))
	for chunk, err := range chunks {
		if failure, ok := errors.AsType[genai.APIError](err); ok {
			body, _ := json.Marshal(map[string]any{"error": failure})
			return provider.ParseError(0, body)
		} else if err != nil {
			return cmp.Or(wire.broken, err)
		}
		said = append(said, take(chunk, reply)...)
	}
	takeCalls(said, request.Tools, reply)
	return wire.broken
}

func contents(request provider.Request) (all []*genai.Content) {
	for _, message := range request.Messages {
		content := &genai.Content{Role: genai.RoleUser}
		if message.Assistant {
			content.Role = genai.RoleModel
		}
		for _, image := range message.Images {
			content.Parts = append(content.Parts, genai.NewPartFromBytes(image.Data, image.MediaType))
		}
		if message.Text != "" {
			content.Parts = append(content.Parts, genai.NewPartFromText(message.Text))
		}
		all = append(all, content)
		if message.Call != nil {
			use, result := earlierCall(message.Call)
			content.Parts = append(content.Parts, use)
			all = append(all, genai.NewContentFromParts([]*genai.Part{result}, genai.RoleUser))
		}
	}
	return append(all, steps(request)...)
}

func config(request provider.Request) *genai.GenerateContentConfig {
	c := &genai.GenerateContentConfig{MaxOutputTokens: request.MaxTokens, Tools: declarations(request.Tools)}
	if request.System != "" {
		c.SystemInstruction = genai.NewContentFromText(request.System, genai.RoleUser)
	}
	if request.Temperature != nil {
		c.Temperature = new(float32(*request.Temperature))
	}
	if len(request.Schema) > 0 {
		c.ResponseMIMEType, c.ResponseJsonSchema = "application/json", request.Schema
	}
	// A model that does not think refuses a request for its thoughts.
	if budget := request.ThinkingBudget; budget != nil {
		c.ThinkingConfig = &genai.ThinkingConfig{ThinkingBudget: budget, IncludeThoughts: *budget != 0}
	} else if request.Effort != "" {
		level := genai.ThinkingLevel(strings.ToUpper(request.Effort))
		c.ThinkingConfig = &genai.ThinkingConfig{ThinkingLevel: level, IncludeThoughts: true}
	}
	return c
}

// take returns the chunk's parts.
func take(chunk *genai.GenerateContentResponse, reply *provider.Reply) (parts []*genai.Part) {
	reply.ID = cmp.Or(chunk.ResponseID, reply.ID)
	reply.Model = cmp.Or(chunk.ModelVersion, reply.Model)
	if u := chunk.UsageMetadata; u != nil && u.PromptTokenCount+u.CandidatesTokenCount > 0 {
		reply.Usage = runtimes.Usage{
			InputTokens:     int64(max(0, u.PromptTokenCount-u.CachedContentTokenCount)),
			CacheReadTokens: int64(u.CachedContentTokenCount),
			OutputTokens:    int64(u.CandidatesTokenCount + u.ThoughtsTokenCount),
			ReasoningTokens: int64(u.ThoughtsTokenCount),
		}
	}
	if feedback := chunk.PromptFeedback; feedback != nil && feedback.BlockReason != "" {
		reply.StopReason = string(feedback.BlockReason)
		reply.Ending = provider.Refused
		reply.Explanation = feedback.BlockReasonMessage
	}
	for _, candidate := range chunk.Candidates {
		for _, part := range cmp.Or(candidate.Content, &genai.Content{}).Parts {
			parts = append(parts, part)
			if part.Thought {
				reply.Reasoning(part.Text)
			} else {
				reply.Text(part.Text)
			}
		}
		if reason := candidate.FinishReason; reason != "" && reason != genai.FinishReasonUnspecified {
			reply.StopReason = string(reason)
			reply.Ending = ending(reason)
			reply.Explanation = candidate.FinishMessage
		}
	}
	return parts
}

func ending(reason genai.FinishReason) provider.Ending {
	switch reason {
	case genai.FinishReasonStop:
		return provider.Finished
	case genai.FinishReasonMaxTokens:
		return provider.OutOfTokens
	case genai.FinishReasonSafety, genai.FinishReasonRecitation, genai.FinishReasonBlocklist,
		genai.FinishReasonProhibitedContent,
		genai.FinishReasonSPII, genai.FinishReasonImageSafety, genai.FinishReasonImageProhibitedContent:
		return provider.Refused
	default:
		return provider.Aborted
	}
}

// Models implements [provider.API]. It leaves out those that can't converse.
func (API) Models(ctx context.Context, at provider.Endpoint) (models []doctor.Model, _ error) {
	client, wire, err := connect(ctx, at)
	if err != nil {
		return nil, err
	}
	for model, err := range client.Models.All(ctx) {
		if err != nil {
			return nil, cmp.Or(wire.broken, err)
		}
		if len(model.SupportedActions) == 0 || slices.Contains(model.SupportedActions, "generateContent") {
			id := strings.TrimPrefix(model.Name, "models/")
			models = append(models, doctor.Model{ID: id, Name: model.DisplayName})
		}
	}
	return models, wire.broken
}
