package desktop

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/openapi"
)

// SavedAPIs lists them.
func (a *API) SavedAPIs(ctx context.Context, _ None) ([]saved.SavedAPI, error) {
	return a.services.APIs.List(ctx)
}

// An OpenedAPI is what the APIs screen edits. The calls below it work on the document
// that was opened last, which stays here because it may be many megabytes.
type OpenedAPI struct {
	API      saved.API        `json:"api"`
	Document openapi.Document `json:"document"`
	// Chosen has the routes of the selected operations.
	Chosen []string `json:"chosen"`
}

// ImportAPI opens a document at a path or a URL, with every operation chosen.
func (a *API) ImportAPI(ctx context.Context, source string) (OpenedAPI, error) {
	draft, err := a.services.APIs.Import(ctx, workspace.ExpandHome(strings.TrimSpace(source)))
	if err != nil {
		return OpenedAPI{}, err
	}
	a.document.Store(draft.Document)
	opened := OpenedAPI{draft.API, *draft.Document, []string{}}
	for _, operation := range draft.Document.Operations {
		opened.Chosen = append(opened.Chosen, operation.Route())
	}
	return opened, nil
}

// OpenSavedAPI opens a saved one.
func (a *API) OpenSavedAPI(ctx context.Context, name string) (OpenedAPI, error) {
	draft, err := a.services.APIs.Open(ctx, name)
	if err != nil {
		return OpenedAPI{}, err
	}
	selection, err := a.services.APIs.Select(draft)
	if err != nil {
		return OpenedAPI{}, err
	}
	a.document.Store(draft.Document)
	opened := OpenedAPI{draft.API, *draft.Document, []string{}}
	for _, tool := range selection.Tools {
		opened.Chosen = append(opened.Chosen, tool.Method+" "+tool.Path)
	}
	return opened, nil
}

func (a *API) draftOf(api saved.API) (saved.Draft, error) {
	document := a.document.Load()
	if document == nil {
		return saved.Draft{}, errors.New("no API is open")
	}
	return saved.Draft{API: api, Document: document}, nil
}

// ReviewAPI says what the open document comes to with these choices.
func (a *API) ReviewAPI(_ context.Context, api saved.API) (saved.APIReview, error) {
	draft, err := a.draftOf(api)
	if err != nil {
		return saved.APIReview{}, err
	}
	return a.services.APIs.Review(draft)
}

// SaveAPI saves the open document with choices whose review is on screen.
func (a *API) SaveAPI(ctx context.Context, p struct {
	API     saved.API `json:"api"`
	Replace bool      `json:"replace"`
}) (Refusal, error) {
	draft, err := a.draftOf(p.API)
	if err != nil {
		return Refusal{}, err
	}
	return refusalOf(a.services.APIs.Save(ctx, draft, p.Replace))
}

// RemoveAPI removes one.
func (a *API) RemoveAPI(ctx context.Context, name string) (None, error) {
	return None{}, a.services.APIs.Remove(ctx, name)
}

// An Endpoint is one operation of the open document, selected or not.
type Endpoint struct {
	API   saved.API `json:"api"`
	Route string    `json:"route"`
}

// A DescribedTool is an operation as a tool, and the secrets that a call would send.
type DescribedTool struct {
	Tool  tools.Tool     `json:"tool"`
	Sends []tools.Secret `json:"sends"`
}

func (a *API) toolOf(e Endpoint) (saved.Draft, tools.Tool, error) {
	e.API.Tags, e.API.Allow, e.API.Deny = nil, []string{e.Route}, nil
	draft, err := a.draftOf(e.API)
	if err != nil {
		return draft, tools.Tool{}, err
	}
	selection, err := a.services.APIs.Select(draft)
	if err != nil {
		return draft, tools.Tool{}, err
	}
	if i := slices.IndexFunc(selection.Tools, func(t tools.Tool) bool { return t.Method+" "+t.Path == e.Route }); i >= 0 {
		return draft, selection.Tools[i], nil
	}
	if i := slices.IndexFunc(selection.Skipped, func(s openapi.Skipped) bool { return s.Route == e.Route }); i >= 0 {
		return draft, tools.Tool{}, errors.New("this can't be a tool: " + selection.Skipped[i].Reason)
	}
	return draft, tools.Tool{}, errors.New("the document has no such operation")
}

// DescribeTool returns an operation's tool.
func (a *API) DescribeTool(_ context.Context, e Endpoint) (DescribedTool, error) {
	_, tool, err := a.toolOf(e)
	return DescribedTool{tool, append([]tools.Secret{}, tool.Secrets...)}, err
}

// TryTool calls a tool whose description is on screen, which agrees to its secrets
// for this call. The arguments and the response are text, since the page would
// round large numbers.
func (a *API) TryTool(ctx context.Context, p struct {
	Endpoint
	Arguments string `json:"arguments"`
}) (string, error) {
	draft, tool, err := a.toolOf(p.Endpoint)
	if err != nil {
		return "", err
	}
	var opts saved.ToolOptions
	for _, secret := range tool.Secrets {
		opts.Agreed = append(opts.Agreed, secret.Name)
	}
	toolset, err := a.services.APIs.ToolsetOf([]saved.Draft{draft}, opts)
	if err != nil {
		return "", err
	}
	return indented(json.RawMessage(toolset.All.Call(ctx, "", tool.Name, json.RawMessage(p.Arguments)).String())), nil
}
