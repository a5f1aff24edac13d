package saved

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/outbound"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/openapi"
	"github.com/paddock-app/paddock/sandbox"
)

// mostOffered is how many tools a model gets one by one, unless an API says
// otherwise. Some providers take no more than 128, the agent's own included.
const mostOffered = 100

// An APIReview is what a draft comes to, for the user to see before it is saved.
type APIReview struct {
	Tools int `json:"tools"`
	// Changing counts those that change data.
	Changing int `json:"changing"`
	// Compact is set if a model would get three tools in their place.
	Compact bool `json:"compact"`
	// Weight estimates the tokens in each request, and FullWeight those if it were not compact.
	Weight         int               `json:"weight"`
	FullWeight     int               `json:"fullWeight"`
	Skipped        []openapi.Skipped `json:"skipped"`
	MissingHeaders []string          `json:"missingHeaders"`
	NeedsBaseURL   bool              `json:"needsBaseUrl"`
	Sends          []Send            `json:"sends"`
}

// Review fails for a draft that can't be saved.
func (a APIs) Review(d Draft) (APIReview, error) {
	if err := a.keys.refuseSecrets(d.API); err != nil {
		return APIReview{}, err
	}
	selection, err := a.Select(d)
	if err != nil {
		return APIReview{}, err
	}
	review := APIReview{
		Tools:          len(selection.Tools),
		Compact:        isCompact([]Draft{d}, len(selection.Tools)),
		FullWeight:     tools.Weight(selection.Tools),
		Skipped:        selection.Skipped,
		MissingHeaders: selection.MissingHeaders,
		NeedsBaseURL:   selection.NeedsBaseURL,
		Sends:          []Send{},
	}
	for _, tool := range selection.Tools {
		if !tool.ReadOnly {
			review.Changing++
		}
	}
	for _, secret := range selection.Secrets {
		review.Sends = append(review.Sends, Send{Name: secret.Name, URL: secret.URL, Host: useOf(secret).Host()})
	}
	review.Weight = review.FullWeight
	if review.Compact {
		compact, err := Compacted(context.Background(), selection.Tools)
		if err != nil {
			return review, problem.Invalid(err)
		}
		review.Weight = tools.Weight(compact)
	}
	return review, nil
}

func isCompact(drafts []Draft, count int) bool {
	says := func(wanted bool) bool {
		return slices.ContainsFunc(drafts, func(d Draft) bool { return d.Compact != nil && *d.Compact == wanted })
	}
	return says(true) || count > mostOffered && !says(false)
}

func useOf(secret tools.Secret) runtimes.SecretUse {
	return runtimes.SecretUse{Names: []string{secret.Name}, URL: secret.URL}
}

// Select makes tools of a draft's selected operations.
func (a APIs) Select(d Draft) (*openapi.Selection, error) {
	client, err := outbound.Client(os.Environ())
	if err != nil {
		return nil, err
	}
	selection, err := d.Document.Select(d.Config, client)
	if err != nil {
		return nil, problem.Invalid(err)
	}
	for i, tool := range selection.Tools {
		if d.ResponseTransform != "" {
			selection.Tools[i].Trim = a.trimmer(d.ResponseTransform, tool)
		}
	}
	return selection, nil
}

// A trimmer makes a response smaller.
type trimmer = func(ctx context.Context, response json.RawMessage) (json.RawMessage, error)

func (a APIs) trimmer(transform string, tool tools.Tool) trimmer {
	return func(ctx context.Context, response json.RawMessage) (json.RawMessage, error) {
		code, err := a.transforms.Find(ctx, transform)
		if err != nil {
			return nil, fmt.Errorf("response_transform: %w", err)
		}
		config, _ := json.Marshal(map[string]string{"tool": tool.Name, "method": tool.Method, "path": tool.Path})
		result, err := a.transforms.sandbox.Transform(ctx, code, response, config, sandbox.Limits{})
		return result.Value, err
	}
}

// A Toolset is the tools of some APIs.
type Toolset struct {
	// All has every tool by its own name, and ForModels has them as a model gets them.
	All, ForModels *tools.Catalog
}

// ToolOptions say how a [Toolset] makes its calls.
type ToolOptions struct {
	// Agreed names the secrets that may go to any of the APIs' hosts, this once.
	Agreed []string
	Logger *slog.Logger
}

// Toolset joins saved APIs.
func (a APIs) Toolset(ctx context.Context, names []string, opts ToolOptions) (Toolset, error) {
	var drafts []Draft
	for _, name := range names {
		if slices.ContainsFunc(drafts, func(d Draft) bool { return strings.EqualFold(d.Name, name) }) {
			continue
		}
		draft, err := a.Open(ctx, name)
		if err != nil {
			return Toolset{}, err
		}
		drafts = append(drafts, draft)
	}
	return a.ToolsetOf(drafts, opts)
}

// ToolsetOf joins drafts.
func (a APIs) ToolsetOf(drafts []Draft, opts ToolOptions) (Toolset, error) {
	var all []tools.Tool
	owners := map[string]string{}
	for _, d := range drafts {
		selection, err := a.Select(d)
		if err != nil {
			return Toolset{}, err
		}
		for _, tool := range selection.Tools {
			if other, taken := owners[tool.Name]; taken {
				return Toolset{}, problem.Invalidf("the APIs %s and %s both have a tool %s: rename one, as in: "+
					"paddock apis edit %[2]q --rename '%[4]s %[5]s=NEW_NAME'",
					other, d.Name, tool.Name, tool.Method, tool.Path)
			}
			owners[tool.Name] = d.Name
		}
		all = append(all, selection.Tools...)
	}
	secret := func(ctx context.Context, secret tools.Secret) (string, error) {
		return a.registry.Secret(ctx, useOf(secret), opts.Agreed...)
	}
	catalog, err := tools.New(tools.Options{Secret: secret, Logger: opts.Logger, Mask: a.store.Known().Mask}, all...)
	if err != nil {
		return Toolset{}, problem.Invalid(err)
	}
	if isCompact(drafts, len(all)) {
		return Toolset{All: catalog, ForModels: catalog.Compact()}, nil
	}
	return Toolset{All: catalog, ForModels: catalog}, nil
}
