package saved

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/paddock-app/paddock/runtimes/tools"
)

// These look at a draft's tools, and try one, before it is saved.

func routeOf(tool tools.Tool) string { return tool.Method + " " + tool.Path }

// AllRoutes lists those of every operation in the document.
func (d Draft) AllRoutes() []string {
	routes := []string{}
	for _, operation := range d.Document.Operations {
		routes = append(routes, operation.Route())
	}
	return routes
}

// SelectedRoutes lists those of the draft's tools.
func (a APIs) SelectedRoutes(d Draft) ([]string, error) {
	selection, err := a.Select(d)
	if err != nil {
		return nil, err
	}
	routes := []string{}
	for _, tool := range selection.Tools {
		routes = append(routes, routeOf(tool))
	}
	return routes, nil
}

// Compacted returns the three tools that search and call these.
func Compacted(ctx context.Context, all []tools.Tool) ([]tools.Tool, error) {
	catalog, err := tools.New(tools.Options{}, all...)
	if err != nil {
		return nil, err
	}
	return catalog.Compact().List(ctx, ""), nil
}

func (d Draft) only(route string) Draft {
	d.Tags = nil
	d.Allow = []string{route}
	d.Deny = nil
	return d
}

// Tool returns the tool of one operation, selected or not.
func (a APIs) Tool(d Draft, route string) (tools.Tool, error) {
	selection, err := a.Select(d.only(route))
	if err != nil {
		return tools.Tool{}, err
	}
	for _, tool := range selection.Tools {
		if routeOf(tool) == route {
			return tool, nil
		}
	}
	for _, skipped := range selection.Skipped {
		if skipped.Route == route {
			return tools.Tool{}, errors.New("this can't be a tool: " + skipped.Reason)
		}
	}
	return tools.Tool{}, errors.New("the document has no such operation")
}

// Try calls that tool. Show its secrets first: trying agrees to them, for this call.
func (a APIs) Try(ctx context.Context, d Draft, route string, arguments json.RawMessage) (json.RawMessage, error) {
	tool, err := a.Tool(d, route)
	if err != nil {
		return nil, err
	}
	var opts ToolOptions
	for _, secret := range tool.Secrets {
		opts.Agreed = append(opts.Agreed, secret.Name)
	}
	toolset, err := a.ToolsetOf([]Draft{d.only(route)}, opts)
	if err != nil {
		return nil, err
	}
	return json.RawMessage(toolset.All.Call(ctx, "", tool.Name, arguments).String()), nil
}
