// Package wire converts JSON for models: numbers stay exact, and "<" stays "<".
package wire

import (
	"bytes"
	"encoding/json"
)

// Object is a decoded JSON object.
type Object = map[string]any

// Marshal returns v as compact JSON.
func Marshal(v any) (json.RawMessage, error) {
	var doc bytes.Buffer
	encoder := json.NewEncoder(&doc)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(doc.Bytes(), []byte("\n")), err
}

// JSON is Marshal for a value that JSON is known to hold.
func JSON(v any) json.RawMessage {
	doc, _ := Marshal(v)
	return doc
}

// Value decodes a document, and returns nil if that is not valid.
func Value(doc json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(doc))
	decoder.UseNumber()
	if !json.Valid(doc) || decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

// Fields returns the object in doc, or nil if it holds none.
func Fields(doc json.RawMessage) Object { return As[Object](Value(doc)) }

// As returns v if it is a T, and else the zero T.
func As[T any](v any) T {
	t, _ := v.(T)
	return t
}
