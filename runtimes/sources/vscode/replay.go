package vscode

import (
	"github.com/paddock-app/paddock/runtimes/internal/reading"
)

// The kinds of a change.
const (
	initial = iota
	set
	push
	remove
)

// A change is a line of a chat's log.
type change struct {
	Kind *int
	// Path has names and indexes.
	Path  []any `json:"k"`
	Value any   `json:"v"`
	// Keep is how much of a list stays before a push.
	Keep *int `json:"i"`
}

// replay returns the chat that a log leads to, and how many of its lines were damaged.
func replay(path string) (_ chat, damaged int, _ error) {
	var doc any
	damaged, err := reading.EachLine(path, func(c change) {
		switch {
		case c.Kind == nil:
		case *c.Kind == initial:
			doc = c.Value
		case len(c.Path) > 0:
			doc = c.apply(doc, c.Path)
		}
	})
	return reading.As[chat](reading.JSON(doc)), damaged, err
}

// apply returns a value with the change made at a path below it. A path that leads nowhere changes nothing.
func (c *change) apply(value any, path []any) any {
	if len(path) == 0 {
		return c.replace(value)
	}
	switch parent := value.(type) {
	case map[string]any:
		if name, ok := path[0].(string); ok {
			parent[name] = c.apply(parent[name], path[1:])
		}
	case []any:
		if index, ok := path[0].(float64); ok && 0 <= index && index < float64(len(parent)) {
			parent[int(index)] = c.apply(parent[int(index)], path[1:])
		}
	}
	return value
}

func (c *change) replace(value any) any {
	switch *c.Kind {
	case set:
		return c.Value
	case remove:
		return nil
	case push:
		list, _ := value.([]any)
		if c.Keep != nil {
			list = list[:min(max(0, *c.Keep), len(list))]
		}
		added, _ := c.Value.([]any)
		return append(list, added...)
	default:
		return value
	}
}
