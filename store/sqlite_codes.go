//go:build cgo

package store

import (
	"errors"

	"github.com/mattn/go-sqlite3"
)

// sqliteCode returns the primary result code of an error of SQLite's, and 0 for any other.
func sqliteCode(err error) int {
	if failure, ok := errors.AsType[sqlite3.Error](err); ok {
		return int(failure.Code)
	}
	return 0
}
