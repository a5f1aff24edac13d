//go:build !cgo

package store

import (
	"context"
	"database/sql"
	"errors"
)

// Without cgo the package compiles, but no database opens.
func copyPages(context.Context, *sql.DB, *sql.DB, func() error) error { return errors.ErrUnsupported }
