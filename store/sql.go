package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A querier is the database, a connection or a transaction.
type querier interface {
	QueryContext(ctx context.Context, statement string, args ...any) (*sql.Rows, error)
}

// write runs a transaction, in which every key that any process knows by then is masked.
// The step says what it does, for an error, as in "can't <step>".
func (s *Store) write(ctx context.Context, step string, change func(*sql.Tx) error) error {
	if s.readOnly {
		return ErrReadOnly
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return during(step, err)
	}
	defer tx.Rollback() //nolint:errcheck // It does nothing after a commit.
	s.known.refresh(ctx, tx)
	if err := change(tx); err != nil {
		return during(step, err)
	}
	return during(step, tx.Commit())
}

// change is write for a script.
func (s *Store) change(ctx context.Context, step string, run func(w *script)) error {
	return s.write(ctx, step, func(tx *sql.Tx) error {
		w := newScript(ctx, tx)
		run(w)
		return w.err
	})
}

// exec is write for one statement.
func (s *Store) exec(ctx context.Context, step, statement string, args ...any) error {
	return s.change(ctx, step, func(w *script) { w.exec(statement, args...) })
}

// read gives queries one moment's view of the store, and keeps no writer waiting.
func (s *Store) read(ctx context.Context, step string, look func(querier) error) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return during(step, err)
	}
	defer conn.Close() //nolint:errcheck // It goes back to the pool.
	if _, err := conn.ExecContext(context.WithoutCancel(ctx), "BEGIN DEFERRED"); err != nil {
		return during(step, err)
	}
	defer conn.ExecContext(context.WithoutCancel(ctx), "ROLLBACK") //nolint:errcheck // Nothing was changed.
	return during(step, look(conn))
}

// skim is read for queries that need most pages only once. A small cache reuses its memory,
// which is several times faster than getting new memory for each page.
func (s *Store) skim(ctx context.Context, step string, look func(querier) error) error {
	return s.read(ctx, step, func(db querier) error {
		var usual int
		if _, err := scan(ctx, db, []any{&usual}, `PRAGMA cache_size`); err != nil {
			return err
		}
		setCache := func(size int) error {
			_, err := scan(context.WithoutCancel(ctx), db, nil, `PRAGMA cache_size = `+strconv.Itoa(size))
			return err
		}
		const fewPages = 64
		return errors.Join(setCache(fewPages), look(db), setCache(usual))
	})
}

// each calls visit after scanning each row into the fields, until it returns false.
func each(ctx context.Context, db querier, fields []any, visit func() bool, statement string, args ...any) error {
	// The driver would start a goroutine for each row, to watch the context.
	rows, err := db.QueryContext(context.WithoutCancel(ctx), statement, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for ctx.Err() == nil && rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if !visit() {
			break
		}
	}
	return errors.Join(ctx.Err(), rows.Err())
}

// scan reads the first row into the fields, and reports whether there was one.
func scan(ctx context.Context, db querier, fields []any, statement string, args ...any) (bool, error) {
	found := false
	err := each(ctx, db, fields, func() bool {
		found = true
		return false
	}, statement, args...)
	return found, err
}

// query returns a value for each row. Fields lists where its columns go.
func query[T any](ctx context.Context, db querier, fields func(*T) []any, statement string, args ...any) ([]T, error) {
	var value, zero T
	values := []T{}
	err := each(ctx, db, fields(&value), func() bool {
		values = append(values, value)
		value = zero
		return true
	}, statement, args...)
	return values, err
}

func single[T any](value *T) []any { return []any{value} }

// A script runs statements in a transaction, and does nothing after one has failed.
type script struct {
	ctx context.Context
	tx  *sql.Tx
	err error
}

// newScript's statements are short, and the transaction itself ends with ctx.
func newScript(ctx context.Context, tx *sql.Tx) *script {
	return &script{ctx: context.WithoutCancel(ctx), tx: tx}
}

// exec returns how many rows were changed, and the key of the last that was added.
func (s *script) exec(statement string, args ...any) (changed, key int64) {
	if s.err != nil {
		return 0, 0
	}
	result, err := s.tx.ExecContext(s.ctx, statement, args...)
	if err != nil {
		s.err = err
		return 0, 0
	}
	changed, _ = result.RowsAffected() // SQLite always knows.
	key, _ = result.LastInsertId()
	return changed, key
}

// each calls visit after scanning each row into the fields.
func (s *script) each(fields []any, visit func(), statement string, args ...any) {
	if s.err != nil {
		return
	}
	s.err = each(s.ctx, s.tx, fields, func() bool {
		visit()
		return true
	}, statement, args...)
}

// scan is for a statement that gives at most one row. Without one, the fields stay as they are.
func (s *script) scan(fields []any, statement string, args ...any) {
	s.each(fields, func() {}, statement, args...)
}

func (s *script) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// asJSON passes a list to json_each.
func asJSON[T ~int64 | ~int | ~string](list []T) string {
	doc, _ := json.Marshal(list)
	return string(doc)
}

// fromJSON scans a JSON column.
type fromJSON struct{ to any }

func (j fromJSON) Scan(value any) error {
	doc, _ := value.(string)
	decoder := json.NewDecoder(strings.NewReader(doc))
	decoder.UseNumber() // A large integer in a saved config stays exact.
	return decoder.Decode(j.to)
}

// uncopied scans a blob without a second copy. The driver has made one for this row alone.
type uncopied struct{ to *[]byte }

func (u uncopied) Scan(value any) error {
	*u.to, _ = value.([]byte)
	return nil
}

// timeAt takes what is no time for 1970. JSON could not hold it, and a whole list would fail.
func timeAt(millis int64) time.Time {
	if millis < (time.Time{}).UnixMilli() || millis > transcript.LatestTime {
		millis = 0
	}
	return time.UnixMilli(millis).UTC()
}

// millis scans a stored time.
type millis struct{ to *time.Time }

func (m millis) Scan(value any) error {
	ms, _ := value.(int64)
	*m.to = timeAt(ms)
	return nil
}

// optionalMillis scans a stored time for which 0 stands for none.
type optionalMillis struct{ to *time.Time }

func (m optionalMillis) Scan(value any) error {
	*m.to = time.Time{}
	if ms, _ := value.(int64); ms != 0 {
		*m.to = timeAt(ms)
	}
	return nil
}
