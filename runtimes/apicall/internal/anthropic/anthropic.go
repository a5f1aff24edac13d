// Package anthropic calls Anthropic's Messages API.
package anthropic

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/doctor"
	format "github.com/paddock-app/paddock/runtimes/tools/anthropic"
)

// API implements [provider.API].
type API struct{}

// versionWithTemperature is the last version of the API that takes a temperature.
const versionWithTemperature = "2023-06-01"

// options are for a service on its own, since a whole client reads the environment.
func options(at provider.Endpoint) []option.RequestOption {
	base := strings.TrimSuffix(at.BaseURL, "/v1") // The SDK adds it.
	opts := []option.RequestOption{
		option.WithBaseURL(base + "/"), option.WithHTTPClient(at.Client), option.WithMaxRetries(0),
	}
	if at.Key != "" {
		opts = append(opts, option.WithAPIKey(at.Key))
	}
	return opts
}

// Stream implements [provider.API].
func (API) Stream(ctx context.Context, at provider.Endpoint, request provider.Request, reply *provider.Reply) error {
	service := sdk.NewMessageService(options(at)...)
	stream := service.NewStreaming(ctx, params(request), extras(request)...)
	defer func() { _ = stream.Close() }()
	var content blocks
	for stream.Next() {
		take(stream.Current(), reply)
		content.take(stream.Current())
	}
	if reply.StopReason == string(sdk.StopReasonToolUse) {
		content.finish(request.Tools, reply)
	}
	if failure, ok := errors.AsType[*sdk.Error](stream.Err()); ok {
		return provider.ParseError(0, []byte(failure.RawJSON()))
	}
	return stream.Err()
}

func params(request provider.Request) sdk.MessageNewParams {
	p := sdk.MessageNewParams{Model: request.Model, MaxTokens: int64(request.MaxTokens)}
	p.OutputConfig.Effort = sdk.OutputConfigEffort(request.Effort)
	if request.PromptCache {
		p.CacheControl = sdk.NewCacheControlEphemeralParam()
	}
	if request.System != "" {
		// A mark of its own lets other conversations share the system prompt.
		p.System = []sdk.TextBlockParam{{Text: request.System, CacheControl: p.CacheControl}}
	}
	if request.Thinking {
		p.Thinking.OfAdaptive = &sdk.ThinkingConfigAdaptiveParam{Display: sdk.ThinkingConfigAdaptiveDisplaySummarized}
	}
	for _, message := range request.Messages {
		var blocks []sdk.ContentBlockParamUnion
		for _, image := range message.Images {
			data := base64.StdEncoding.EncodeToString(image.Data)
			blocks = append(blocks, sdk.NewImageBlockBase64(image.MediaType, data))
		}
		if message.Text != "" {
			blocks = append(blocks, sdk.NewTextBlock(message.Text))
		}
		switch call := message.Call; {
		case call != nil:
			blocks = append(blocks, sdk.NewToolUseBlock(call.ID, call.Args, call.Name))
			result := sdk.NewToolResultBlock(call.ID, call.Output, call.Failed)
			p.Messages = append(p.Messages, sdk.NewAssistantMessage(blocks...), sdk.NewUserMessage(result))
		case message.Assistant:
			p.Messages = append(p.Messages, sdk.NewAssistantMessage(blocks...))
		default:
			p.Messages = append(p.Messages, sdk.NewUserMessage(blocks...))
		}
	}
	p.Messages = append(p.Messages, steps(request)...)
	return p
}

// extras sets what the SDK's types can't hold: a temperature, and schemas as they are.
func extras(request provider.Request) (opts []option.RequestOption) {
	if request.Temperature != nil {
		opts = append(opts, option.WithJSONSet("temperature", *request.Temperature))
		opts = append(opts, option.WithHeader("anthropic-version", versionWithTemperature))
	}
	if len(request.Tools) > 0 {
		opts = append(opts, option.WithJSONSet("tools", format.Definitions(request.Tools)))
	}
	if len(request.Schema) > 0 {
		format := map[string]any{"type": "json_schema", "schema": request.Schema}
		opts = append(opts, option.WithJSONSet("output_config.format", format))
	}
	return opts
}

func take(event sdk.MessageStreamEventUnion, reply *provider.Reply) {
	u := &reply.Usage
	switch event.Type {
	case "message_start":
		reply.ID, reply.Model = event.Message.ID, event.Message.Model
		first := event.Message.Usage
		u.InputTokens = first.InputTokens
		u.OutputTokens = first.OutputTokens
		u.CacheReadTokens = first.CacheReadInputTokens
		u.CacheWriteTokens = first.CacheCreationInputTokens
		u.CacheWrite1hTokens = first.CacheCreation.Ephemeral1hInputTokens
	case "content_block_start":
		reply.Reasoning(event.ContentBlock.Thinking)
		reply.Text(event.ContentBlock.Text)
	case "content_block_delta":
		reply.Reasoning(event.Delta.Thinking)
		reply.Text(event.Delta.Text)
	case "message_delta":
		// Its counts are totals, and it may leave out those that have not changed.
		last := event.Usage
		u.InputTokens = max(u.InputTokens, last.InputTokens)
		u.OutputTokens = max(u.OutputTokens, last.OutputTokens)
		u.CacheReadTokens = max(u.CacheReadTokens, last.CacheReadInputTokens)
		u.CacheWriteTokens = max(u.CacheWriteTokens, last.CacheCreationInputTokens)
		u.ReasoningTokens = last.OutputTokensDetails.ThinkingTokens
		reply.StopReason = string(event.Delta.StopReason)
		reply.Ending = ending(event.Delta.StopReason)
		reply.Explanation = event.Delta.StopDetails.Explanation
	}
}

func ending(reason sdk.StopReason) provider.Ending {
	switch reason {
	case sdk.StopReasonEndTurn, sdk.StopReasonStopSequence:
		return provider.Finished
	case sdk.StopReasonMaxTokens:
		return provider.OutOfTokens
	case sdk.StopReasonRefusal:
		return provider.Refused
	default:
		return provider.Aborted
	}
}

// Models implements [provider.API].
func (API) Models(ctx context.Context, at provider.Endpoint) (models []doctor.Model, _ error) {
	service := sdk.NewModelService(options(at)...)
	pages := service.ListAutoPaging(ctx, sdk.ModelListParams{Limit: sdk.Int(1000)})
	for pages.Next() {
		info := pages.Current()
		model, can := doctor.Model{ID: info.ID, Name: info.DisplayName}, info.Capabilities.Effort
		for _, effort := range []struct {
			name string
			sdk.CapabilitySupport
		}{{"low", can.Low}, {"medium", can.Medium}, {"high", can.High}, {"xhigh", can.Xhigh}, {"max", can.Max}} {
			if effort.Supported {
				model.Efforts = append(model.Efforts, effort.name)
			}
		}
		models = append(models, model)
	}
	return models, pages.Err()
}
