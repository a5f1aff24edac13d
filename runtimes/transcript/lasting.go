package transcript

import "errors"

type lastingError struct{ error }

func (e lastingError) Unwrap() error { return e.error }

// Lasting marks an error that a read would give again, so that none is made until the source changes.
func Lasting(err error) error { return lastingError{err} }

// IsLasting reports whether [Lasting] has marked an error.
func IsLasting(err error) bool {
	_, is := errors.AsType[lastingError](err)
	return is
}
