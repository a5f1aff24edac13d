// Package schema derives a runtime's config schema from its config struct, so
// that the two can't drift apart.
package schema

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// known maps a type to its schema, since deriving one is slow.
var known sync.Map

// Of returns the JSON Schema of T. Fields are required unless they are
// omitempty. Their jsonschema tags become descriptions, and their default tags defaults.
func Of[T any]() json.RawMessage { return derive[T](false) }

// Open is Of for a config that may have more keys, which the user's code reads.
func Open[T any]() json.RawMessage { return derive[T](true) }

func derive[T any](open bool) json.RawMessage {
	if doc, ok := known.Load(reflect.TypeFor[T]()); ok {
		return json.RawMessage(doc.(string))
	}
	derived, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage](): {Types: []string{"object", "array", "string"}},
	}})
	if err != nil {
		panic(err) // T has a field that JSON can't hold.
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if value := field.Tag.Get("default"); value != "" {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			derived.Properties[name].Default = json.RawMessage(value)
		}
	}
	if open {
		derived.AdditionalProperties = nil
	}
	doc, err := json.Marshal(derived)
	if err != nil {
		panic(err)
	}
	known.Store(reflect.TypeFor[T](), string(doc))
	return doc
}
