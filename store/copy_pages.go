//go:build cgo

package store

import (
	"cmp"
	"context"
	"database/sql"

	"github.com/mattn/go-sqlite3"
)

// copyPages replaces all of one database with another, in one transaction and without
// looking into a page. Ready, unless it is nil, may refuse once the lock is held.
func copyPages(ctx context.Context, to, from *sql.DB, ready func() error) error {
	return withDriver(ctx, to, func(target *sqlite3.SQLiteConn) error {
		return withDriver(ctx, from, func(source *sqlite3.SQLiteConn) error {
			copying, err := target.Backup("main", source, "main")
			if err != nil {
				return err
			}
			done, err := copying.Step(0)
			if err == nil && ready != nil {
				err = ready()
			}
			if err == nil && !done {
				done, err = copying.Step(-1)
			}
			if err == nil && !done {
				err = sqlite3.Error{Code: sqlite3.ErrBusy}
			}
			return cmp.Or(err, copying.Finish())
		})
	})
}

func withDriver(ctx context.Context, db *sql.DB, use func(*sqlite3.SQLiteConn) error) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // It goes back to the pool.
	return conn.Raw(func(driver any) error { return use(driver.(*sqlite3.SQLiteConn)) })
}
