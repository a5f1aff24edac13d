// Package prices estimates what a model request costs, from a built-in table and
// the user's own prices.json. What it does not know has no price, rather than 0.
package prices

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/datadir"
	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// A Provider is a part of the built-in table.
type Provider string

// The providers.
const (
	Anthropic Provider = "anthropic"
	OpenAI    Provider = "openai"
	Google    Provider = "google"
	Moonshot  Provider = "moonshotai"
	Copilot   Provider = "github-copilot"
	// Any is for an agent that can use any provider's models. The first that has the model counts.
	Any Provider = "any"
	// Other is a service that only the user's own file can price.
	Other Provider = ""
)

// Tokens counts one request.
type Tokens struct {
	Input        int64 // Without the cache.
	Output       int64 // With reasoning.
	CacheRead    int64
	CacheWrite   int64 // With CacheWrite1h.
	CacheWrite1h int64
}

// A Price is in US dollars for a million tokens. Without a rate of their own,
// one-hour writes cost what other writes do, and the cache what input does.
type Price struct {
	Input        *float64 `json:"input"`
	Output       *float64 `json:"output"`
	CacheRead    *float64 `json:"cache_read"`
	CacheWrite   *float64 `json:"cache_write"`
	CacheWrite1h *float64 `json:"cache_write_1h"`
	// A tier prices the whole of a request whose prompt has more tokens than its Above.
	Tiers []Price `json:"tiers"`
	Above int64   `json:"above"`
}

// Cost returns the cost of one request, in US dollars.
func (p Price) Cost(t Tokens) float64 {
	rates := p
	for _, tier := range p.Tiers {
		if t.Input+t.CacheRead+t.CacheWrite > tier.Above && tier.Above > rates.Above {
			rates = tier
		}
	}
	write := cmp.Or(rates.CacheWrite, rates.Input)
	at := func(rate *float64, tokens int64) float64 { return *rate * float64(max(0, tokens)) }
	return (at(rates.Input, t.Input) + at(rates.Output, t.Output) +
		at(cmp.Or(rates.CacheRead, rates.Input), t.CacheRead) +
		at(write, t.CacheWrite-t.CacheWrite1h) + at(cmp.Or(rates.CacheWrite1h, write), t.CacheWrite1h)) / 1e6
}

// CostOfSum is Cost for several requests added up. It uses no tier, since the sum
// does not tell how long any one prompt was.
func (p Price) CostOfSum(t Tokens) float64 {
	p.Tiers = nil
	return p.Cost(t)
}

// Find returns today's price of the first of the models that has one. The user's
// file, in the data folder that environ implies, wins over the table. The error
// says in full why there is no price, and is an [*UnknownError] unless that file
// is broken.
func Find(environ []string, provider Provider, models ...string) (Price, error) {
	file := datadir.Join(environ, userFile)
	own, err := readUser(file)
	if err != nil {
		return Price{}, err
	}
	ids := spellings(models)
	candidates := []Provider{provider}
	if provider == Any {
		candidates = providers
	}
	for _, id := range ids {
		if price, ok := own[id]; ok {
			return price, nil
		}
	}
	published := downloaded(datadir.Join(environ))
	for _, id := range ids {
		for _, candidate := range candidates {
			if price, ok := published.lookUp(candidate, id, time.Now()); ok {
				return price, nil
			}
		}
	}
	return Price{}, &UnknownError{cmp.Or(models...), cmp.Or(file, userFile)}
}

// An UnknownError means that a model has no price.
type UnknownError struct{ model, path string }

func (e *UnknownError) Error() string {
	return "the model " + e.model + " has no known price: add one to " + e.path
}

var (
	snapshotDate = lazyregexp.New(`[-@]20\d\d-?\d\d-?\d\d$`)
	// bedrockID is such as "us.anthropic.claude-sonnet-4-5-20250929-v1:0".
	bedrockID = lazyregexp.New(`^(?:[a-z-]+\.)?(?:anthropic|openai)\.(.+?)(?:-v\d+)?(?::\w+)*$`)
	// variant is Vertex's revision of a model, or the context window that Claude Code asked for.
	variant = lazyregexp.New(`-v\d+@.*$|@(default|latest)$|\[\w+\]$`)
)

// spellings lists each model as it is, then as its maker names it, and then without
// the date of its snapshot.
func spellings(models []string) []string {
	var ids []string
	for _, model := range models {
		if id := canonical(model); id != "" {
			ids = append(ids, id, makersID(id), BaseName(id))
		}
	}
	return slices.Compact(ids)
}

func makersID(id string) string {
	return bedrockID().ReplaceAllString(variant().ReplaceAllString(id, ""), "$1")
}

// BaseName is the same for a model's snapshots, and at every service that offers it.
func BaseName(model string) string {
	return snapshotDate().ReplaceAllString(makersID(path.Base(canonical(model))), "")
}

func canonical(model string) string { return strings.TrimPrefix(strings.ToLower(model), "models/") }
