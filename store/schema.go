package store

import (
	"context"
	"errors"
	"strings"
)

// A table is what a database says of one of its own. Backup, check and repair go by
// these, so that they cover whatever a migration adds.
type table struct {
	name     string
	hasRowid bool
	columns  []column
	// references are its foreign keys, each of which is to the parent's rowid.
	references []reference
}

type column struct {
	name, kind string
	notNull    bool
	// fallback is the default, as SQL, or "".
	fallback string
	// placeInKey counts from 1, and is 0 outside the primary key.
	placeInKey int
}

type reference struct {
	column, parent string
	// optional is set if the row outlives its parent.
	optional bool
}

func readSchema(ctx context.Context, db querier) ([]table, error) {
	tables, err := query(ctx, db, func(t *table) []any { return []any{&t.name, &t.hasRowid} },
		`SELECT name, NOT wr FROM pragma_table_list
		WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name`)
	if err != nil {
		return nil, err
	}
	for i := range tables {
		t := &tables[i]
		var columnsErr, referencesErr error
		t.columns, columnsErr = query(ctx, db,
			func(c *column) []any { return []any{&c.name, &c.kind, &c.notNull, &c.fallback, &c.placeInKey} },
			`SELECT name, type, "notnull", coalesce(dflt_value, ''), pk FROM pragma_table_info(?, 'main')`, t.name)
		t.references, referencesErr = query(ctx, db,
			func(r *reference) []any { return []any{&r.column, &r.parent, &r.optional} },
			`SELECT "from", "table", on_delete = 'SET NULL' FROM pragma_foreign_key_list(?, 'main')`, t.name)
		if err := errors.Join(columnsErr, referencesErr); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

// quoted makes a table's or a column's name safe in a statement.
func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// literal does so for a text, where a statement can't take an argument.
func literal(text string) string { return `'` + strings.ReplaceAll(text, `'`, `''`) + `'` }
