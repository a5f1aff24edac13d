package keyring

import (
	"errors"
	"fmt"
	"strings"
)

const orVariable = ", or put the key in an environment variable"

// The ways in which a keyring can't be used. There is no fallback to a file.
var (
	ErrNoKeyring = errors.New("no keyring is running: install and start gnome-keyring or KWallet" + orVariable)
	ErrLocked    = errors.New("the keyring is locked: unlock it in your desktop's password manager" + orVariable)
)

var (
	errSilent     = fmt.Errorf("the keyring did not answer within %s, so perhaps %w", patience, ErrLocked)
	errUnanswered = errors.New("the keyring did not answer within a minute: " +
		"see whether your password manager is asking you something")
	errDeclined = errors.New("the keyring did not allow it: try again, and accept what your password manager asks")
)

// ErrIncomplete means that a long value has lost one of its parts.
var ErrIncomplete = errors.New("a part of it is gone from the keyring: set the key again")

// declined reports whether the user kept an entry locked. go-keyring has only words for that.
func declined(err error) bool {
	return errors.Is(err, errDeclined) || err != nil && strings.HasPrefix(err.Error(), "failed to unlock")
}

// explain puts what went wrong in a use of the keyring into words.
func explain(err error) error {
	switch {
	case err == nil || errors.Is(err, ErrIncomplete):
		return err
	case declined(err):
		return errDeclined
	default:
		return refusal(err)
	}
}
