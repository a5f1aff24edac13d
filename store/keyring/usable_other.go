//go:build !linux

package keyring

import "fmt"

// usable has nothing to ask: the system's store is there for every user.
func usable() error { return nil }

// refusal keeps the system's words, which are meant for people.
func refusal(err error) error { return fmt.Errorf("the keyring refused: %w", err) }
