package strict

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// Limits that hold for every dialect.
const (
	maxDepth   = 9
	maxNodes   = 5000
	maxChoices = 1000
)

// A lowering is the state of one call of Lower.
type lowering struct {
	Dialect
	original    string
	targets     map[string]*definition
	definitions object

	nodes, choices, optional, unions int
	// rewrites is set once an answer may need restoring.
	rewrites bool
	// citesOriginal is set once a description has a $ref in it.
	citesOriginal bool
}

func (l *lowering) tooLarge() bool {
	return l.nodes > maxNodes || l.choices > maxChoices ||
		l.maxOptional > 0 && l.optional > l.maxOptional || l.maxUnions > 0 && l.unions > l.maxUnions
}

func (l *lowering) lower(doc string, depth int) *node {
	l.nodes++
	schema := parse(doc)
	if schema == nil || l.tooLarge() {
		return l.embed(doc)
	}
	if ref := onlyReference(schema); ref != "" {
		return l.reference(ref, depth)
	}
	schema, ok := l.flatten(schema, 0)
	var lowered *node
	switch types := typesOf(schema); {
	case !ok:
	case schema.get("anyOf") != "" || schema.get("oneOf") != "":
		lowered = l.alternatives(schema, depth)
	case len(types) == 0:
	case !slices.Contains(types, "object") && !slices.Contains(types, "array"):
		lowered = l.scalar(schema, types)
	case choices(schema) != nil || depth >= maxDepth:
	case len(types) > 1:
		var branches []string
		for _, name := range types {
			branches = append(branches, ofType(schema, name).String())
		}
		lowered = l.union(schema, branches, depth)
	case types[0] == "object":
		lowered = l.object(schema, depth)
	default:
		lowered = l.array(schema, depth)
	}
	if lowered == nil {
		return l.embed(doc)
	}
	return lowered
}

// embed asks for a value as JSON text in a string.
func (l *lowering) embed(doc string) *node {
	l.rewrites = true
	l.citesOriginal = l.citesOriginal || doc != l.original && strings.Contains(doc, `"$ref"`)
	schema := object{{name: "type", value: `"string"`}}
	return &node{kind: embeddedNode, schema: describe(schema, "JSON text that fits this JSON Schema: "+doc)}
}

// onlyReference returns the $ref of a schema that has nothing else that matters.
func onlyReference(schema object) string {
	rest := schema.without(annotations...).without(ignored...).without("default")
	if parts := elements(rest.get("allOf")); len(rest) == 1 && len(parts) == 1 {
		rest = parse(parts[0])
	}
	if len(rest) != 1 {
		return ""
	}
	return rest.get("$ref")
}

func (l *lowering) reference(ref string, depth int) *node {
	doc := l.resolve(ref)
	target, seen := l.targets[ref]
	if doc == "" || seen && target.node == nil && !l.recursion {
		return l.embed(object{{name: "$ref", value: ref}}.String())
	}
	if !seen {
		target = &definition{name: l.definitionName(ref)}
		l.targets[ref] = target
		l.definitions = l.definitions.with(target.name, "{}")
		target.node = l.lower(doc, depth)
		l.definitions = l.definitions.with(target.name, target.node.schema.String())
	}
	schema := object{{name: "$ref", value: quote("#/$defs/" + target.name)}}
	return &node{kind: referenceNode, target: target, schema: schema}
}

var notInName = lazyregexp.New(`\W+`)

// definitionName keeps the user's name, which tells the model something.
func (l *lowering) definitionName(ref string) string {
	name := cmp.Or(notInName().ReplaceAllString(ref[strings.LastIndexByte(ref, '/')+1:], ""), "root")
	for l.definitions.get(name) != "" {
		name += strconv.Itoa(len(l.definitions))
	}
	return name
}

// alternatives moves a union's other keywords into each branch: no subset takes both.
func (l *lowering) alternatives(schema object, depth int) *node {
	keyword := "anyOf"
	if schema.get(keyword) == "" {
		keyword = "oneOf"
	}
	branches := elements(schema.get(keyword))
	if shared := schema.without(keyword, "default", "examples").without(annotations...); len(shared) > 0 {
		for i, branch := range branches {
			branches[i] = shared.with("allOf", array([]string{branch})).String()
		}
	}
	return l.union(schema, branches, depth)
}

func (l *lowering) union(schema object, branches []string, depth int) *node {
	l.unions++
	n := &node{kind: unionNode}
	var lowered []string
	embedded, values := 0, 0
	for _, doc := range branches {
		branch := l.lower(doc, depth)
		n.branches = append(n.branches, branch)
		lowered = append(lowered, branch.schema.String())
		if branch.embeds(0) {
			embedded++
		}
		if branch.schema.get("type") != `"null"` {
			values++
		}
	}
	if len(branches) == 0 || embedded > 0 && values > 1 {
		return nil // JSON text could not be told from a real string.
	}
	n.schema = annotated(object{{name: "anyOf", value: array(lowered)}}, schema)
	return n
}

func (n *node) embeds(hops int) bool {
	if n == nil || hops > maxHops {
		return false
	}
	if n.kind == referenceNode {
		return n.target.node.embeds(hops + 1)
	}
	return n.kind == embeddedNode || slices.ContainsFunc(n.branches, func(b *node) bool { return b.embeds(hops + 1) })
}

func (l *lowering) object(schema object, depth int) *node {
	properties := parse(schema.get("properties"))
	required := names(schema.get("required"))
	extra := schema.get("additionalProperties")
	open := len(parse(extra)) > 0 || schema.get("patternProperties") != "" || len(properties) == 0 && extra != "false"
	if open || slices.ContainsFunc(required, func(name string) bool { return properties.get(name) == "" }) {
		return nil
	}
	n := &node{kind: objectNode}
	var lowered object
	var listed []string
	for _, m := range properties {
		if m.value == "false" {
			continue
		}
		p := property{name: m.name, node: l.lower(m.value, depth+1), optional: !slices.Contains(required, m.name)}
		n.properties = append(n.properties, p)
		value := p.node.schema.String()
		switch {
		case !p.optional:
			listed = append(listed, p.name)
		case !l.allRequired:
			l.optional++
		default:
			listed = append(listed, p.name)
			if !p.node.fits("null", 0) {
				value = `{"anyOf":[` + value + `,{"type":"null"}]}`
				l.rewrites = true
			}
		}
		lowered = append(lowered, member{name: p.name, value: value})
	}
	rest := schema.without("type", "properties", "required", "additionalProperties", "unevaluatedProperties")
	n.schema = l.constrained(closedObject(lowered, listed), rest)
	return n
}

func closedObject(properties object, required []string) object {
	quoted := make([]string, len(required))
	for i, name := range required {
		quoted[i] = quote(name)
	}
	return []member{
		{name: "type", value: `"object"`},
		{name: "properties", value: properties.String()},
		{name: "required", value: array(quoted)},
		{name: "additionalProperties", value: "false"},
	}
}

func (l *lowering) array(schema object, depth int) *node {
	if len(parse(schema.get("items"))) == 0 || schema.get("prefixItems") != "" {
		return nil
	}
	n := &node{kind: arrayNode, items: l.lower(schema.get("items"), depth+1)}
	out := object{{name: "type", value: `"array"`}, {name: "items", value: n.items.schema.String()}}
	n.schema = l.constrained(out, schema.without("type", "items"))
	return n
}

func (l *lowering) scalar(schema object, types []string) *node {
	quoted := make([]string, len(types))
	for i, name := range types {
		quoted[i] = quote(name)
	}
	allowed := choices(schema)
	out := object{{name: "type", value: quoted[0]}}
	if len(types) > 1 && allowed != nil { // An enum may have only one type.
		var branches []string
		for _, name := range types {
			if branch := ofType(schema, name); len(choices(branch)) > 0 {
				branches = append(branches, branch.String())
			}
		}
		return l.union(schema, branches, 0)
	} else if len(types) > 1 {
		l.unions++
		out = out.with("type", array(quoted))
	}
	if slices.ContainsFunc(allowed, func(value string) bool { return !hasType(value, types[0]) }) {
		return nil
	}
	if allowed != nil && types[0] != "null" {
		l.choices += len(allowed)
		out = out.with("enum", array(allowed))
	}
	return &node{kind: scalarNode, schema: l.constrained(out, schema.without("type", "enum", "const"))}
}
