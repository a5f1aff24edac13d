package acpclient

import (
	"encoding/json"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

type greeting struct {
	Version     int                   `json:"protocolVersion"`
	Info        struct{ Name string } `json:"agentInfo"`
	AuthMethods []authMethod
	Can         struct {
		Load    bool                 `json:"loadSession"`
		Prompt  struct{ Image bool } `json:"promptCapabilities"`
		MCP     map[string]bool      `json:"mcpCapabilities"`
		Session struct {
			Resume *struct{}
			Fork   *struct{}
			Dirs   *struct{} `json:"additionalDirectories"`
		} `json:"sessionCapabilities"`
	} `json:"agentCapabilities"`
}

// The categories of a session's settings.
const (
	categoryMode   = "mode"
	categoryModel  = "model"
	categoryEffort = "thought_level"
)

// sessionState holds a session's settings as Options or, from older agents, as
// Modes and Models.
type sessionState struct {
	ID      string         `json:"sessionId"`
	Meta    sessionMeta    `json:"_meta"`
	Options []configOption `json:"configOptions"`
	Modes   struct {
		CurrentModeID  string
		AvailableModes []struct{ ID, Name string }
	}
	Models struct {
		CurrentModelID  string
		AvailableModels []struct{ ModelID, Name string }
	}
}

type configOption struct {
	ID, Category, CurrentValue string
	Options                    []choice
}

// A choice is a value, or a group of them.
type choice struct {
	Value, Name string
	Options     []choice
}

func flatten(choices []choice) (all []choice) {
	for _, c := range choices {
		all = append(all, flatten(c.Options)...)
		if c.Value != "" {
			all = append(all, c)
		}
	}
	return all
}

// A setting has no id where it is set by a method of its own.
type setting struct {
	id, current string
	choices     []choice
}

func (s setting) values() (values []string) {
	for _, c := range s.choices {
		values = append(values, c.Value)
	}
	return values
}

func (s sessionState) setting(category string) (found setting) {
	for _, option := range s.Options {
		if option.Category == category || option.Category == "" && option.ID == category {
			return setting{id: option.ID, current: option.CurrentValue, choices: flatten(option.Options)}
		}
	}
	switch category {
	case categoryMode:
		found.current = s.Modes.CurrentModeID
		for _, mode := range s.Modes.AvailableModes {
			found.choices = append(found.choices, choice{Value: mode.ID, Name: mode.Name})
		}
	case categoryModel:
		found.current = s.Models.CurrentModelID
		for _, model := range s.Models.AvailableModels {
			found.choices = append(found.choices, choice{Value: model.ModelID, Name: model.Name})
		}
	}
	return found
}

type notification struct {
	SessionID string
	Update    update
}

// An update is any kind of session update, or the tool call of a permission request.
type update struct {
	Type      string `json:"sessionUpdate"`
	MessageID string
	// Content is a block for text, and a list of toolContent for a tool call.
	Content json.RawMessage
	Meta    updateMeta `json:"_meta"`

	ToolCallID, Title, Kind, Status string
	Locations                       []struct{ Path string }
	RawInput, RawOutput             json.RawMessage

	Entries           []Todo
	AvailableCommands []struct {
		Name, Description string
		Input             struct{ Hint string }
	}

	ConfigOptions []configOption

	Used, Size int64
	Cost       struct {
		Amount   float64
		Currency string
	}
}

// A Todo is an entry of an agent's plan.
type Todo struct{ Content, Status string }

// PlanOf returns a to-do list as an event. A to-do that was cancelled is left out.
func PlanOf(todos []Todo) runtimes.Plan {
	plan := runtimes.Plan{Items: []runtimes.PlanItem{}}
	for _, todo := range todos {
		status := runtimes.PlanStatus(todo.Status)
		if status != runtimes.PlanInProgress && status != runtimes.PlanCompleted {
			status = runtimes.PlanPending
		}
		if todo.Status != "cancelled" {
			plan.Items = append(plan.Items, runtimes.PlanItem{Text: todo.Content, Status: status})
		}
	}
	return plan
}

type toolContent struct {
	Type                   string
	Content                agentcli.Content
	Path, OldText, NewText string
}

type promptResult struct {
	StopReason string
	Usage      tokens
	Meta       struct {
		Quota struct {
			Models []struct{ Model string } `json:"model_usage"`
		}
	} `json:"_meta"`
}
