package httpcall

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/delta"
)

// extract returns the names of a response. One that matches nothing is null.
func (c config) extract(
	ctx context.Context, turn *runtimes.Turn, response json.RawMessage,
) (map[string]json.RawMessage, error) {
	if c.Transform != "" {
		return c.transform(ctx, turn, response)
	}
	response = turn.Conceal(response)
	result, err := turn.Sandbox.Extract(ctx, c.Extractor, response, c.Limits.Sandbox())
	if err != nil {
		return nil, fmt.Errorf("response_extractor: %w", err)
	}
	extracted, err := delta.Members("response_extractor", result.Value)
	if err == nil && extracted["output"] == nil {
		return nil, &runtimes.Error{
			Code: runtimes.CodeTurnFailed, Fix: "Correct the path for output in response_extractor.",
			Message: fmt.Sprintf("The path %s matches nothing in the response, which has this shape: %s",
				c.Extractor["output"], shapeOf(response)),
		}
	}
	for name := range c.Extractor {
		if err == nil && extracted[name] == nil {
			extracted[name] = nil
		}
	}
	return extracted, err
}

func (c config) transform(
	ctx context.Context, turn *runtimes.Turn, response json.RawMessage,
) (map[string]json.RawMessage, error) {
	returned, err := turn.Transform(ctx, c.Transform, response, c.Limits.Sandbox())
	if err != nil {
		return nil, err
	}
	extracted, err := delta.Members(c.Transform, returned)
	if err == nil && extracted["output"] == nil {
		return nil, &runtimes.Error{
			Code: runtimes.CodeTurnFailed, Fix: `Return an object with "output".`,
			Message: fmt.Sprintf("%s returned no output for the response, which has this shape: %s",
				c.Transform, shapeOf(response)),
		}
	}
	return extracted, err
}

// asText returns a string itself, null as nothing, and any other value as JSON.
func asText(value json.RawMessage) (text string) {
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, value)
	return compact.String()
}

// shapeOf outlines a document: its keys and kinds, and none of its values.
func shapeOf(doc json.RawMessage) string {
	var value any
	_ = json.Unmarshal(doc, &value)
	return fmt.Sprintf("%.1000s", outline(value, 5))
}

func outline(value any, depth int) string {
	const mostKeys = 20
	if depth == 0 {
		return "…"
	}
	switch value := value.(type) {
	case map[string]any:
		var members []string
		for _, key := range slices.Sorted(maps.Keys(value))[:min(len(value), mostKeys)] {
			members = append(members, strconv.Quote(key)+": "+outline(value[key], depth-1))
		}
		if len(value) > mostKeys {
			members = append(members, "…")
		}
		return "{" + strings.Join(members, ", ") + "}"
	case []any:
		if len(value) == 0 {
			return "[]"
		}
		return fmt.Sprintf("[%d × %s]", len(value), outline(value[0], depth-1))
	case string:
		return "string"
	case float64:
		return "number"
	case bool:
		return "boolean"
	default:
		return "null"
	}
}
