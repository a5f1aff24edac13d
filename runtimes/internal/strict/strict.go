// Package strict rewrites a JSON Schema into the subset that a provider's structured
// output takes, and turns an answer to that schema back into one to the original.
//
// A constraint that the subset lacks moves into a description, where the model still
// reads it. A shape that the subset lacks, such as an object with any keys, is asked
// for as JSON text in a string. The caller checks the answer against the original.
package strict

import (
	"bytes"
	"encoding/json"
	"strings"
)

// A Dialect is one provider's subset.
type Dialect struct {
	// allRequired makes an optional property required, and lets it be null.
	allRequired bool
	recursion   bool
	// constraints and formats are those that it enforces.
	constraints, formats []string
	// maxOptional and maxUnions are limits for a whole schema, or 0.
	maxOptional, maxUnions int
}

// The dialects.
var (
	OpenAI = Dialect{
		allRequired: true,
		recursion:   true,
		constraints: strings.Fields("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems"),
		formats:     strings.Fields("date-time time date duration email hostname ipv4 ipv6 uuid"),
	}
	Anthropic = Dialect{
		formats:     strings.Fields("date-time time date duration email hostname uri ipv4 ipv6 uuid"),
		maxOptional: 24,
		maxUnions:   16,
	}
)

// wrapper is the property that holds an answer which is no object.
const wrapper = "value"

// A Schema is a lowered schema. Its zero value stands for no schema.
type Schema struct {
	// JSON is what the provider gets.
	JSON json.RawMessage
	// Rewrites is set if Restore may change an answer. The answer can then not be
	// shown until it is whole.
	Rewrites bool

	root    *node
	wrapped bool
}

// Lower rewrites a schema, which is valid JSON or empty.
func Lower(schema json.RawMessage, dialect Dialect) Schema {
	var compact bytes.Buffer
	if json.Compact(&compact, schema) != nil {
		return Schema{JSON: schema}
	}
	l := &lowering{Dialect: dialect, original: compact.String(), targets: map[string]*definition{}}
	root := l.lower(l.dereferenced(l.original), 0)
	if l.tooLarge() {
		l = &lowering{Dialect: dialect, original: l.original}
		root = l.embed(l.original)
	}
	lowered := Schema{root: root, wrapped: root.kind != objectNode}
	out := root.schema
	if lowered.wrapped {
		out = closedObject(object{{name: wrapper, value: out.String()}}, []string{wrapper})
	}
	if l.citesOriginal {
		out = describe(out, "Each $ref in a description points into this schema: "+l.original)
	}
	if len(l.definitions) > 0 {
		out = out.with("$defs", l.definitions.String())
	}
	lowered.JSON = json.RawMessage(out.String())
	lowered.Rewrites = lowered.wrapped || l.rewrites
	return lowered
}

// Restore undoes in an answer what Lower added. Text that is no answer to the lowered
// schema comes back as it is.
func (s Schema) Restore(answer string) string {
	doc := strings.TrimSpace(answer)
	if !s.Rewrites || !json.Valid([]byte(doc)) {
		return answer
	}
	value := doc
	if s.wrapped {
		outer := parse(doc)
		if len(outer) != 1 || outer[0].name != wrapper {
			return answer
		}
		value = outer[0].value
	}
	if restored := s.root.restore(value, 0); restored != doc {
		return restored
	}
	return answer
}
