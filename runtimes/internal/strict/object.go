package strict

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// An object is a JSON object that keeps its order, since a model writes properties
// in the order of their schema, and its numbers as they were written.
type object []member

// A member's value is JSON text.
type member struct{ name, value string }

// parse returns nil for what is no object.
func parse(doc string) object {
	value := gjson.Parse(doc)
	if !value.IsObject() {
		return nil
	}
	o := object{}
	value.ForEach(func(name, value gjson.Result) bool {
		o = append(o, member{name: name.Str, value: value.Raw})
		return true
	})
	return o
}

// get returns "" for a missing member.
func (o object) get(name string) string {
	for _, m := range o {
		if m.name == name {
			return m.value
		}
	}
	return ""
}

// with returns a copy that has the member.
func (o object) with(name, value string) object {
	o = slices.Clone(o)
	if i := slices.IndexFunc(o, func(m member) bool { return m.name == name }); i >= 0 {
		o[i].value = value
		return o
	}
	return append(o, member{name: name, value: value})
}

func (o object) without(names ...string) object {
	return slices.DeleteFunc(slices.Clone(o), func(m member) bool { return slices.Contains(names, m.name) })
}

func (o object) String() string {
	members := make([]string, len(o))
	for i, m := range o {
		members[i] = quote(m.name) + ":" + m.value
	}
	return "{" + strings.Join(members, ",") + "}"
}

// elements returns an array's values as JSON text. Another value is its own list.
func elements(doc string) []string {
	if doc == "null" {
		return []string{doc}
	}
	var all []string
	for _, element := range gjson.Parse(doc).Array() {
		all = append(all, element.Raw)
	}
	return all
}

func array(values []string) string { return "[" + strings.Join(values, ",") + "]" }

func quote(text string) string {
	var doc strings.Builder
	encoder := json.NewEncoder(&doc)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // Any string can be encoded.
	return strings.TrimSpace(doc.String())
}

func unquote(doc string) string { return gjson.Parse(doc).Str }

// names returns the strings of an array, or one string alone.
func names(doc string) []string {
	var all []string
	for _, element := range elements(doc) {
		all = append(all, unquote(element))
	}
	return all
}

// typeOf returns the JSON Schema type of a value. Integers are numbers.
func typeOf(doc string) string {
	switch doc[0] {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	return "number"
}

// hasType reports whether a value can be of a schema's type.
func hasType(doc, schemaType string) bool {
	return typeOf(doc) == schemaType || schemaType == "integer" && typeOf(doc) == "number"
}
