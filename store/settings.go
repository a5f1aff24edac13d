package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/paddock-app/paddock/internal/redact"
)

// Settings returns the settings whose names start with prefix, by the rest of
// their names.
func (s *Store) Settings(ctx context.Context, prefix string) (map[string]string, error) {
	rows, err := query(ctx, s.db, func(row *[2]string) []any { return []any{&row[0], &row[1]} },
		`SELECT name, value FROM settings WHERE name >= ?1 AND name < ?1 || char(0x10ffff)`, prefix)
	settings := map[string]string{}
	for _, row := range rows {
		settings[row[0][len(prefix):]] = row[1]
	}
	return settings, during("read the settings", err)
}

func setting(ctx context.Context, db querier, name string) (string, error) {
	values, err := query(ctx, db, single[string], `SELECT value FROM settings WHERE name = ?`, name)
	return strings.Join(values, ""), err
}

// SetSetting stores a setting without the known secrets, or removes it if the value is empty.
func (s *Store) SetSetting(ctx context.Context, name, value string) error {
	if value == "" {
		return s.exec(ctx, "remove the setting", `DELETE FROM settings WHERE name = ?`, name)
	}
	return s.write(ctx, "save the setting", func(tx *sql.Tx) error {
		clean := redactValue(redact.Only().With(s.known.Mask), value)
		_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO settings VALUES (?, ?)`, name, clean)
		return err
	})
}
