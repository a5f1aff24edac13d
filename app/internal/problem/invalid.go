// Package problem prepares errors for the user: it marks those about their input,
// and adds advice to those about the store.
package problem

import (
	"errors"
	"fmt"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// IsInvalid reports whether an error is about the user's input.
func IsInvalid(err error) bool {
	return errors.Is(err, runtimes.ErrInvalid) || errors.Is(err, store.ErrNotFound)
}

type invalidError struct{ error }

func (e invalidError) Unwrap() []error { return []error{runtimes.ErrInvalid, e.error} }

// Invalid marks an error, unless it is nil, as one about the user's input.
func Invalid(err error) error {
	if err == nil {
		return nil
	}
	return invalidError{err}
}

// Invalidf makes an error about the user's input.
func Invalidf(format string, args ...any) error { return Invalid(fmt.Errorf(format, args...)) }
