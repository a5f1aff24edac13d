//go:build !linux && !windows

package datadir

// NetworkSystem can't tell on this system, and returns "".
func NetworkSystem(string) string { return "" }
