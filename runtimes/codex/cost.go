package codex

import (
	"errors"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
)

// checkBudget returns why a budget can't be kept with this model, if it can't.
func checkBudget(request runtimes.Request, model string) *runtimes.Error {
	if request.BudgetUSD == 0 {
		return nil
	}
	if _, err := prices.Find(request.Environ, prices.OpenAI, model); err != nil {
		return &runtimes.Error{Code: runtimes.CodeBudget, Message: "A budget needs a price, but " + err.Error() + "."}
	}
	return nil
}

// A meter emits usage with an estimate of its cost, since Codex reports none.
type meter struct{ warned bool }

// emit returns a failure if the run must stop because its budget can't be kept.
func (m *meter) emit(turn *runtimes.Turn, u runtimes.Usage, cost func(prices.Price, prices.Tokens) float64) *runtimes.Error {
	price, err := prices.Find(turn.Environ, prices.OpenAI, u.Model)
	if err == nil {
		u.CostSource, u.CostUSD = runtimes.CostEstimated, new(cost(price, prices.Tokens{
			Input: u.InputTokens, Output: u.OutputTokens, CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens,
		}))
	} else if _, unknown := errors.AsType[*prices.UnknownError](err); !unknown && !m.warned {
		m.warned = true
		turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: "The cost is unknown: " + err.Error() + "."})
	}
	turn.Emit(u)
	return checkBudget(turn.Request, u.Model)
}
