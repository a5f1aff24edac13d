package doctor

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/paddock-app/paddock/internal/suggest"
)

// An Inspection is what an agent has. It is metadata only: no file's content, and
// no secret.
type Inspection struct {
	Installs []Install       `json:"installs"`
	Models   Listing[Model]  `json:"models"`
	Auth     Listing[Login]  `json:"auth"`
	MCP      Listing[Server] `json:"mcp"`
	Skills   Listing[Skill]  `json:"skills"`
	Plugins  Listing[Plugin] `json:"plugins"`
	// Package is the agent's name in npm's registry, if it is there.
	Package string `json:"package,omitempty"`
	// OtherModels is a regular expression for ids that the agent takes but does
	// not list.
	OtherModels string `json:"otherModels,omitempty"`
}

// A Listing is a list that may be unknown, which is not the same as empty.
type Listing[T any] struct {
	// Status is OK or Unknown.
	Status Status `json:"status"`
	Items  []T    `json:"items"`
}

// Known returns a listing of these items.
func Known[T any](items ...T) Listing[T] { return Listing[T]{OK, append([]T{}, items...)} }

// An Install is one copy of an agent.
type Install struct {
	Path    string `json:"path"`
	Version string `json:"version"`
	// Manager is what installed it, such as "npm" or "homebrew".
	Manager string `json:"manager"`
	// Selected is set on the one that runs use.
	Selected bool `json:"selected"`
	// Problem is why it can't be used.
	Problem string `json:"problem"`
}

// A Model is a value for a run's model.
type Model struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Efforts is empty where the agent doesn't say.
	Efforts []string `json:"efforts"`
	// Default is set on the model that the agent uses when a run names none.
	Default bool `json:"default,omitempty"`
	// DefaultEffort is the effort of a run that names none, or "" where that is unknown.
	DefaultEffort string `json:"defaultEffort,omitempty"`
}

// A Login is a way in which an agent is signed in. The first is the one in use.
type Login struct {
	Method string `json:"method"`
	Payer  Payer  `json:"payer"`
	// Source is the variable or the file that holds the credential.
	Source string `json:"source"`
	// User and Plan are what the agent says of a subscription, such as an e-mail address and "max".
	User string `json:"user,omitempty"`
	Plan string `json:"plan,omitempty"`
}

// A Payer says whose bill a run is on.
type Payer string

// The payers.
const (
	Subscription Payer = "subscription"
	APIKey       Payer = "api-key"
	Bedrock      Payer = "bedrock"
	Vertex       Payer = "vertex"
	Gateway      Payer = "gateway" // An address other than the provider's own.
	UnknownPayer Payer = "unknown"
)

// Describe says who pays, in words.
func (p Payer) Describe() string {
	who, ok := map[Payer]string{ //nolint:gosec // These are words, not credentials.
		Subscription: "your subscription", APIKey: "an API key", Bedrock: "Amazon Bedrock",
		Vertex: "Google Vertex AI", Gateway: "a gateway",
	}[p]
	if !ok {
		return "Who pays is unknown"
	}
	return "Billed to " + who
}

// A Scope says where something is configured.
type Scope string

// The scopes.
const (
	Global  Scope = "global"
	Project Scope = "project"
)

// A Server is a configured MCP server.
type Server struct {
	Name string `json:"name"`
	// Transport is "stdio", "http" or "sse".
	Transport string `json:"transport"`
	Scope     Scope  `json:"scope"`
}

// A Skill is a set of instructions that an agent loads when it needs them.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Scope       Scope  `json:"scope"`
}

// A Plugin is an installed plugin or extension.
type Plugin struct {
	ID          string `json:"id"`
	Marketplace string `json:"marketplace"`
	Version     string `json:"version"`
	Enabled     bool   `json:"enabled"`
	Scope       Scope  `json:"scope"`
}

// CheckModel returns an error, with the nearest match, if the list of models rules
// the model or the effort out. Either may be empty. An unknown list rules nothing out.
func (i Inspection) CheckModel(model, effort string) error {
	if len(i.Models.Items) == 0 {
		return nil
	}
	var ids, efforts []string
	for _, m := range i.Models.Items {
		ids = append(ids, m.ID)
		if m.ID == model || model == "" {
			efforts = append(efforts, m.Efforts...)
		}
	}
	if other, _ := regexp.MatchString(i.OtherModels, model); model != "" && (i.OtherModels == "" || !other) {
		if err := suggest.Check("model", model, ids); err != nil {
			return err
		}
	}
	if effort == "" || len(efforts) == 0 || slices.Contains(efforts, effort) {
		return nil
	}
	if model != "" {
		return fmt.Errorf("for %s, %w", model, suggest.Unknown("effort", effort, efforts))
	}
	slices.Sort(efforts)
	return suggest.Unknown("effort", effort, slices.Compact(efforts))
}
