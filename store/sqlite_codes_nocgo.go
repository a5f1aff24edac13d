//go:build !cgo

package store

// sqliteCode finds none: without cgo the driver is a stub that opens nothing.
func sqliteCode(error) int { return 0 }
