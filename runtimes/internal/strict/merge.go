package strict

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

var (
	// annotations are kept, and say nothing about what is valid.
	annotations = []string{"title", "description"}
	// ignored keywords mean nothing to a model, or are dealt with elsewhere.
	ignored = []string{"$schema", "$id", "$anchor", "$comment", "$defs", "definitions", "discriminator"}
)

// resolve returns the schema that a $ref points to, or "" if it is no local pointer.
func (l *lowering) resolve(ref string) string {
	pointer, err := url.PathUnescape(unquote(ref))
	if err != nil || pointer != "#" && !strings.HasPrefix(pointer, "#/") {
		return ""
	}
	doc := l.original
	for _, step := range strings.Split(pointer, "/")[1:] {
		if index, err := strconv.Atoi(step); err == nil && strings.HasPrefix(doc, "[") {
			all := elements(doc)
			if index < 0 || index >= len(all) {
				return ""
			}
			doc = all[index]
		} else {
			doc = parse(doc).get(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	return doc
}

// dereferenced keeps a root that is only a $ref from needing a wrapper.
func (l *lowering) dereferenced(doc string) string {
	if schema := parse(doc); schema.get("$ref") != "" {
		if flat, ok := l.flatten(schema, 0); ok {
			return flat.String()
		}
	}
	return doc
}

// flatten merges a schema's $ref and allOf into it. It fails where they conflict.
func (l *lowering) flatten(schema object, hops int) (object, bool) {
	parts := elements(schema.get("allOf"))
	if ref := schema.get("$ref"); ref != "" {
		parts = append(parts, l.resolve(ref))
	}
	flat := schema.without("$ref", "allOf").without(ignored...)
	for _, part := range parts {
		l.nodes++
		other := parse(part)
		if other == nil || hops > maxHops || l.tooLarge() {
			return nil, false
		}
		other, ok := l.flatten(other, hops+1)
		if !ok {
			return nil, false
		}
		flat, ok = merge(flat, other)
		if !ok {
			return nil, false
		}
	}
	return flat, true
}

// merge returns a schema for the values that fit both.
func merge(schema, other object) (object, bool) {
	for _, m := range other {
		have := schema.get(m.name)
		switch {
		case have == "":
			schema = schema.with(m.name, m.value)
		case have == m.value, slices.Contains(annotations, m.name):
		case m.name == "required":
			schema = schema.with(m.name, array(append(elements(have), elements(m.value)...)))
		case m.name == "properties":
			properties := parse(have)
			for _, p := range parse(m.value) {
				if first := properties.get(p.name); first != "" && first != p.value {
					p.value = `{"allOf":` + array([]string{first, p.value}) + `}`
				}
				properties = properties.with(p.name, p.value)
			}
			schema = schema.with(m.name, properties.String())
		default:
			return nil, false
		}
	}
	return schema, true
}
