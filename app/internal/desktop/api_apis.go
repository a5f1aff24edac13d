package desktop

import (
	"context"
	"encoding/json"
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

// An OpenedAPI is what the APIs screen edits.
type OpenedAPI struct {
	APIDraft
	Document openapi.Document `json:"document"`
	// Chosen has the routes of the selected operations.
	Chosen []string `json:"chosen"`
}

// An APIDraft is an open document, with the choices that are on screen.
type APIDraft struct {
	DocumentID int       `json:"documentId"`
	API        saved.API `json:"api"`
}

// ImportAPI opens a document at a path or a URL, with every operation chosen.
func (a *API) ImportAPI(ctx context.Context, source string) (OpenedAPI, error) {
	draft, err := a.services.APIs.Import(ctx, workspace.ExpandHome(strings.TrimSpace(source)))
	if err != nil {
		return OpenedAPI{}, err
	}
	return a.opened(draft, draft.AllRoutes()), nil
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
	return a.opened(draft, chosen), nil
}

func (a *API) opened(draft saved.Draft, chosen []string) OpenedAPI {
	id := a.documents.add(draft.Document)
	return OpenedAPI{APIDraft: APIDraft{DocumentID: id, API: draft.API}, Document: *draft.Document, Chosen: chosen}
}

func (a *API) draftOf(p APIDraft) (saved.Draft, error) {
	document, err := a.documents.use(p.DocumentID)
	return saved.Draft{API: p.API, Document: document}, err
}

// ReviewAPI says what the open document comes to with these choices.
func (a *API) ReviewAPI(_ context.Context, p APIDraft) (saved.APIReview, error) {
	draft, err := a.draftOf(p)
	if err != nil {
		return saved.APIReview{}, err
	}
	return a.services.APIs.Review(draft)
}

// SaveAPI saves the open document with choices whose review is on screen.
func (a *API) SaveAPI(ctx context.Context, p struct {
	APIDraft
	Replace bool `json:"replace"`
}) (Refusal, error) {
	draft, err := a.draftOf(p.APIDraft)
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
	APIDraft
	Route string `json:"route"`
}

// A DescribedTool is an operation as a tool, and the secrets that a call would send.
type DescribedTool struct {
	Tool  tools.Tool     `json:"tool"`
	Sends []tools.Secret `json:"sends"`
}

// DescribeTool returns an operation's tool.
func (a *API) DescribeTool(_ context.Context, e Endpoint) (DescribedTool, error) {
	draft, err := a.draftOf(e.APIDraft)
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
	draft, err := a.draftOf(p.APIDraft)
	if err != nil {
		return "", err
	}
	response, err := a.services.APIs.Try(ctx, draft, p.Route, json.RawMessage(p.Arguments))
	return indented(response), err
}
