package sandbox

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/paddock-app/paddock/sandbox/internal/wire"
)

// A query is the JSONPath guest's code.
type query struct {
	Paths map[string]string `json:"paths"`
	// Strict takes RFC 9535 alone, and asks for every match.
	Strict bool `json:"strict,omitempty"`
}

// A match is a place in the document, or a Length that was computed there. The
// guest gives no values, since JavaScript would round and reorder them.
type match struct {
	Location []any           `json:"location"`
	Length   json.RawMessage `json:"length"`
}

func (s *Sandbox) query(
	ctx context.Context, q query, doc json.RawMessage, limits Limits,
) (matches map[string][]match, _ Result, _ error) {
	if err := checkJSON("document", doc); err != nil {
		return nil, Result{}, err
	}
	code, _ := json.Marshal(q)
	result, err := s.call(ctx, wire.JSONPath, code, doc, limits)
	if err == nil {
		err = json.Unmarshal(result.Value, &matches)
	}
	result.Value = nil
	return matches, result, err
}

func firstMatches(matches map[string][]match, doc json.RawMessage, limits Limits) (json.RawMessage, error) {
	root := gjson.ParseBytes(doc)
	object := []byte("{")
	for _, name := range slices.Sorted(maps.Keys(matches)) {
		if len(matches[name]) == 0 {
			continue
		}
		if len(object) > 1 {
			object = append(object, ',')
		}
		key, _ := json.Marshal(name)
		object = append(append(append(object, key...), ':'), matches[name][0].in(root)...)
		if int64(len(object)) > limits.Output {
			return nil, limits.met(LimitOutput)
		}
	}
	return append(object, '}'), nil
}

// in returns the match's JSON.
func (m match) in(value gjson.Result) string {
	if m.Length != nil {
		return string(m.Length)
	}
	for _, step := range m.Location {
		parent := value
		value = gjson.Result{Raw: "null"}
		parent.ForEach(func(key, child gjson.Result) bool {
			found := key.Value() == step
			if found {
				value = child
			}
			return !found || parent.IsObject() // Of two members with one name, the last counts.
		})
	}
	return value.Raw
}
