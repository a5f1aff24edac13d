package modelserver

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A subset is what a provider's structured output takes of JSON Schema.
type subset struct {
	keywords, formats []string
	// allRequired refuses an optional property.
	allRequired bool
	recursion   bool
	// maxOptional is a limit for the whole schema, or 0.
	maxOptional int
}

const (
	commonKeywords = "type properties required additionalProperties items enum const anyOf $ref $defs definitions " +
		"$schema title description pattern format minItems "
	boundKeywords = "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf maxItems"
	commonFormats = "date-time time date duration email hostname ipv4 ipv6 uuid "
)

var (
	openAISubset = subset{
		keywords:    strings.Fields(commonKeywords + boundKeywords),
		formats:     strings.Fields(commonFormats),
		allRequired: true,
		recursion:   true,
	}
	anthropicSubset = subset{
		keywords:    strings.Fields(commonKeywords + "default"),
		formats:     strings.Fields(commonFormats + "uri"),
		maxOptional: 24,
	}
)

// check returns why the provider would refuse a schema. Nil is no schema.
func (s subset) check(root object) error {
	if root == nil {
		return nil
	}
	if root["type"] != "object" {
		return errors.New("the root must be of type object")
	}
	c := &schemaCheck{subset: s, root: root}
	if err := c.node(root, nil); err != nil {
		return err
	}
	if s.maxOptional > 0 && c.optional > s.maxOptional {
		return errors.New("too many optional parameters")
	}
	return nil
}

type schemaCheck struct {
	subset
	root     object
	optional int
}

// node checks a schema that was reached through these references.
func (c *schemaCheck) node(value any, through []string) error {
	schema, _ := value.(object)
	for keyword := range schema {
		if !slices.Contains(c.keywords, keyword) {
			return fmt.Errorf("%s is not permitted", keyword)
		}
	}
	format, hasFormat := schema["format"].(string)
	minItems, _ := schema["minItems"].(float64)
	branches, isUnion := schema["anyOf"].([]any)
	switch {
	case schema["$ref"] != nil:
		return c.reference(schema, through)
	case isUnion && (schema["type"] != nil || schema["properties"] != nil):
		return errors.New("anyOf takes no type or properties beside it")
	case isUnion:
		return c.each(branches, through)
	case schema["type"] == nil:
		return errors.New("a schema must have a type")
	case hasFormat && !slices.Contains(c.formats, format):
		return fmt.Errorf("the format %s is not supported", format)
	case minItems > 1 && !slices.Contains(c.keywords, "maxItems"):
		return errors.New("minItems must be 0 or 1")
	case schema["type"] == "array":
		return c.node(schema["items"], through)
	case schema["type"] == "object":
		return c.object(schema, through)
	}
	return nil
}

func (c *schemaCheck) each(schemas []any, through []string) error {
	for _, schema := range schemas {
		if err := c.node(schema, through); err != nil {
			return err
		}
	}
	return nil
}

func (c *schemaCheck) object(schema object, through []string) error {
	if schema["additionalProperties"] != false {
		return errors.New("additionalProperties must be false")
	}
	properties, _ := schema["properties"].(object)
	required, _ := schema["required"].([]any)
	for name := range properties {
		if slices.Contains(required, any(name)) {
			continue
		}
		if c.allRequired {
			return fmt.Errorf("required must include every property, and lacks %s", name)
		}
		c.optional++
	}
	return c.each(slices.Collect(maps.Values(properties)), through)
}

func (c *schemaCheck) reference(schema object, through []string) error {
	ref, _ := schema["$ref"].(string)
	if len(schema) > 1 {
		return errors.New("$ref takes no other keywords")
	}
	if slices.Contains(through, ref) {
		if c.recursion {
			return nil
		}
		return errors.New("recursive schemas are not supported")
	}
	target := c.root
	for _, step := range strings.Split(ref, "/")[1:] {
		target, _ = target[step].(object)
	}
	return c.node(target, append(slices.Clip(through), ref))
}
