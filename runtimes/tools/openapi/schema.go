package openapi

import (
	"fmt"
	"slices"
)

// The budget of one tool's schema.
const (
	maxSchema = 32 << 10
	maxNodes  = 5000
	maxProse  = 400
)

var errOverBudget = fmt.Errorf("its input schema is larger than the limit of %d KiB, even in outline", maxSchema>>10)

// A detail is how much a schema says. What is left out is left unchecked.
type detail struct {
	// depth counts the levels below an argument. At 0 a body is one argument.
	depth int
	// prose is for descriptions, and choices for long enums.
	prose, choices bool
}

// details are tried in turn, until the schema fits the budget.
var details = []detail{
	{depth: 12, prose: true, choices: true},
	{depth: 4, prose: true, choices: true},
	{depth: 2, prose: true},
	{depth: 4},
	{depth: 2},
	{depth: 1},
	{depth: 0},
}

// A converter writes one operation's schemas as JSON Schema 2020-12 with no $ref.
type converter struct {
	*Document
	detail
	fuel int
	// patterns remembers which ones compile.
	patterns map[string]bool
	// active lists the references of the schemas around the current one, and
	// merging those that are being merged into it.
	active, merging []string
}

// convert returns a schema with subschemas to the given depth. One that is inside
// itself keeps only its type.
func (c *converter) convert(node any, depth int) (object, error) {
	flat, refs, err := c.flatten(node)
	if err != nil {
		return nil, err
	}
	return c.convertFlat(flat, refs, depth)
}

func (c *converter) convertFlat(flat object, refs []string, depth int) (schema object, err error) {
	schema = c.keywordsOf(flat)
	if slices.ContainsFunc(refs, func(ref string) bool { return slices.Contains(c.active, ref) }) {
		schema["description"] = "Has the same form as the value of this kind around it."
		return schema, nil
	} else if depth == 0 {
		return schema, nil
	}
	defer func(outer []string) { c.active = outer }(c.active)
	c.active = append(c.active, refs...)

	for _, keyword := range []string{"items", "additionalProperties"} {
		allowed, isBool := flat[keyword].(bool)
		if isBool && keyword != "items" && flat["anyOf"] == nil && flat["patternProperties"] == nil {
			schema[keyword] = allowed
		} else if objectOf(flat[keyword]) != nil && flat["prefixItems"] == nil && flat["patternProperties"] == nil {
			if schema[keyword], err = c.convert(flat[keyword], depth-1); err != nil {
				return nil, err
			}
		}
	}
	if err := c.addProperties(schema, flat, depth); err != nil {
		return nil, err
	}
	return schema, c.addBranches(schema, flat, depth)
}

// addProperties leaves out those that only a response has.
func (c *converter) addProperties(schema, flat object, depth int) error {
	declared, properties := objectOf(flat["properties"]), object{}
	for _, name := range keysOf(declared) {
		property, refs, err := c.flatten(declared[name])
		if err == nil && !isTrue(property["readOnly"]) {
			properties[name], err = c.convertFlat(property, refs, depth-1)
		}
		if err != nil {
			return err
		}
	}
	var required []any
	for _, name := range textsOf(flat["required"]) {
		if declared[name] == nil && len(declared) > 0 {
			properties[name] = object{} // Or a closed object could never be valid.
		}
		if declared[name] == nil || properties[name] != nil {
			required = append(required, name)
		}
	}
	if len(properties) > 0 {
		schema["properties"] = properties
	}
	if len(required) > 0 {
		schema["required"] = required
	}
	return nil
}

func (c *converter) addBranches(schema, flat object, depth int) error {
	var branches []any
	for _, node := range listOf(flat["anyOf"]) {
		branch, err := c.convert(node, depth-1)
		if err != nil {
			return err
		}
		branches = append(branches, branch)
	}
	if len(branches) > 0 {
		if isNullable(flat) {
			branches = append(branches, object{"type": "null"})
		}
		schema["anyOf"] = branches
	}
	return nil
}
