package openai

import (
	"encoding/json"
	"strings"

	sdk "github.com/openai/openai-go/v3"
)

// A delta is a piece of a reply, with what compatible servers add to OpenAI's.
type delta struct {
	Content content `json:"content"`
	// Reasoning goes by either of two names.
	Reasoning        string   `json:"reasoning"`
	ReasoningContent string   `json:"reasoning_content"`
	ReasoningDetails []detail `json:"reasoning_details"`
}

func deltaOf(choice sdk.ChatCompletionChunkChoice) (d delta) {
	_ = json.Unmarshal([]byte(choice.Delta.RawJSON()), &d) // A field of another shape stays empty.
	return d
}

// content is a string, or Mistral's list of chunks.
type content struct{ text, thinking string }

func (c *content) UnmarshalJSON(doc []byte) error {
	var chunks []struct {
		Text     string
		Thinking content
	}
	if json.Unmarshal(doc, &c.text) != nil && json.Unmarshal(doc, &chunks) == nil {
		for _, chunk := range chunks {
			c.text, c.thinking = c.text+chunk.Text, c.thinking+chunk.Thinking.text
		}
	}
	return nil
}

// A detail is a block of OpenRouter's, which may carry the model's signature.
type detail map[string]any

// thoughts are what a server wants back with the results of the calls that they led
// to. Without them, DeepSeek and some models at OpenRouter refuse the request.
type thoughts struct {
	text    strings.Builder
	details []detail
}

func (t *thoughts) take(d delta) {
	t.text.WriteString(d.ReasoningContent)
	for _, next := range d.ReasoningDetails {
		if len(t.details) == 0 || !t.details[len(t.details)-1].join(next) {
			t.details = append(t.details, next)
		}
	}
}

// join adds the next piece of the same block, if it is one.
func (d detail) join(next detail) bool {
	kind, _ := next["type"].(string)
	key := strings.TrimPrefix(kind, "reasoning.")
	index, _ := next["index"].(float64)
	isText := key == "text" || key == "summary"
	if d["type"] != kind || !isText || d["index"] != nil && d["index"] != index {
		return false
	}
	before, _ := d[key].(string)
	more, _ := next[key].(string)
	for name, value := range next {
		if value != nil && value != "" {
			d[name] = value
		}
	}
	d[key] = before + more
	return true
}

func (t *thoughts) addTo(message map[string]any) {
	if t.text.Len() > 0 {
		message["reasoning_content"] = t.text.String()
	}
	if len(t.details) > 0 {
		message["reasoning_details"] = t.details
	}
}
