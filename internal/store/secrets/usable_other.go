//go:build !linux

package secrets

// usable has nothing to ask: the system's store is there for every user.
func usable() error { return nil }
