package apicall

import (
	"cmp"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
)

// request lets the run's own choices win over the config's.
func (c *config) request(run runtimes.Request) provider.Request {
	return provider.Request{
		Model: c.model(run), System: join(c.SystemPrompt, run.SystemPrompt), Messages: conversation(run),
		MaxTokens: c.MaxTokens, Temperature: c.Temperature, Effort: cmp.Or(run.Effort, c.Effort), Schema: run.Schema,
		Tools: offered(run), PromptCache: c.PromptCache, Thinking: c.EnableThinking, ThinkingBudget: c.ThinkingBudget,
	}
}

// conversation joins neighbours of one role, as a failed run leaves them, and drops
// blank messages: servers refuse both.
func conversation(run runtimes.Request) []provider.Message {
	var messages []provider.Message
	add := func(m provider.Message) {
		if last := len(messages) - 1; last >= 0 && messages[last].Assistant == m.Assistant {
			m.Text, messages = join(messages[last].Text, m.Text), messages[:last]
		}
		messages = append(messages, m)
	}
	for _, earlier := range run.History {
		switch {
		case earlier.Role == runtimes.RoleReasoning || isBlank(earlier.Text):
		case earlier.Role == runtimes.RoleUser || earlier.Role == runtimes.RoleAssistant:
			add(provider.Message{Assistant: earlier.Role == runtimes.RoleAssistant, Text: earlier.Text})
		default: // Another agent's tools and instructions are context, and carry no authority.
			add(provider.Message{Text: "[" + string(earlier.Role) + "]\n" + earlier.Text})
		}
	}
	add(provider.Message{Text: join(run.Input.Text), Images: run.Input.Images})
	return messages
}

// join makes paragraphs of the texts that are not blank.
func join(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if !isBlank(text) {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n\n")
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
