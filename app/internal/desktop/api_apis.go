package desktop

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/openapi"
)

// SavedAPIs lists them.
func (a *API) SavedAPIs(ctx context.Context, _ None) ([]saved.APIInfo, error) {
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
	return OpenedAPI{API: draft.API, Document: *draft.Document, Chosen: draft.AllRoutes()}, nil
}

// OpenSavedAPI opens a saved one.
func (a *API) OpenSavedAPI(ctx context.Context, name string) (OpenedAPI, error) {
	draft, err := a.services.APIs.Open(ctx, name)
	if err != nil {
		return OpenedAPI{}, err
	}
	chosen, err := a.services.APIs.SelectedRoutes(draft)
	if err != nil {
		return OpenedAPI{}, err
	}
	a.document.Store(draft.Document)
	return OpenedAPI{API: draft.API, Document: *draft.Document, Chosen: chosen}, nil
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

// DescribeTool returns an operation's tool.
func (a *API) DescribeTool(_ context.Context, e Endpoint) (DescribedTool, error) {
	draft, err := a.draftOf(e.API)
	if err != nil {
		return DescribedTool{}, err
	}
	tool, err := a.services.APIs.Tool(draft, e.Route)
	return DescribedTool{Tool: tool, Sends: append([]tools.Secret{}, tool.Secrets...)}, err
}

// TryTool calls a tool whose description is on screen, which agrees to its secrets
// for this call. The arguments and the response are text, since the page would
// round large numbers.
func (a *API) TryTool(ctx context.Context, p struct {
	Endpoint
	Arguments string `json:"arguments"`
}) (string, error) {
	draft, err := a.draftOf(p.API)
	if err != nil {
		return "", err
	}
	response, err := a.services.APIs.Try(ctx, draft, p.Route, json.RawMessage(p.Arguments))
	return indented(response), err
}
