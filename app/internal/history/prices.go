package history

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/store"
)

// Prices are what estimates of cost go by.
type Prices struct{ store *store.Store }

// NewPrices returns those of a store's data folder.
func NewPrices(db *store.Store) Prices { return Prices{store: db} }

func (p Prices) dir() string { return filepath.Dir(p.store.Path()) }

// List returns today's prices, the user's own first.
func (p Prices) List() ([]prices.ModelPrice, error) {
	list, err := prices.List(p.dir())
	return list, problem.Invalid(err)
}

// Version changes whenever the prices do.
func (p Prices) Version() string { return prices.Version(p.dir()) }

// Set gives a model a price of the user's, for past requests too.
func (p Prices) Set(model string, rates prices.Rates) error {
	model = strings.TrimSpace(model)
	switch {
	case model == "":
		return problem.Invalidf("a price needs a model's id")
	case p.store.Known().Holds(model):
		return problem.Invalidf("that is one of your keys, not a model's id")
	case p.store.ReadOnly():
		return store.ErrReadOnly
	}
	if err := rates.Check(); err != nil {
		return problem.Invalid(err)
	}
	return prices.Set(p.dir(), model, rates)
}

// Unset takes the user's price of a model away.
func (p Prices) Unset(model string) error {
	if p.store.ReadOnly() {
		return store.ErrReadOnly
	}
	err := prices.Unset(p.dir(), strings.TrimSpace(model))
	if errors.Is(err, prices.ErrNotSet) {
		return problem.Invalid(err)
	}
	return err
}

// Update downloads the publisher's current table, and returns how many models it has.
// The user has asked for it, so PADDOCK_OFFLINE does not apply.
func (p Prices) Update(ctx context.Context) (int, error) {
	if p.store.ReadOnly() {
		return 0, store.ErrReadOnly
	}
	models, err := prices.Update(ctx, p.dir(), prices.URL())
	if err != nil {
		return 0, fmt.Errorf("%w; the prices are unchanged", err)
	}
	return models, nil
}
