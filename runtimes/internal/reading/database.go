package reading

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// OpenDatabase writes nothing, creates nothing and keeps the database's owner from nothing.
// The program must have linked a driver named sqlite3, as package store does.
func OpenDatabase(path string) (*sql.DB, error) {
	log, logErr := os.Stat(path + "-wal")
	_, indexErr := os.Stat(path + "-shm")
	var mode string
	switch {
	case logErr != nil || log.Size() == 0:
		mode = "immutable=1" // Else SQLite would make a log and its index.
	case indexErr == nil:
		mode = "readonly_shm=1"
	case runtime.GOOS == "windows":
		mode = "vfs=win32-none&_locking_mode=EXCLUSIVE"
	default:
		// A copy may lack the log's index. In this mode SQLite builds one in memory, and takes no lock.
		mode = "vfs=unix-none&_locking_mode=EXCLUSIVE"
	}
	absolute := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	address := url.URL{Scheme: "file", Path: absolute, RawQuery: "mode=ro&" + mode}
	return sql.Open("sqlite3", address.String())
}

// EachRow calls visit after scanning each row into the fields.
func EachRow(ctx context.Context, db *sql.DB, fields []any, visit func(), query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

// WithLogs adds the write-ahead logs of databases, where their changes go first.
func WithLogs(databases []transcript.Pattern) (patterns []transcript.Pattern) {
	for _, database := range databases {
		patterns = append(patterns, database, transcript.Pattern{Dir: database.Dir, Glob: database.Glob + "-wal"})
	}
	return patterns
}

// ListRows returns a source for each row of a query, in each database that matches. The
// query's columns are a session's id, and the Size and Modified of its stamp.
func ListRows(ctx context.Context, databases []transcript.Pattern, query string) ([]transcript.Source, error) {
	var sources []transcript.Source
	files, failed := transcript.Files(databases...)
	for _, file := range files {
		source := transcript.Source{Path: file.Path}
		add := func() {
			source.Part = source.Name
			sources = append(sources, source)
		}
		err := InDatabase(file.Path, func(db *sql.DB) error {
			return EachRow(ctx, db, []any{&source.Name, &source.Stamp.Size, &source.Stamp.Modified}, add, query)
		})
		if err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s: %w", file.Path, err))
		}
	}
	return sources, failed
}

// InDatabase calls read with the open database.
func InDatabase(path string, read func(*sql.DB) error) error {
	db, err := OpenDatabase(path)
	if err != nil {
		return err
	}
	defer db.Close() //nolint:errcheck // It was only read.
	return read(db)
}

// ReadRows is [transcript.ReadWhole] for a source of [ListRows].
func ReadRows(
	source transcript.Source, parse func(*sql.DB, *transcript.Batch) error,
) iter.Seq2[*transcript.Batch, error] {
	return transcript.ReadWhole(func(b *transcript.Batch) error {
		b.NativeID = source.Part
		return InDatabase(source.Path, func(db *sql.DB) error { return parse(db, b) })
	})
}

// Rows returns the rows that a condition picks, with those of the columns that the table has.
// An older version's may lack some, or the table itself. T has a field for each column.
func Rows[T any](ctx context.Context, db *sql.DB, table, columns, condition string, args ...any) (rows []T, _ error) {
	var column string
	var pairs []string
	wanted := strings.Split(columns, ", ")
	err := EachRow(ctx, db, []any{&column}, func() {
		if slices.Contains(wanted, column) {
			pairs = append(pairs, "'"+column+"', "+column)
		}
	}, `SELECT name FROM pragma_table_info(?)`, table)
	if err != nil || len(pairs) == 0 {
		return nil, err
	}
	var doc []byte
	query := `SELECT json_object(` + strings.Join(pairs, ", ") + `) FROM ` + table + ` WHERE ` + condition
	err = EachRow(ctx, db, []any{&doc}, func() { rows = append(rows, As[T](doc)) }, query, args...)
	return rows, err
}
