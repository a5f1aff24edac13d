package cache

import "context"

type freshKey struct{}

// WithFresh returns a context in which the user has asked for a new answer.
func WithFresh(ctx context.Context) context.Context { return context.WithValue(ctx, freshKey{}, true) }

// WantsFresh reports whether a cached answer should be replaced without being used.
func WantsFresh(ctx context.Context) bool { return ctx.Value(freshKey{}) != nil }
