package desktop

import (
	"context"
	"slices"

	"github.com/paddock-app/paddock/internal/prices"
)

// OwnPrices lists those that the user has set.
func (a *API) OwnPrices(context.Context, None) ([]prices.ModelPrice, error) {
	list, err := a.services.Prices.List()
	return slices.DeleteFunc(list, func(p prices.ModelPrice) bool { return p.Source != prices.FromUser }), err
}

// PricesVersion changes whenever the prices do, whoever changes them.
func (a *API) PricesVersion(context.Context, None) (string, error) {
	return a.services.Prices.Version(), nil
}

// SetPrice gives a model a price of the user's.
func (a *API) SetPrice(_ context.Context, p struct {
	Model string `json:"model"`
	prices.Rates
}) (None, error) {
	return None{}, a.services.Prices.Set(p.Model, p.Rates)
}

// UnsetPrice takes it away.
func (a *API) UnsetPrice(_ context.Context, model string) (None, error) {
	return None{}, a.services.Prices.Unset(model)
}

// UpdatePrices downloads the current table, and returns how many models it has.
func (a *API) UpdatePrices(ctx context.Context, _ None) (int, error) {
	return a.services.Prices.Update(ctx)
}
