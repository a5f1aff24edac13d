package store

import (
	"errors"
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store/internal/pack"
)

var (
	// ErrNewer means that a later Paddock wrote the database. It is left as it is.
	ErrNewer = errors.New("it was written by a newer Paddock: update this one")
	// ErrNotFound means that a name matches nothing, or more than one thing.
	ErrNotFound = errors.New("not found")
	// ErrAmbiguous comes with ErrNotFound in the second case.
	ErrAmbiguous = errors.New("ambiguous")
	// ErrReadOnly means that this process may not write to the data folder.
	ErrReadOnly = errors.New("the data folder is read-only here")
	// ErrDamaged means that the database is not what was stored. [IsDamage] also knows
	// SQLite's own errors.
	ErrDamaged = pack.ErrDamaged
)

// SQLite's primary result codes.
const (
	codeError    = 1
	codeBusy     = 5
	codeLocked   = 6
	codeReadOnly = 8
	codeIO       = 10
	codeCorrupt  = 11
	codeFull     = 13
	codeNotADB   = 26
)

// IsDamage reports whether an error comes from damage to a database.
func IsDamage(err error) bool {
	code := sqliteCode(err)
	if code == codeError { // A damaged header can name an unknown format, for which SQLite has no code.
		return strings.Contains(err.Error(), "unsupported file format")
	}
	return code == codeCorrupt || code == codeNotADB || errors.Is(err, ErrDamaged)
}

// IsLocked reports whether another program kept the database locked for too long.
func IsLocked(err error) bool {
	code := sqliteCode(err)
	return code == codeBusy || code == codeLocked
}

// IsUnwritable reports whether the database could not be written: it is read-only, or its
// disk is full or failing.
func IsUnwritable(err error) bool {
	code := sqliteCode(err)
	return code == codeReadOnly || code == codeFull || code == codeIO || errors.Is(err, ErrReadOnly)
}

// A stepError says what the store was doing when the database failed.
type stepError struct {
	step  string
	cause error
}

func (e *stepError) Error() string { return fmt.Sprintf("can't %s: %v", e.step, e.cause) }
func (e *stepError) Unwrap() error { return e.cause }

// during names the step in an error of the database's. Other errors, such as
// [ErrNotFound], already say what is wrong, and are returned as they are.
func during(step string, err error) error {
	if _, named := errors.AsType[*stepError](err); named {
		return err
	}
	if sqliteCode(err) == 0 && !errors.Is(err, ErrDamaged) {
		return err
	}
	return &stepError{step: step, cause: err}
}

type notFoundError string

func (e notFoundError) Error() string { return string(e) }
func (notFoundError) Unwrap() error   { return ErrNotFound }

type ambiguousError struct{ notFoundError }

func (ambiguousError) Is(target error) bool { return target == ErrAmbiguous }

// A refusal matches [runtimes.ErrInvalid], and has only its own words.
type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{runtimes.ErrInvalid, r.error} }
