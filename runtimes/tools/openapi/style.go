package openapi

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

// A style is how a value is written in a path, a query or a form.
type style struct {
	// kind is one of OpenAPI 3's styles, "tabDelimited" or "json".
	kind    string
	explode bool
}

// parameterSchema returns a parameter's schema and style, for either version.
func (d *Document) parameterSchema(p object, in string) (schema any, _ style) {
	if d.root["swagger"] != nil && p["schema"] == nil {
		format := textOf(p["collectionFormat"])
		kinds := map[string]string{"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}
		return p, style{cmp.Or(kinds[format], "form"), format == "multi"}
	}
	if content := objectOf(p["content"]); len(content) > 0 {
		mediaType := keysOf(content)[0]
		schema = objectOf(content[mediaType])["schema"]
		if isJSON(mediaType) {
			return schema, style{kind: "json"}
		}
		return schema, style{kind: "form"}
	}
	return p["schema"], styleOf(p, in)
}

// styleOf reads a parameter or a form field's encoding.
func styleOf(node object, in string) style {
	kind := textOf(node["style"])
	explode, stated := isTrue(node["explode"]), node["explode"] != nil
	return style{kind, explode || !stated && in != "path" && (kind == "" || kind == "form")}
}

// plain returns a text as it is, nothing for null, and any other value as JSON.
func plain(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	return string(wire.JSON(value))
}

// escape encodes all that is reserved anywhere in a URL.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// items returns a value's escaped items. Those of an object are each key and its
// value, with "=" between them if the style explodes.
func (s style) items(value any) (items []string) {
	fields, isObject := value.(object)
	list, isList := value.([]any)
	switch {
	case s.kind == "json":
		return []string{escape(string(wire.JSON(value)))}
	case !isObject && !isList:
		return []string{escape(plain(value))}
	}
	for _, item := range list {
		items = append(items, escape(plain(item)))
	}
	for _, key := range keysOf(fields) {
		if s.explode {
			items = append(items, escape(key)+"="+escape(plain(fields[key])))
		} else {
			items = append(items, escape(key), escape(plain(fields[key])))
		}
	}
	return items
}

func (s style) delimiter() string {
	delimiters := map[string]string{"spaceDelimited": "%20", "tabDelimited": "%09", "pipeDelimited": "%7C"}
	return cmp.Or(delimiters[s.kind], ",")
}

// inPath returns a value as a part of one path segment.
func (s style) inPath(name string, value any) string {
	switch {
	case s.kind == "matrix":
		return ";" + strings.Join(s.pairs(name, value), ";")
	case s.kind == "label" && s.explode:
		return "." + strings.Join(s.items(value), ".")
	case s.kind == "label":
		return "." + strings.Join(s.items(value), ",")
	default:
		return strings.Join(s.items(value), s.delimiter())
	}
}

// pairs returns a value as escaped "name=value" pairs.
func (s style) pairs(name string, value any) []string {
	if s.kind == "deepObject" || value == nil {
		return nestedPairs(name, value)
	}
	items := s.items(value)
	if !s.explode && len(items) > 0 {
		items = []string{strings.Join(items, s.delimiter())}
	}
	if !s.explode || objectOf(value) == nil {
		for i := range items {
			items[i] = escape(name) + "=" + items[i]
		}
	}
	return items
}

// nestedPairs goes deeper than OpenAPI defines, as the APIs that use brackets do.
func nestedPairs(name string, value any) (pairs []string) {
	if isScalar(value) {
		return []string{escape(name) + "=" + escape(plain(value))}
	}
	for i, item := range listOf(value) {
		pairs = append(pairs, nestedPairs(name+"["+strconv.Itoa(i)+"]", item)...)
	}
	for _, key := range keysOf(objectOf(value)) {
		pairs = append(pairs, nestedPairs(name+"["+key+"]", objectOf(value)[key])...)
	}
	return pairs
}
