package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

const (
	searchName = "api_search"
	readName   = "api_read"
	writeName  = "api_write"

	searchPage  = 5
	namesToShow = 30
	tagsToShow  = 60
)

// Compact returns a catalogue that offers three tools in place of c's: api_search
// finds them, api_read calls the read-only ones, and api_write any. Rules from
// [Catalog.Where] go on applying to the tools behind the three, and a user who may
// change nothing has no api_write.
func (c *Catalog) Compact() *Catalog {
	description := fmt.Sprintf("Find API operations by keywords, with their input schemas. "+
		"Call one with %s if it is readOnly, else with %s.", readName, writeName)
	search := Func(searchName, description, find)
	read := forwarder(readName, "Call a read-only operation that "+searchName+" found.")
	write := forwarder(writeName, "Call an operation that "+searchName+" found and that changes data.")
	search.ReadOnly, read.ReadOnly = true, true
	write.TargetArgument = "name"
	compact := *c
	compact.front = []*entry{newEntry(search), newEntry(read), newEntry(write)}
	return &compact
}

type operation struct {
	Name      string         `json:"name" jsonschema:"The operation's name."`
	Arguments map[string]any `json:"arguments,omitempty" jsonschema:"Arguments that fit its inputSchema."`
}

// forwarder's arguments stay as they came: decoded, they would round large numbers and take much memory.
func forwarder(name, description string) Tool {
	forward := func(ctx context.Context, call *Call) (any, error) {
		var op struct {
			Name      string          `json:"name"`
			Arguments json.RawMessage `json:"arguments"`
		}
		if err := json.Unmarshal(call.Args, &op); err != nil {
			return nil, err
		}
		return call.Tool(ctx, op.Name, op.Arguments), nil
	}
	return Tool{Name: name, Description: description, InputSchema: schema.Of[operation](), Run: forward}
}

type query struct {
	Query string `json:"query" jsonschema:"A few keywords, or an operation's name. Empty lists the topics."`
}

type findings struct {
	Total      int    `json:"total"`
	Operations []Tool `json:"operations"`
	// More names the next best, whose schemas a search for the name gives.
	More   []string `json:"more,omitempty"`
	Topics []string `json:"topics,omitempty"`
}

func find(ctx context.Context, call *Call, q query) (findings, error) {
	words := strings.FieldsFunc(strings.ToLower(q.Query), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	words = words[:min(len(words), 20)]
	scores, topics := map[*entry]int{}, map[string]bool{}
	var hits []*entry
	for _, e := range call.catalog.allowed(ctx, call.User) {
		if e.Name == q.Query {
			return findings{Total: 1, Operations: []Tool{e.Tool}}, nil
		}
		scores[e] = e.score(words)
		if scores[e] > 0 || len(words) == 0 {
			hits = append(hits, e)
		}
		for _, tag := range e.Tags {
			topics[tag] = true
		}
	}
	// Of equal hits, the one with the shorter name is the more general.
	slices.SortStableFunc(hits, func(a, b *entry) int { return cmp.Or(scores[b]-scores[a], len(a.Name)-len(b.Name)) })
	found := findings{Total: len(hits), Operations: []Tool{}}
	for i, e := range hits[:min(len(hits), namesToShow)] {
		if i < searchPage && len(words) > 0 {
			found.Operations = append(found.Operations, e.Tool)
		} else {
			found.More = append(found.More, e.Name)
		}
	}
	if len(found.Operations) == 0 {
		found.Topics = slices.Sorted(maps.Keys(topics))[:min(len(topics), tagsToShow)]
	}
	return found, nil
}

// score counts a word most in the name, and least in the long description.
func (e *entry) score(words []string) (score int) {
	summary, _, _ := strings.Cut(e.Description, "\n")
	texts := []string{e.Description, e.Method + " " + e.Path + " " + strings.Join(e.Tags, " "), summary, e.Name}
	for weight, text := range texts {
		text = strings.ToLower(text)
		for _, word := range words {
			if strings.Contains(text, word) {
				score += weight + 1
			}
		}
	}
	return score
}
