package store

import (
	"bytes"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/store/internal/pack"
	"github.com/paddock-app/paddock/store/internal/salvage"
)

// A tree is a table or an index, as it lies in a file.
type tree struct {
	name    string
	table   *table
	isIndex bool
	// columns are in the order of a record. An index has the rowid too.
	columns []column
	// broken is set if a page or a row of it could not be read.
	broken bool
}

// rowid stands for a row's number where a column is expected.
var rowid = column{name: "rowid", kind: "INTEGER"}

// A rescue copies the rows of a damaged file into an empty database of the same format.
// It goes by that database's schema alone.
type rescue struct {
	*script
	file   *salvage.File
	tables []table
	trees  []*tree
	// lostIn has the tables that have lost something, and harmed the keys of the sessions that have.
	lostIn map[string]bool
	harmed map[int64]bool
}

func (r *rescue) copyRows() {
	r.tables, r.err = readSchema(r.ctx, r.tx)
	r.findTrees()
	roots := r.findRoots()
	for _, t := range r.trees {
		t.broken = !r.file.Walk(roots[t.name], func(page salvage.Page) {
			if !t.isIndex {
				r.keep(t, page)
			}
		})
	}
	r.file.Strays(func(page salvage.Page) {
		if t := r.ownerOf(page); t != nil && !t.isIndex {
			r.keep(t, page)
		}
	})
	for _, t := range r.trees {
		if t.broken && !t.isIndex {
			r.lostIn[t.name] = true
		}
	}
	r.rebuildFromIndexes(roots)
	r.dropOrphans()
}

func (r *rescue) findTrees() {
	for i := range r.tables {
		t := &r.tables[i]
		if t.hasRowid {
			r.trees = append(r.trees, &tree{name: t.name, table: t, columns: t.columns})
		}
		var index string
		var isKey bool
		first := len(r.trees)
		r.each([]any{&index, &isKey}, func() {
			r.trees = append(r.trees, &tree{name: index, table: t, isIndex: t.hasRowid || !isKey})
		}, `SELECT name, origin = 'pk' FROM pragma_index_list(?)`, t.name)
		for _, found := range r.trees[first:] {
			var place int
			r.each([]any{&place}, func() {
				c := rowid
				if place >= 0 {
					c = t.columns[place]
				}
				found.columns = append(found.columns, c)
			}, `SELECT cid FROM pragma_index_xinfo(?) ORDER BY seqno`, found.name)
			if !found.isIndex { // Without rowids, the table is its primary key's index.
				found.name = t.name
			}
		}
	}
}

// findRoots reads the damaged file's own schema, which starts on its first page.
func (r *rescue) findRoots() map[string]uint32 {
	roots := map[string]uint32{}
	note := func(page salvage.Page) {
		for _, row := range page.Rows {
			if len(row.Values) != 5 || row.Values[0] != "table" && row.Values[0] != "index" {
				return
			}
			name, _ := row.Values[1].(string)
			root, _ := row.Values[3].(int64)
			roots[name] = uint32(root) //nolint:gosec // A walk checks it.
		}
	}
	if !r.file.Walk(1, note) {
		r.file.Strays(note)
	}
	return roots
}

// ownerOf finds the one broken tree into which a stray page's rows fit.
func (r *rescue) ownerOf(page salvage.Page) *tree {
	owners := slices.DeleteFunc(slices.Clone(r.trees), func(t *tree) bool { return !t.broken || !t.fits(page) })
	// Rows from before a column was added are shorter, but a row of the full length is likelier.
	values := page.Rows[0].Values
	full := slices.DeleteFunc(slices.Clone(owners), func(t *tree) bool { return len(t.columns) != len(values) })
	if len(full) > 0 {
		owners = full
	}
	if len(owners) == 1 {
		return owners[0]
	}
	data, _ := values[len(values)-1].([]byte)
	for _, t := range owners {
		if proves, ok := proofs[t.name]; ok && len(data) > 0 && proves(data) {
			return t
		}
	}
	return nil
}

// proofs tell apart the tables that are a key and a blob.
var proofs = map[string]func(data []byte) bool{
	"block_data": func(data []byte) bool {
		_, err := pack.Inflate(nil, data)
		return err == nil
	},
	"requests": func(data []byte) bool { return bytes.Equal(pack.Requests(pack.AppendRequests(nil, data)), data) },
}

func (t *tree) fits(page salvage.Page) bool {
	if page.HasRowids != (t.table.hasRowid && !t.isIndex) {
		return false
	}
	return !slices.ContainsFunc(page.Rows, func(row salvage.Row) bool { return !t.fitsRow(row) })
}

func (t *tree) fitsRow(row salvage.Row) bool {
	if len(row.Values) > len(t.columns) || t.isIndex && len(row.Values) < len(t.columns) {
		return false
	}
	for i, c := range t.columns {
		switch {
		case i >= len(row.Values):
			if c.notNull && c.fallback == "" {
				return false
			}
		case !t.isIndex && t.table.isRowid(c):
			if row.Values[i] != nil {
				return false
			}
		case !c.takes(row.Values[i]):
			return false
		}
	}
	return true
}

// isRowid reports whether a column is another name for the rowid.
func (t *table) isRowid(c column) bool {
	hasSecond := slices.ContainsFunc(t.columns, func(other column) bool { return other.placeInKey > 1 })
	return t.hasRowid && c.placeInKey == 1 && c.kind == "INTEGER" && !hasSecond
}

func (c column) takes(value any) bool {
	switch value.(type) {
	case nil:
		return !c.notNull
	case int64:
		return c.kind == "INTEGER" || c.kind == "REAL"
	case float64:
		return c.kind == "REAL"
	case string:
		return c.kind == "TEXT"
	default:
		return c.kind == "BLOB"
	}
}

// keep inserts a page's rows.
func (r *rescue) keep(t *tree, page salvage.Page) {
	for _, row := range page.Rows {
		if page.HasRowids != t.table.hasRowid || !t.fitsRow(row) {
			r.lostIn[t.name] = true
			continue
		}
		names, values := []string{}, []any{}
		if page.HasRowids {
			names = append(names, rowid.name)
			values = append(values, row.Rowid)
		}
		for i, value := range row.Values {
			if !t.table.isRowid(t.columns[i]) {
				names = append(names, quoted(t.columns[i].name))
				values = append(values, value)
			}
		}
		if !r.insert(t.table, names, values) {
			r.lostIn[t.name] = true
		}
	}
}

// insert reports whether the row broke no constraint.
func (r *rescue) insert(t *table, names []string, values []any) bool {
	marks := strings.Repeat(", ?", len(names))[2:]
	target := quoted(t.name) + ` (` + strings.Join(names, ", ") + `)`
	added, _ := r.exec(`INSERT OR IGNORE INTO `+target+` VALUES (`+marks+`)`, values...)
	return added > 0
}
