package transcript

import (
	"errors"
	"fmt"
)

// ErrCrashed stands for a panic. A transcript is outside data, and one that breaks
// its parser must not end the program's runs.
var ErrCrashed = errors.New("reading it crashed, which is a bug in Paddock")

// Safely returns work's error, or [ErrCrashed].
func Safely(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrCrashed, cause)
		}
	}()
	return work()
}
