package strict

import (
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// keywordsOf lists the keywords that apply to one type only.
var keywordsOf = map[string][]string{
	"object": strings.Fields("properties required additionalProperties patternProperties minProperties maxProperties"),
	"array":  strings.Fields("items prefixItems minItems maxItems uniqueItems contains"),
	"string": strings.Fields("pattern format minLength maxLength"),
	"number": strings.Fields("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"),
}

// typesOf returns a schema's types, or those that its other keywords imply.
func typesOf(schema object) []string {
	if given := schema.get("type"); given != "" {
		return names(given)
	}
	var types []string
	for _, value := range choices(schema) {
		if !slices.Contains(types, typeOf(value)) {
			types = append(types, typeOf(value))
		}
	}
	switch {
	case types != nil:
		return types
	case schema.get("properties") != "":
		return []string{"object"}
	case schema.get("items") != "":
		return []string{"array"}
	}
	return nil
}

// choices returns the values that a const or an enum allows, or nil.
func choices(schema object) []string {
	if value := schema.get("const"); value != "" {
		return []string{value}
	}
	return elements(schema.get("enum"))
}

// ofType narrows a schema to one of its types.
func ofType(schema object, name string) object {
	narrow := schema.with("type", quote(name)).without("default").without(annotations...)
	for other, keywords := range keywordsOf {
		if other != name && (other != "number" || name != "integer") {
			narrow = narrow.without(keywords...)
		}
	}
	if allowed := choices(schema); allowed != nil {
		allowed = slices.DeleteFunc(allowed, func(value string) bool { return !hasType(value, name) })
		narrow = narrow.without("const").with("enum", array(allowed))
	}
	return narrow
}

// hardPattern matches what the providers' grammars refuse in a regular expression.
var hardPattern = lazyregexp.New(`\(\?|\\[bBAzpPQ1-9]|\[:|\{[\d,]*\d{3}`)

// constrained adds a schema's remaining keywords: those that the dialect enforces as
// they are, and the others as words for the model.
func (l *lowering) constrained(out, rest object) object {
	out = annotated(out, rest)
	var hints object
	for _, m := range rest.without(annotations...) {
		enforced := slices.Contains(l.constraints, m.name) ||
			m.name == "format" && slices.Contains(l.formats, unquote(m.value)) ||
			m.name == "pattern" && !hardPattern().MatchString(unquote(m.value)) ||
			m.name == "minItems" && (m.value == "0" || m.value == "1")
		if enforced {
			out = out.with(m.name, m.value)
		} else {
			hints = append(hints, m)
		}
	}
	if len(hints) == 0 {
		return out
	}
	l.citesOriginal = l.citesOriginal || strings.Contains(hints.String(), `"$ref"`)
	return describe(out, "It must also fit: "+hints.String())
}

func annotated(out, schema object) object {
	for _, name := range annotations {
		if value := schema.get(name); value != "" {
			out = out.with(name, value)
		}
	}
	return out
}

// describe adds a paragraph to a schema's description.
func describe(schema object, text string) object {
	return schema.with("description", quote(strings.TrimSpace(unquote(schema.get("description"))+"\n\n"+text)))
}
