package openapi

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

const shortEnum = 50

var jsonTypes = []string{"string", "number", "integer", "boolean", "array", "object", "null"}

// keywordsOf returns a flat schema's keywords that hold no subschema. It takes only
// those that it knows, with a value of the right kind, so the result always compiles.
func (c *converter) keywordsOf(flat object) object {
	schema := object{}
	types := typesOf(flat)
	if len(types) > 0 && isNullable(flat) {
		types = union(types, []string{"null"})
	}
	if len(types) == 1 {
		schema["type"] = types[0]
	} else if len(types) > 1 {
		schema["type"] = types
	}
	for keyword, value := range flat {
		value = normalized(keyword, value)
		if c.keeps(keyword, value) {
			schema[keyword] = value
		}
	}
	if text := strings.TrimSpace(textOf(flat["description"])); text != "" && c.prose {
		schema["description"] = shorten(text, maxProse)
	}
	if values := enumOf(flat, types); len(values) > 0 && (c.choices || len(values) <= shortEnum) {
		schema["enum"] = values
	}
	// Before 3.1, a flag makes a bound exclusive.
	for flag, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if isTrue(flat[flag]) && schema[bound] != nil {
			schema[flag] = schema[bound]
			delete(schema, bound)
		}
	}
	return schema
}

// normalized takes a bound that is written in quotes, or as 12.0, for what it means.
func normalized(keyword string, value any) any {
	switch keyword {
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		if text := strings.TrimSuffix(strings.TrimSpace(textOf(value)), ".0"); json.Valid([]byte(text)) {
			return json.Number(text)
		}
	case "uniqueItems":
		return isTrue(value)
	}
	return value
}

func (c *converter) keeps(keyword string, value any) bool {
	number := wire.As[json.Number](value)
	text := wire.As[string](value)
	switch keyword {
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		_, err := number.Float64()
		return err == nil
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		_, err := strconv.ParseUint(string(number), 10, 31)
		return err == nil
	case "multipleOf": // A fraction would refuse valid numbers, for their rounding.
		factor, err := number.Int64()
		return err == nil && factor > 0
	case "uniqueItems":
		return value == true
	case "format":
		return text != ""
	case "pattern":
		return text != "" && c.compiles(text)
	case "const":
		return isScalar(value)
	case "default":
		return c.prose && isScalar(value) && len(text) <= maxProse
	}
	return false
}

func isScalar(value any) bool {
	if number, ok := value.(json.Number); ok {
		_, err := number.Float64()
		return err == nil
	}
	return value != nil && objectOf(value) == nil && listOf(value) == nil
}

// compiles is false for what only other dialects have, such as a look-ahead, and
// for a JavaScript literal, which would match nothing.
func (c *converter) compiles(pattern string) bool {
	ok, known := c.patterns[pattern]
	if !known {
		_, err := regexp.Compile(pattern)
		ok = err == nil && !strings.HasPrefix(pattern, "/^")
		c.patterns[pattern] = ok
	}
	return ok
}

func typesOf(flat object) (types []string) {
	for _, name := range append(textsOf(flat["type"]), textOf(flat["type"])) {
		name = strings.ToLower(name)
		if name == "file" {
			name = "string"
		}
		if slices.Contains(jsonTypes, name) {
			types = union(types, []string{name})
		}
	}
	if types == nil && objectOf(flat["properties"]) != nil {
		return []string{"object"}
	}
	return types
}

func isNullable(flat object) bool { return isTrue(flat["nullable"]) || isTrue(flat["x-nullable"]) }

// enumOf corrects what would allow no value at all: a string's choices that YAML has
// made numbers, and choices that are meant for a list's items.
func enumOf(flat object, types []string) (values []any) {
	declared := listOf(flat["enum"])
	if len(declared) == 0 || slices.Contains(types, "array") {
		return nil
	}
	onlyText := len(types) > 0 && !slices.ContainsFunc(types, func(name string) bool {
		return name != "string" && name != "null"
	})
	for _, value := range declared {
		_, isText := value.(string)
		if value != nil && !isScalar(value) || isText && len(types) > 0 && !slices.Contains(types, "string") {
			return nil
		}
		if value != nil && onlyText {
			value = plain(value)
		}
		values = append(values, value)
	}
	if isNullable(flat) {
		return union(values, []any{nil})
	}
	return values
}
