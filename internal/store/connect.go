package store

import (
	"context"
	"database/sql/driver"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/mattn/go-sqlite3"
)

// A connector opens the database file at its path.
type connector string

func (connector) Driver() driver.Driver { return &sqlite3.SQLiteDriver{} }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	// Writers take the lock up front: one that asked for it midway could not wait for it.
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(string(c)), "/"),
		RawQuery: "_txlock=immediate&_busy_timeout=30000&_foreign_keys=on&_synchronous=normal&_secure_delete=on&_stmt_cache_size=32",
	}
	conn, err := c.Driver().Open(address.String())
	if err != nil {
		return nil, err
	}
	// Each statement's journal would copy pages, and so text, to the system's temporary folder.
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, "PRAGMA temp_store = memory", nil); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}
