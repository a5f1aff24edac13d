// Package schema derives a runtime's config schema from its config struct, so
// that the two can't drift apart.
package schema

import (
	"encoding/json"
	"reflect"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// known maps a type to its schema, since deriving one is slow.
var known sync.Map

// Of returns the JSON Schema of T. Fields are required unless they are
// omitempty, and their jsonschema tags become descriptions.
func Of[T any]() json.RawMessage {
	if doc, ok := known.Load(reflect.TypeFor[T]()); ok {
		return json.RawMessage(doc.(string))
	}
	derived, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err) // T has a field that JSON can't hold.
	}
	doc, err := json.Marshal(derived)
	if err != nil {
		panic(err)
	}
	known.Store(reflect.TypeFor[T](), string(doc))
	return doc
}
