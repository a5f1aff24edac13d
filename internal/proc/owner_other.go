//go:build !linux

package proc

// Here every process sees every other, so [Owner.Alive] is enough.

// Announce does nothing.
func (Owner) Announce(string) (retire func()) { return func() {} }

// Announced reports false.
func (Owner) Announced(string) bool { return false }

// OwnNamespace returns the only one.
func OwnNamespace() Namespace { return "" }

// Reachable reports true.
func (Namespace) Reachable() bool { return true }
