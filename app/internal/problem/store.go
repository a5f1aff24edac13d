package problem

import (
	"errors"
	"fmt"
	"os"

	"github.com/paddock-app/paddock/internal/datadir"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/sandbox"
	"github.com/paddock-app/paddock/store"
)

// A StoreTrouble is why a store does not open, or stops working.
type StoreTrouble int

// The troubles that have a remedy of their own.
const (
	StoreUnreachable StoreTrouble = iota
	StoreLocked
	StoreDamaged
	StoreNewer
	StoreUnwritable
)

// TroubleOf sorts an error of the store.
func TroubleOf(err error) StoreTrouble {
	switch {
	case errors.Is(err, store.ErrNewer):
		return StoreNewer
	case store.IsLocked(err):
		return StoreLocked
	case store.IsDamage(err):
		return StoreDamaged
	case store.IsUnwritable(err):
		return StoreUnwritable
	default:
		return StoreUnreachable
	}
}

type advised struct{ error }

// AdviseOpening adds the remedy to the error of a store that did not open.
func AdviseOpening(err error) error {
	return advised{fmt.Errorf("%w\n%s", userfile.Plain(err), StoreFix(err))}
}

// Advise makes an error ready to be shown: in plain words, and with the remedy if
// it comes from trouble with the store. Each face calls it at its one way out.
func Advise(err error) error {
	_, done := errors.AsType[advised](err)
	// An agent or a transform may speak of a database of its own.
	_, ofRun := errors.AsType[*runtimes.Error](err)
	_, ofSandbox := errors.AsType[*sandbox.Error](err)
	_, ofBackup := errors.AsType[*store.FileError](err)
	if done || ofRun || ofSandbox || ofBackup || err == nil || IsInvalid(err) || TroubleOf(err) == StoreUnreachable {
		return userfile.Plain(err)
	}
	return AdviseOpening(fmt.Errorf("can't use %s: %w", datadir.Join(os.Environ(), "paddock.db"), err))
}

// RepairAdvice says what to do about a damaged store.
const RepairAdvice = `Run "paddock history check --repair", which saves all that can be read.`

// StoreFix says what to do about a store that does not open.
func StoreFix(err error) string {
	switch TroubleOf(err) {
	case StoreNewer:
		return "Update Paddock, or set PADDOCK_HOME to another folder."
	case StoreLocked:
		return "Close the program that holds the file, such as a database viewer or a backup."
	case StoreDamaged:
		return RepairAdvice
	default:
		return "Check that the folder is writable and has room."
	}
}
