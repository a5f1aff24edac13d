package openapi

import (
	"maps"
	"slices"
)

// bodyArgument holds a body whose fields can't be arguments of their own.
const bodyArgument = "body"

// schema returns the tool's input schema, and settles which argument goes where.
// Inputs are those of the endpoint's parameters.
func (e *endpoint) schema(c *converter, inputs []input, content *content) (object, error) {
	fields, err := e.takeBody(c, inputs, content)
	if err != nil {
		return nil, err
	}
	inputs = slices.Clone(inputs)
	if content != nil && !e.body.spread {
		if i := indexOf(inputs, bodyArgument); i >= 0 {
			inputs[i].name = freeName(inputs, bodyArgument, e.parameters[i].in)
		}
		inputs = append(inputs, input{
			name: bodyArgument, description: content.description, schema: content.schema, required: content.required,
		})
	}
	for i := range e.parameters {
		e.parameters[i].argument = inputs[i].name
	}

	properties, required := object{}, []any{}
	for _, in := range inputs {
		schema, err := c.convert(in.schema, c.depth)
		if err != nil {
			return nil, err
		}
		if in.description != "" && c.prose {
			schema["description"] = shorten(in.description, maxProse)
		}
		properties[in.name] = schema
		if in.required {
			required = append(required, in.name)
		}
	}
	maps.Copy(properties, objectOf(fields["properties"]))
	top := object{"type": "object", "properties": properties, "additionalProperties": false}
	required = union(required, listOf(fields["required"]))
	if len(required) > 0 {
		top["required"] = required
	}
	if others, stated := fields["additionalProperties"]; stated {
		top["additionalProperties"] = others
	}
	return top, nil
}

// takeBody returns the body's schema if its fields are arguments of their own.
func (e *endpoint) takeBody(c *converter, inputs []input, content *content) (object, error) {
	if content == nil {
		return nil, nil
	}
	shape, _, err := c.flatten(content.schema)
	if err != nil {
		return nil, err
	}
	e.body = content.body(c, shape)
	if c.depth == 0 || !isPlainObject(shape) {
		return nil, nil
	}
	fields, err := c.convert(content.schema, c.depth+1)
	if slices.ContainsFunc(inputs, func(in input) bool { return objectOf(fields["properties"])[in.name] != nil }) {
		c.fuel = maxNodes // It starts again, as one argument.
		return nil, err
	}
	e.body.spread = true
	return fields, err
}

func indexOf(inputs []input, name string) int {
	return slices.IndexFunc(inputs, func(in input) bool { return in.name == name })
}

// freeName tells a parameter from another argument of its name by where it goes.
func freeName(inputs []input, name, in string) string {
	for indexOf(inputs, name) >= 0 {
		name += "_" + in
	}
	return name
}

// isPlainObject reports whether a flat schema is an object with named fields, and no choice.
func isPlainObject(shape object) bool {
	types := typesOf(shape)
	return len(objectOf(shape["properties"])) > 0 && shape["anyOf"] == nil &&
		(len(types) == 0 || slices.Contains(types, "object"))
}
