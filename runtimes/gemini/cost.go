package gemini

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/cost"
)

// checkBudget refuses a model that has no price. What an alias such as "auto"
// stands for is known only after the turn.
func checkBudget(request runtimes.Request) error {
	if model := agentcli.Model(request); strings.HasPrefix(model, "gemini-") {
		return cost.RequirePrice(request, prices.Google, model)
	}
	return nil
}

// withholdUsage is a [acpclient.Dialect.Watch] that leaves usage to account.
func withholdUsage(context.Context, acpclient.Session) (func(error) error, error) {
	return func(err error) error { return err }, nil
}

// A tally is the sum of a turn's requests. Its input includes the cache, and its
// output does not include thoughts.
type tally struct {
	Usage struct{ InputTokens, OutputTokens, CachedReadTokens, ThoughtTokens int64 }
	Meta  struct {
		Quota struct {
			Models []struct{ Model string } `json:"model_usage"`
		}
	} `json:"_meta"`
}

// account emits the turn's usage with an estimate of its cost, since Gemini CLI
// reports none. It fails if a budget could not be checked.
func account(turn *runtimes.Turn, outcome runtimes.Outcome) error {
	payload, _ := outcome.Structured["payload"].(json.RawMessage)
	t := agentcli.As[tally](payload)
	u := runtimes.Usage{
		InputTokens: max(0, t.Usage.InputTokens-t.Usage.CachedReadTokens), CacheReadTokens: t.Usage.CachedReadTokens,
		OutputTokens: t.Usage.OutputTokens + t.Usage.ThoughtTokens, ReasoningTokens: t.Usage.ThoughtTokens, Model: agentcli.Model(turn.Request),
	}
	if u.Tokens() == 0 {
		return nil
	}
	if models := t.Meta.Quota.Models; len(models) > 0 {
		u.Model = models[len(models)-1].Model
	}
	meter := cost.Meter{Turn: turn, Provider: prices.Google, Summed: true}
	if failure := meter.Emit(u); failure != nil {
		return failure
	}
	return nil
}
