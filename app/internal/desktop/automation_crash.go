//go:build e2e && production

package desktop

import "context"

// Crash dereferences nil, for the test that the window survives that.
func (a *API) Crash(_ context.Context, missing *int) (int, error) { return *missing, nil }
