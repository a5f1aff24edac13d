package store

import "context"

// Settings returns the settings whose names start with prefix, by the rest of
// their names.
func (s *Store) Settings(ctx context.Context, prefix string) (map[string]string, error) {
	rows, err := query(ctx, s.db, func(row *[2]string) []any { return []any{&row[0], &row[1]} },
		`SELECT name, value FROM settings WHERE name >= ?1 AND name < ?1 || char(0x10ffff)`, prefix)
	settings := map[string]string{}
	for _, row := range rows {
		settings[row[0][len(prefix):]] = row[1]
	}
	return settings, err
}

// SetSetting stores a setting, or removes it if the value is empty.
func (s *Store) SetSetting(ctx context.Context, name, value string) error {
	if value == "" {
		_, err := s.db.ExecContext(ctx, `DELETE FROM settings WHERE name = ?`, name)
		return err
	}
	_, err := s.db.ExecContext(ctx, `INSERT OR REPLACE INTO settings VALUES (?, ?)`, name, value)
	return err
}

// TrustedFolders lists the folders that the user has trusted.
func (s *Store) TrustedFolders(ctx context.Context) ([]string, error) {
	return query(ctx, s.db, single[string], `SELECT path FROM trusted_folders ORDER BY path`)
}

// SetTrusted adds a folder to that list, or removes it.
func (s *Store) SetTrusted(ctx context.Context, dir string, trusted bool) error {
	statement := `DELETE FROM trusted_folders WHERE path = ?`
	if trusted {
		statement = `INSERT OR IGNORE INTO trusted_folders VALUES (?)`
	}
	_, err := s.db.ExecContext(ctx, statement, dir)
	return err
}
