// Package cost puts an estimate on the usage of runtimes that report only tokens.
package cost

import (
	"errors"
	"fmt"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
)

// A Meter emits one run's usage.
type Meter struct {
	Turn     *runtimes.Turn
	Provider prices.Provider
	// Summed is set where a usage covers many requests, so that no tier applies.
	Summed bool
	warned bool
}

// Emit emits the usage with its cost, under its own model's name or another of
// the given ones. It returns a failure if a budget can't be kept without a price.
func (m *Meter) Emit(u runtimes.Usage, otherNames ...string) *runtimes.Error {
	price, err := prices.Find(m.Turn.Environ, m.Provider, append([]string{u.Model}, otherNames...)...)
	tokens := prices.Tokens{
		Input: u.InputTokens, Output: u.OutputTokens,
		CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens, CacheWrite1h: u.CacheWrite1hTokens,
	}
	switch _, unknown := errors.AsType[*prices.UnknownError](err); {
	case err == nil && m.Summed:
		u.CostSource, u.CostUSD = runtimes.CostEstimated, new(price.CostOfSum(tokens))
	case err == nil:
		u.CostSource, u.CostUSD = runtimes.CostEstimated, new(price.Cost(tokens))
	case !unknown && !m.warned:
		m.warned = true
		m.Turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: "The cost is unknown: " + err.Error() + "."})
	}
	m.Turn.Emit(u)
	return refusal(m.Turn.Request, err)
}

// CheckBudget returns why the run's budget can't be kept with this model, if it can't.
func CheckBudget(request runtimes.Request, provider prices.Provider, model string) *runtimes.Error {
	if request.BudgetUSD == 0 {
		return nil
	}
	_, err := prices.Find(request.Environ, provider, model)
	return refusal(request, err)
}

// RequirePrice is CheckBudget for a [runtimes.Validator], whose errors are no sentences.
func RequirePrice(request runtimes.Request, provider prices.Provider, model string) error {
	if request.BudgetUSD > 0 {
		if _, err := prices.Find(request.Environ, provider, model); err != nil {
			return fmt.Errorf("a budget needs a price, but %w", err)
		}
	}
	return nil
}

func refusal(request runtimes.Request, noPrice error) *runtimes.Error {
	if noPrice == nil || request.BudgetUSD == 0 {
		return nil
	}
	return &runtimes.Error{Code: runtimes.CodeBudget, Message: "A budget needs a price, but " + noPrice.Error() + "."}
}
