package apicall

import (
	"cmp"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/cost"
)

// fitBudget cuts max_tokens to the first token past the budget. Providers count
// only when a reply ends, which would be too late to stop it.
func (c *call) fitBudget() {
	if c.turn.BudgetUSD == 0 {
		return
	}
	price, err := prices.Find(c.turn.Environ, c.service.prices, c.request.Model)
	if err != nil {
		return
	}
	affordable := max(0, c.turn.BudgetUSD-c.turn.Spent()) / price.Cost(prices.Tokens{Output: 1})
	if affordable < float64(cmp.Or(c.request.MaxTokens, reasoningMaxTokens)) {
		c.request.MaxTokens = int32(affordable) + 1
	}
}

// account emits the usage of an attempt, also of one that broke off.
func (c *call) account() {
	u := c.reply.Usage
	if u.Tokens() == 0 {
		return
	}
	u.Model = cmp.Or(c.reply.Model, c.request.Model)
	meter := cost.Meter{Turn: c.turn, Provider: c.service.prices}
	_ = meter.Emit(u, c.request.Model) // Validate has refused a budget without a price.
}

// budgetKept fails a run whose budget could not be checked.
func (c *call) budgetKept() error {
	if c.turn.BudgetUSD == 0 || c.reply.Usage.Tokens() > 0 {
		return nil
	}
	return &runtimes.Error{
		Code:    runtimes.CodeBudget,
		Message: c.address.Host + " reports no tokens, so the budget can't be checked.",
		Fix:     "Run it without a budget.",
	}
}
