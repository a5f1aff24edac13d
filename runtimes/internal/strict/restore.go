package strict

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

type nodeKind int

const (
	scalarNode nodeKind = iota
	objectNode
	arrayNode
	unionNode
	referenceNode
	// embeddedNode is a string that holds the JSON text of the real value.
	embeddedNode
)

// A node is a part of a lowered schema, with what it takes to undo the lowering.
type node struct {
	kind   nodeKind
	schema object

	properties []property
	items      *node
	branches   []*node
	target     *definition
}

type property struct {
	name     string
	node     *node
	optional bool
}

// A definition's node is nil while it is being lowered.
type definition struct {
	name string
	node *node
}

// maxHops ends a cycle of references and unions that reaches no value.
const maxHops = 8

func (n *node) property(name string) (property, bool) {
	i := slices.IndexFunc(n.properties, func(p property) bool { return p.name == name })
	if i < 0 {
		return property{}, false
	}
	return n.properties[i], true
}

// restore returns the very same text for a value with nothing to undo.
func (n *node) restore(doc string, hops int) string {
	switch {
	case hops > maxHops:
	case n.kind == embeddedNode && typeOf(doc) == "string":
		if text := strings.TrimSpace(unquote(doc)); json.Valid([]byte(text)) {
			return text
		}
	case n.kind == referenceNode:
		return n.target.node.restore(doc, hops+1)
	case n.kind == unionNode:
		for _, branch := range n.branches {
			if branch.fits(doc, hops+1) {
				return branch.restore(doc, hops+1)
			}
		}
	case n.kind == objectNode && typeOf(doc) == "object":
		return n.restoreObject(doc)
	case n.kind == arrayNode && typeOf(doc) == "array":
		given := elements(doc)
		restored := make([]string, len(given))
		for i, element := range given {
			restored[i] = n.items.restore(element, 0)
		}
		if !slices.Equal(given, restored) {
			return array(restored)
		}
	}
	return doc
}

func (n *node) restoreObject(doc string) string {
	given, restored := parse(doc), object{}
	for _, m := range given {
		if p, known := n.property(m.name); known {
			if p.optional && m.value == "null" && !p.node.fits("null", 0) {
				continue
			}
			m.value = p.node.restore(m.value, 0)
		}
		restored = append(restored, m)
	}
	if slices.Equal(given, restored) {
		return doc
	}
	return restored.String()
}

// fits tells the branches of a union apart, by types, keys and constants.
func (n *node) fits(doc string, hops int) bool {
	switch {
	case n == nil || hops > maxHops:
		return false
	case n.kind == referenceNode:
		return n.target.node.fits(doc, hops+1)
	case n.kind == unionNode:
		return slices.ContainsFunc(n.branches, func(branch *node) bool { return branch.fits(doc, hops+1) })
	case !slices.ContainsFunc(names(n.schema.get("type")), func(name string) bool { return hasType(doc, name) }):
		return false
	case n.kind == arrayNode:
		return !slices.ContainsFunc(elements(doc), func(element string) bool { return !n.items.fits(element, 0) })
	case n.kind == objectNode:
		return n.fitsObject(parse(doc))
	}
	allowed := choices(n.schema)
	return allowed == nil || slices.ContainsFunc(allowed, func(choice string) bool {
		return typeOf(choice) == typeOf(doc) && gjson.Parse(choice).Value() == gjson.Parse(doc).Value()
	})
}

func (n *node) fitsObject(given object) bool {
	for _, m := range given {
		p, known := n.property(m.name)
		omitted := p.optional && m.value == "null"
		if !known || !omitted && !p.node.fits(m.value, 0) {
			return false
		}
	}
	return !slices.ContainsFunc(n.properties, func(p property) bool { return !p.optional && given.get(p.name) == "" })
}
