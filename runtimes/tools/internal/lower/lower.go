// Package lower rewrites input schemas into the part of JSON Schema that models'
// providers accept. What it leaves out is still checked when the tool is called.
package lower

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

// maxInlined bounds the references that one schema follows.
const maxInlined = 200

// Schema returns a schema with no reference, no choice at its top, items for every
// list, and argument names that [Arguments] maps back. Each subschema also goes
// through edit, unless that is nil.
func Schema(doc json.RawMessage, edit func(schema wire.Object)) json.RawMessage {
	l := lowering{root: wire.Fields(doc), edit: edit}
	top := l.lower(l.root, nil)
	properties, required := wire.Object{}, wire.As[[]any](top["required"])
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		for _, branch := range wire.As[[]any](top[keyword]) {
			maps.Copy(properties, wire.As[wire.Object](wire.As[wire.Object](branch)["properties"]))
		}
		delete(top, keyword)
	}
	maps.Copy(properties, wire.As[wire.Object](top["properties"]))
	for alias, name := range aliases(l.root) {
		properties[alias] = properties[name]
		delete(properties, name)
		if i := slices.Index(required, any(name)); i >= 0 {
			required[i] = alias
		}
	}
	delete(top, "not")
	delete(top, "enum")
	top["type"], top["properties"] = "object", properties
	return wire.JSON(top)
}

type lowering struct {
	root    wire.Object
	edit    func(wire.Object)
	inlined int
}

// lower returns a copy of a schema. Active lists the references that it is inside.
func (l *lowering) lower(node any, active []string) wire.Object {
	schema := wire.Object{}
	ref, ok := wire.As[wire.Object](node)["$ref"].(string)
	if ok && !slices.Contains(active, ref) && l.inlined < maxInlined {
		l.inlined++
		schema = l.lower(l.target(ref), append(active, ref))
	}
	for keyword, value := range wire.As[wire.Object](node) {
		switch keyword {
		case "$ref", "$defs", "definitions", "$schema", "$id":
		case "properties", "patternProperties":
			members := wire.Object{}
			for name, member := range wire.As[wire.Object](value) {
				members[name] = l.lower(member, active)
			}
			schema[keyword] = members
		case "anyOf", "oneOf", "allOf", "prefixItems":
			var branches []any
			for _, branch := range wire.As[[]any](value) {
				branches = append(branches, l.lower(branch, active))
			}
			schema[keyword] = branches
		case "items", "additionalProperties", "not":
			if _, isBool := value.(bool); !isBool || keyword == "items" {
				value = l.lower(value, active)
			}
			fallthrough
		default:
			schema[keyword] = value
		}
	}
	isList := schema["type"] == "array" || slices.Contains(wire.As[[]any](schema["type"]), "array")
	if isList && schema["items"] == nil {
		schema["items"] = wire.Object{}
	}
	if l.edit != nil {
		l.edit(schema)
	}
	return schema
}

func (l *lowering) target(ref string) any {
	var node any = l.root
	for _, step := range strings.Split(ref, "/")[1:] {
		node = wire.As[wire.Object](node)[step]
	}
	return node
}
