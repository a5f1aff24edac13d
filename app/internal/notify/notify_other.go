//go:build !linux && !windows

package notify

import "errors"

// A Notifier shows nothing on a system that Paddock does not support.
type Notifier struct{}

// New returns a notifier.
func New(func(sessionID, token string)) *Notifier { return &Notifier{} }

// Show fails.
func (*Notifier) Show(Message) error { return errors.ErrUnsupported }
