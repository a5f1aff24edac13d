package history

import (
	"context"
	"fmt"
	"time"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/usage"
)

// A Budget is what the user means to spend in a calendar month, on all agents together.
type Budget struct {
	LimitUSD float64 `json:"limitUsd"`
	// SpentUSD is this month's cost so far, as far as the history has it and it has a price.
	SpentUSD float64 `json:"spentUsd"`
	// Warning is set from 80% on.
	Warning string `json:"warning,omitempty"`
}

// Budget returns nil, and reads no usage, if none is set.
func (h History) Budget(ctx context.Context) (*Budget, error) {
	values, err := h.store.Settings(ctx, saved.SettingPrefix)
	if values[saved.SettingBudget] == "" {
		return nil, err
	}
	limit, err := saved.ParseBudget(values[saved.SettingBudget])
	if err != nil {
		return nil, err
	}
	now := time.Now()
	first := time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, now.Location())
	month := usage.Query{Since: first, Until: first.AddDate(0, 1, 0).Add(-time.Millisecond)}
	tallies, err := h.tally(ctx, store.Filter{}, month)
	if err != nil {
		return nil, err
	}
	budget := &Budget{LimitUSD: limit, SpentUSD: tallies[0].Total().Dollars()}
	switch share := budget.SpentUSD / limit; {
	case share > 1:
		budget.Warning = fmt.Sprintf("This month's cost, $%.2f, is over your budget of $%.2f.", budget.SpentUSD, limit)
	case share >= 0.8:
		budget.Warning = fmt.Sprintf("This month's cost, $%.2f, is %d%% of your budget of $%.2f.",
			budget.SpentUSD, int(100*share), limit)
	}
	return budget, nil
}
