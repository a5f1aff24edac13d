package store

import (
	"database/sql"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/store/internal/salvage"
)

// rebuildFromIndexes finds the rows that are lost, but of which an index still has some
// columns. They tell which sessions are harmed. A row that others belong to is put back
// with what is known of it, so that those are not lost too.
func (r *rescue) rebuildFromIndexes(roots map[string]uint32) {
	r.file.Rewind()
	lost := map[*table]map[int64]map[string]any{}
	for _, t := range r.trees {
		if !t.isIndex || !t.table.hasRowid || !r.lostIn[t.table.name] {
			continue
		}
		if lost[t.table] == nil {
			lost[t.table] = map[int64]map[string]any{}
		}
		r.file.Walk(roots[t.name], func(page salvage.Page) { r.noteLostRows(t, page, lost[t.table]) })
	}
	for t, rows := range lost {
		for _, key := range slices.Sorted(maps.Keys(rows)) {
			if r.isParent(t) {
				r.insertStandIn(t, key, rows[key])
			}
		}
	}
	for t, rows := range lost {
		for key, known := range rows {
			r.noteHarm(t.name, key)
			for _, reference := range t.references {
				parent, _ := known[reference.column].(int64)
				r.noteHarm(reference.parent, parent)
			}
		}
	}
}

func (r *rescue) noteLostRows(index *tree, page salvage.Page, lost map[int64]map[string]any) {
	for _, row := range page.Rows {
		key, _ := row.Values[len(row.Values)-1].(int64)
		var kept bool
		r.scan([]any{&kept}, `SELECT 1 FROM `+quoted(index.table.name)+` WHERE rowid = ?`, key)
		if kept || !index.fitsRow(row) {
			continue
		}
		if lost[key] == nil {
			lost[key] = map[string]any{}
		}
		for i, value := range row.Values {
			lost[key][index.columns[i].name] = value
		}
	}
}

func (r *rescue) isParent(t *table) bool {
	return slices.ContainsFunc(r.tables, func(other table) bool {
		return slices.ContainsFunc(other.references, func(to reference) bool { return to.parent == t.name })
	})
}

var emptyValues = map[string]any{"INTEGER": 0, "REAL": 0, "TEXT": "", "BLOB": []byte{}}

func (r *rescue) insertStandIn(t *table, key int64, known map[string]any) {
	names, values := []string{rowid.name}, []any{key}
	for _, c := range t.columns {
		value, isKnown := known[c.name]
		if t.isRowid(c) || !isKnown && (!c.notNull || c.fallback != "") {
			continue
		}
		if !isKnown {
			value = emptyValues[c.kind]
		}
		names = append(names, quoted(c.name))
		values = append(values, value)
	}
	r.insert(t, names, values)
}

// noteHarm follows a row's references up to its session.
func (r *rescue) noteHarm(name string, key int64) {
	if name == "sessions" {
		r.harmed[key] = true
		return
	}
	place := slices.IndexFunc(r.tables, func(t table) bool { return t.name == name })
	if place < 0 { // The damaged file is of a format that did not have this table.
		return
	}
	for _, to := range r.tables[place].references {
		var parent sql.Null[int64]
		r.scan([]any{&parent}, `SELECT `+quoted(to.column)+` FROM `+quoted(name)+` WHERE rowid = ?`, key)
		if parent.Valid && to.parent != name {
			r.noteHarm(to.parent, parent.V)
		}
	}
}

// dropOrphans removes the rows whose parents are lost, and then theirs.
func (r *rescue) dropOrphans() {
	for again := true; again && r.err == nil; {
		again = false
		for _, t := range r.tables {
			for _, to := range t.references {
				action := `DELETE FROM ` + quoted(t.name)
				if to.optional {
					action = `UPDATE ` + quoted(t.name) + ` SET ` + quoted(to.column) + ` = NULL`
				}
				column := quoted(to.column)
				orphan := column + ` NOT NULL AND ` + column + ` NOT IN (SELECT rowid FROM ` + quoted(to.parent) + `)`
				if changed, _ := r.exec(action + ` WHERE ` + orphan); changed > 0 {
					again, r.lostIn[t.name] = true, true
				}
			}
		}
	}
}
