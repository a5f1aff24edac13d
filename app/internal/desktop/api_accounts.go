package desktop

import (
	"context"

	"github.com/paddock-app/paddock/app/internal/saved"
)

// Accounts lists the named accounts.
func (a *API) Accounts(ctx context.Context, _ None) ([]saved.Account, error) {
	return a.services.Accounts.List(ctx)
}

// AddAccount saves one. With no folder, it gets a new one.
func (a *API) AddAccount(ctx context.Context, account saved.Account) (saved.Account, error) {
	return a.services.Accounts.Add(ctx, account)
}

// AccountDependents names what uses an account, for the question before it is removed.
func (a *API) AccountDependents(ctx context.Context, account saved.Account) ([]string, error) {
	return a.services.Accounts.Dependents(ctx, account)
}

// RemoveAccount forgets one. Its folder stays.
func (a *API) RemoveAccount(ctx context.Context, account saved.Account) (None, error) {
	return None{}, a.services.Accounts.Remove(ctx, account)
}
