package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/mattn/go-sqlite3"
)

// busyTimeout is how long a writer waits for another.
const busyTimeout = 30 * time.Second

// A connector opens the database file at its path.
type connector struct {
	path     string
	readOnly bool
	// temporary is for a file that no other program knows of, and that is thrown away after a failure.
	temporary bool
}

func (connector) Driver() driver.Driver { return &sqlite3.SQLiteDriver{} }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Driver().Open(c.address())
	if err != nil {
		return nil, err
	}
	// Each statement's journal would copy pages, and so text, to the system's temporary folder.
	// With a limit on its size, the log is emptied when the last program closes the database.
	const pragmas = "PRAGMA temp_store = memory; PRAGMA journal_size_limit = 67108864"
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, pragmas, nil); err != nil {
		_ = conn.Close()
		return nil, err
	}
	// The log's files stay, since a reader that can't make them needs them to take its locks.
	if file, ok := conn.(interface{ SetFileControlInt(string, int, int) error }); ok {
		const persistWAL = 10
		_ = file.SetFileControlInt("main", persistWAL, 1)
	}
	return conn, nil
}

func (c connector) address() string {
	path := "/" + strings.TrimPrefix(filepath.ToSlash(c.path), "/")
	address := url.URL{Scheme: "file", Path: path, RawQuery: c.options()}
	return address.String()
}

func (c connector) options() string {
	common := fmt.Sprintf("_busy_timeout=%d&_stmt_cache_size=32", busyTimeout.Milliseconds())
	if c.temporary {
		return common + "&_journal_mode=memory&_foreign_keys=on&_synchronous=off&_secure_delete=on"
	}
	if !c.readOnly {
		// Writers take the lock up front: one that asked for it midway could not wait for it.
		return common + "&_txlock=immediate&_foreign_keys=on&_synchronous=normal&_secure_delete=on"
	}
	if _, err := os.Stat(c.path + "-wal"); errors.Is(err, fs.ErrNotExist) {
		return common + "&mode=ro&immutable=1" // No program has it open, and all of it is in the one file.
	}
	return common + "&mode=ro"
}

// isReadOnly tries to make a file, since a sandbox may forbid what the folder's mode allows.
func isReadOnly(dir string) bool {
	file, err := os.CreateTemp(dir, ".writable-")
	if err != nil {
		return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
	}
	_ = file.Close()
	_ = os.Remove(file.Name())
	return false
}
