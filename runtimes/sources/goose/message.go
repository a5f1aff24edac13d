package goose

import (
	"cmp"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

const messageColumns = "message_id, role, content_json, created_timestamp, metadata_json"

type message struct {
	MessageID, Role, ContentJSON, MetadataJSON string
	CreatedTimestamp                           reading.Time
}

type part struct {
	reading.Block
	ToolCall struct {
		Value struct {
			Name      string
			Arguments transcript.Raw
		}
	}
	ToolResult struct {
		Status, Error string
		// Value is the list of contents itself, in older versions.
		Value transcript.Content[struct {
			output
			Content []output
			IsError bool
		}]
	}
}

// An output may be there twice: once for the model and once for the user.
type output struct {
	Text        string
	Annotations struct{ Audience []string }
}

func (m *message) addTo(b *transcript.Batch) {
	parts, err := reading.DecodeArray[part]([]byte(m.ContentJSON))
	if err != nil {
		b.Unreadable++
		return
	}
	visible := reading.As[struct{ UserVisible *bool }]([]byte(m.MetadataJSON)).UserVisible
	if visible != nil && !*visible {
		return
	}
	at := m.CreatedTimestamp.Millis()
	if m.Role == "user" && len(parts) > 0 && parts[0].Type != "toolResponse" {
		at += 999 // Times are whole seconds, and a prompt must not seem older than the run of Paddock's that sent it.
	}
	b.Time(max(at, b.Here().At))
	b.Step(cmp.Or(m.MessageID, m.ContentJSON), m.Role, m.CreatedTimestamp.String())
	for _, p := range parts {
		switch {
		case p.Type == "toolRequest":
			reading.Call(b, p.ID, p.ToolCall.Value.Name, p.ToolCall.Value.Arguments)
		case p.Type == "toolResponse":
			p.addResult(b)
		case m.Role == "user":
			b.Say(transcript.Prompt, p.Text)
		default:
			p.AddReply(b)
		}
	}
}

func (p *part) addResult(b *transcript.Batch) {
	texts, failed := []string{p.ToolResult.Error}, p.ToolResult.Status == "error"
	for _, value := range p.ToolResult.Value.Parts {
		failed = failed || value.IsError
		for _, out := range append(value.Content, value.output) {
			if audience := out.Annotations.Audience; len(audience) != 1 || audience[0] != "user" {
				texts = append(texts, out.Text)
			}
		}
	}
	b.Result(p.ID, reading.Lines(texts...), failed)
}
