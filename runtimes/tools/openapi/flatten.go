package openapi

import (
	"maps"
	"slices"
)

// flatten resolves a schema's own $ref and allOf into one schema, in which oneOf is
// anyOf, and returns the references that it stands for. Subschemas stay as they are.
//
// Real documents' oneOf branches overlap, and so do any that the budget has cut.
func (c *converter) flatten(node any) (flat object, refs []string, err error) {
	flat = object{}
	err = c.merge(flat, node, &refs, true)
	return flat, refs, err
}

// merge adds a schema to flat. Whole is unset for one part of several.
func (c *converter) merge(flat object, node any, refs *[]string, whole bool) error {
	c.fuel--
	if c.fuel < 0 {
		return errOverBudget
	}
	schema := objectOf(node)
	if ref, ok := schema["$ref"].(string); ok && !slices.Contains(c.merging, ref) {
		if err := c.mergeTarget(flat, ref, refs, whole); err != nil {
			return err
		}
	}
	parts := listOf(schema["allOf"])
	for _, part := range parts {
		if err := c.merge(flat, part, refs, whole && len(parts) == 1 && schema["properties"] == nil); err != nil {
			return err
		}
	}
	for keyword, value := range schema {
		switch keyword {
		case "oneOf":
			if schema["anyOf"] == nil {
				flat["anyOf"] = value
			}
		case "required":
			flat[keyword] = slices.Concat(listOf(flat[keyword]), listOf(value))
		case "properties":
			flat[keyword] = mergeProperties(objectOf(flat[keyword]), objectOf(value))
		default:
			flat[keyword] = value
		}
	}
	return nil
}

func (c *converter) mergeTarget(flat object, ref string, refs *[]string, whole bool) error {
	target, err := c.follow(ref)
	if err != nil {
		return err
	}
	if whole {
		*refs = append(*refs, ref)
	}
	c.merging = append(c.merging, ref)
	err = c.merge(flat, target, refs, whole)
	c.merging = c.merging[:len(c.merging)-1]
	if !whole && slices.Contains(c.active, ref) {
		delete(flat, "anyOf") // This is one of the subtypes that its parent lists.
	}
	return err
}

func mergeProperties(known, more object) object {
	if len(known) == 0 {
		return more
	}
	all := maps.Clone(known)
	for name, schema := range more {
		if all[name] != nil {
			schema = object{"allOf": []any{all[name], schema}}
		}
		all[name] = schema
	}
	return all
}
