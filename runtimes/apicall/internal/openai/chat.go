// Package openai calls OpenAI's Responses API, and the Chat Completions API of
// compatible servers.
package openai

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/shared"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// Chat implements [provider.API] with Chat Completions, as compatible servers speak it.
type Chat struct{}

// options are for a service on its own. A whole client would send the key and the
// organisation in the environment to any host.
func options(at provider.Endpoint) []option.RequestOption {
	opts := []option.RequestOption{
		option.WithBaseURL(at.BaseURL + "/"), option.WithHTTPClient(at.Client), option.WithMaxRetries(0),
	}
	if at.Key != "" {
		opts = append(opts, option.WithAPIKey(at.Key))
	}
	return opts
}

// Stream implements [provider.API].
func (Chat) Stream(ctx context.Context, at provider.Endpoint, request provider.Request, reply *provider.Reply) error {
	service := sdk.NewChatCompletionService(options(at)...)
	params := chatParams(request)
	stream := service.NewStreaming(ctx, params, toolOptions(request)...)
	// Mistral may refuse stream_options, and sends usage without it.
	if refusedFor(stream.Err(), "stream_options") {
		params.StreamOptions = sdk.ChatCompletionStreamOptionsParam{}
		stream = service.NewStreaming(ctx, params, toolOptions(request)...)
	}
	// DeepSeek wants the field on the calls of earlier turns too, and others refuse it.
	if refusedFor(stream.Err(), "reasoning_content") {
		for _, m := range params.Messages {
			if m.OfAssistant != nil {
				m.OfAssistant.SetExtraFields(map[string]any{"reasoning_content": ""})
			}
		}
		stream = service.NewStreaming(ctx, params, toolOptions(request)...)
	}
	defer func() { _ = stream.Close() }()
	var said assistant
	for stream.Next() {
		take(stream.Current(), reply, &said)
	}
	said.finish(request.Tools, reply)
	if failure, ok := errors.AsType[*ssestream.StreamError](stream.Err()); ok {
		return provider.ParseError(0, failure.Event.Data)
	}
	return stream.Err()
}

func refusedFor(err error, field string) bool {
	refusal, ok := errors.AsType[*provider.StatusError](err)
	return ok && strings.Contains(refusal.Message, field)
}

func chatParams(request provider.Request) sdk.ChatCompletionNewParams {
	p := sdk.ChatCompletionNewParams{Model: request.Model, ReasoningEffort: shared.ReasoningEffort(request.Effort)}
	p.StreamOptions.IncludeUsage = sdk.Bool(true)
	if request.MaxTokens > 0 {
		p.MaxTokens = sdk.Int(int64(request.MaxTokens))
	}
	if request.Temperature != nil {
		p.Temperature = sdk.Float(*request.Temperature)
	}
	if len(request.Schema) > 0 {
		// Not strict, which refuses any schema with an optional property.
		p.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "answer", Schema: request.Schema},
		}
	}
	if request.System != "" {
		p.Messages = append(p.Messages, sdk.SystemMessage(request.System))
	}
	for _, m := range request.Messages {
		if m.Call != nil {
			p.Messages = append(p.Messages, earlierCall(m)...)
		} else {
			p.Messages = append(p.Messages, message(m))
		}
	}
	p.Messages = append(p.Messages, steps(request)...)
	return p
}

func message(m provider.Message) sdk.ChatCompletionMessageParamUnion {
	if m.Assistant {
		return sdk.AssistantMessage(m.Text)
	}
	if len(m.Images) == 0 {
		return sdk.UserMessage(m.Text) // Some servers take no list of parts.
	}
	var parts []sdk.ChatCompletionContentPartUnionParam
	for _, image := range m.Images {
		address := sdk.ChatCompletionContentPartImageImageURLParam{URL: dataURL(image)}
		parts = append(parts, sdk.ImageContentPart(address))
	}
	if m.Text != "" {
		parts = append(parts, sdk.TextContentPart(m.Text))
	}
	return sdk.UserMessage(parts)
}

func dataURL(image runtimes.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

func take(chunk sdk.ChatCompletionChunk, reply *provider.Reply, said *assistant) {
	reply.ID = cmp.Or(chunk.ID, reply.ID)
	reply.Model = cmp.Or(chunk.Model, reply.Model)
	if u := chunk.Usage; u.PromptTokens+u.CompletionTokens > 0 {
		read, written := u.PromptTokensDetails.CachedTokens, u.PromptTokensDetails.CacheWriteTokens
		reply.Usage = runtimes.Usage{
			InputTokens: max(0, u.PromptTokens-read-written), CacheReadTokens: read, CacheWriteTokens: written,
			// xAI counts reasoning only in the total.
			OutputTokens:    max(u.CompletionTokens, u.TotalTokens-u.PromptTokens),
			ReasoningTokens: u.CompletionTokensDetails.ReasoningTokens,
		}
	}
	for _, choice := range chunk.Choices {
		d := deltaOf(choice)
		reply.Reasoning(cmp.Or(d.ReasoningContent, d.Reasoning, d.Content.thinking))
		reply.Text(d.Content.text)
		said.take(d, choice.Delta.ToolCalls)
		reply.Explanation += choice.Delta.Refusal
		if choice.FinishReason != "stop" || reply.StopReason == "" { // A gateway may add a "stop" at the end.
			reply.StopReason = cmp.Or(choice.FinishReason, reply.StopReason)
		}
	}
	reply.Ending = earlyEndings[reply.StopReason]
	if reply.Explanation != "" {
		reply.Ending = provider.Refused
	}
}

// earlyEndings has OpenAI's words, and those of compatible servers. They have more words for a
// good end, such as "eos", so any other counts as that.
var earlyEndings = map[string]provider.Ending{
	"content_filter": provider.Refused, "sensitive": provider.Refused,
	"length": provider.OutOfTokens, "max_tokens": provider.OutOfTokens,
	"tool_calls": provider.Aborted, "function_call": provider.Aborted, "error": provider.Aborted,
	"abort": provider.Aborted, "aborted": provider.Aborted, "network_error": provider.Aborted,
	"insufficient_system_resource": provider.Aborted, "model_length": provider.Aborted,
}

// Models implements [provider.API].
func (Chat) Models(ctx context.Context, at provider.Endpoint) (models []doctor.Model, _ error) {
	service := sdk.NewModelService(options(at)...)
	pages := service.ListAutoPaging(ctx)
	for pages.Next() {
		models = append(models, doctor.Model{ID: pages.Current().ID})
	}
	return models, pages.Err()
}
