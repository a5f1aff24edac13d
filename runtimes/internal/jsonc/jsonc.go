// Package jsonc reads agents' settings: JSON that may have comments and trailing
// commas. Text that is broken reads as empty, since the agent reports that itself.
package jsonc

import (
	"encoding/json"

	"github.com/tailscale/hujson"
)

// As decodes what fits into a T.
func As[T any](text string) (v T) {
	if doc, err := hujson.Standardize([]byte(text + "\n")); err == nil {
		_ = json.Unmarshal(doc, &v)
	}
	return v
}

// A Member is a key of an object with its value.
type Member struct {
	Key   string
	Value json.RawMessage
}

// An Object keeps its members in order, for settings in which the order counts.
type Object []Member

// UnmarshalJSON leaves the object empty for any other kind of value.
func (o *Object) UnmarshalJSON(data []byte) error {
	root, err := hujson.Parse(data)
	if object, ok := root.Value.(*hujson.Object); ok && err == nil {
		for _, member := range object.Members {
			o.Set(member.Name.Value.(hujson.Literal).String(), json.RawMessage(member.Value.Pack()))
		}
	}
	return err
}

// MarshalJSON implements [json.Marshaler].
func (o Object) MarshalJSON() ([]byte, error) { return []byte(o.String()), nil }

func (o Object) String() string {
	doc := []byte{'{'}
	for i, member := range o {
		if i > 0 {
			doc = append(doc, ',')
		}
		key, _ := json.Marshal(member.Key)
		doc = append(append(append(doc, key...), ':'), member.Value...)
	}
	return string(doc) + "}"
}

// Set makes key the last member.
func (o *Object) Set(key string, value any) {
	doc, _ := json.Marshal(value)
	var others Object
	for _, member := range *o {
		if member.Key != key {
			others = append(others, member)
		}
	}
	others = append(others, Member{key, doc})
	*o = others
}
