package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
)

// KeyKind is that of a key's name, links and hosts, which are never redacted.
const KeyKind = "key"

var errHoldsSecret = fmt.Errorf(
	"%w: it holds one of your keys, and a key is never saved in plain text: give its name instead", runtimes.ErrInvalid)

// A Saved is something that the user keeps under a name, such as an agent.
type Saved[T any] struct {
	Name      string
	Value     T
	UpdatedAt time.Time
}

// ListSaved returns the things of one kind, by name.
func ListSaved[T any](ctx context.Context, s *Store, kind string) ([]Saved[T], error) {
	things, err := query(ctx, s.db,
		func(x *Saved[T]) []any { return []any{&x.Name, fromJSON{&x.Value}, millis{&x.UpdatedAt}} },
		`SELECT name, doc, updated_at FROM saved WHERE kind = ? ORDER BY name COLLATE NOCASE`, kind)
	return things, during("list each saved "+kind, err)
}

// ChangeSaved replaces a thing with what change makes of it, in one transaction.
// Nil stands for a thing that is not there, or is to be removed. A thing that
// holds a known secret is refused.
func ChangeSaved[T any](ctx context.Context, s *Store, kind, name string, change func(*T) (*T, error)) error {
	return changeSaved(ctx, s, kind, name, change, func(doc []byte) bool {
		return kind != KeyKind && (s.known.Holds(name) || s.known.HoldsJSON(doc))
	})
}

func changeSaved[T any](
	ctx context.Context, s *Store, kind, name string, change func(*T) (*T, error), holdsSecret func(doc []byte) bool,
) error {
	return s.write(ctx, "save the "+kind, func(tx *sql.Tx) error {
		var value *T
		_, err := scan(ctx, tx, []any{fromJSON{&value}},
			`SELECT doc FROM saved WHERE kind = ? AND name = ?`, kind, name)
		if err != nil {
			return err
		}
		if value, err = change(value); err != nil {
			return err
		}
		if value == nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM saved WHERE kind = ? AND name = ?`, kind, name)
			return err
		}
		doc, err := json.Marshal(value)
		if err != nil {
			return err
		}
		if holdsSecret(doc) {
			return errHoldsSecret
		}
		_, err = tx.ExecContext(ctx, `INSERT OR REPLACE INTO saved VALUES (?, ?, ?, ?)`, kind, name, string(doc), now())
		return err
	})
}

// Redacted lists the saved things out of which a key was taken, as "agent reviewer".
func (s *Store) Redacted(ctx context.Context) ([]string, error) {
	return query(ctx, s.db, single[string],
		`SELECT kind || ' ' || name FROM saved WHERE doc LIKE '{%' AND instr(doc, ?) ORDER BY 1`, redact.Mark)
}
