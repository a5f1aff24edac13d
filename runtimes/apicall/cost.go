package apicall

import (
	"cmp"
	"errors"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
)

// fitBudget cuts max_tokens to the first token past the budget. Providers count
// only when a reply ends, which would be too late to stop it.
func (c *call) fitBudget() {
	if c.turn.BudgetUSD == 0 {
		return
	}
	if price, err := prices.Find(c.turn.Environ, c.service.prices, c.request.Model); err == nil {
		if affordable := c.turn.BudgetUSD / price.Cost(prices.Tokens{Output: 1}); affordable < float64(c.request.MaxTokens) {
			c.request.MaxTokens = int32(affordable) + 1
		}
	}
}

// account emits the usage of an attempt, also of one that broke off.
func (c *call) account() {
	u := c.reply.Usage
	if u.Tokens() == 0 {
		return
	}
	u.Model = cmp.Or(c.reply.Model, c.request.Model)
	price, err := prices.Find(c.turn.Environ, c.service.prices, c.reply.Model, c.request.Model)
	if err == nil {
		u.CostSource, u.CostUSD = runtimes.CostEstimated, new(price.Cost(prices.Tokens{
			Input: u.InputTokens, Output: u.OutputTokens, CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens, CacheWrite1h: u.CacheWrite1hTokens,
		}))
	} else if _, unknown := errors.AsType[*prices.UnknownError](err); !unknown {
		c.turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: "The cost is unknown: " + err.Error() + "."})
	}
	c.turn.Emit(u)
}

// budgetKept fails a run whose budget could not be checked.
func (c *call) budgetKept() error {
	if c.turn.BudgetUSD == 0 || c.reply.Usage.Tokens() > 0 {
		return nil
	}
	return &runtimes.Error{Code: runtimes.CodeBudget, Message: c.address.Host + " reports no tokens, so the budget can't be checked.", Fix: "Run it without a budget."}
}
