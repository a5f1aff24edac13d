package store

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/paddock-app/paddock/store/internal/pack"
)

// ErrDamaged means that the database is not what was stored. [IsDamage] also knows
// SQLite's own errors.
var ErrDamaged = pack.ErrDamaged

// IsDamage reports whether an error comes from damage to a database. It goes by SQLite's
// words, since the driver has no error type in a build without cgo.
func IsDamage(err error) bool {
	if err == nil {
		return false
	}
	for _, words := range []string{
		"file is not a database", "disk image is malformed", "malformed database schema", "unsupported file format",
	} {
		if strings.Contains(err.Error(), words) {
			return true
		}
	}
	return errors.Is(err, ErrDamaged)
}

// damageMark is the path of an empty file that says that damage has been met. It spares
// the doctor a check of a large store.
func (s *Store) damageMark() string { return s.path + ".damaged" }

// noteDamage is [IsDamage], and leaves the mark.
func (s *Store) noteDamage(err error) bool {
	if !IsDamage(err) {
		return false
	}
	_ = os.WriteFile(s.damageMark(), nil, 0o600) // The folder may be read-only.
	return true
}

var tableContents = map[string]string{
	"sessions":        "the titles, names, stars and rules of sessions",
	"runs":            "the records of runs",
	"messages":        "the messages of runs",
	"chunks":          "the text of runs",
	"images":          "images",
	"usage":           "the usage of runs",
	"process_trees":   "the list of running processes",
	"trusted_folders": "the trusted folders",
	"saved":           "saved agents, projects, APIs, transforms, rules, key names and excluded sources",
	"settings":        "settings, drafts and refusals of trust",
	"links":           "the links between sessions",
	"sources":         "the list of transcripts",
	"requests":        "imported usage",
	"deleted":         "the list of deleted sessions",
	"blocks":          "the list of imported messages",
	"block_data":      "imported messages",
	"undone":          "the marks on turns that were taken back",
	"filter":          "the search index",
}

// contentsOf says in a user's words what a table has.
func contentsOf(table string) string {
	return cmp.Or(tableContents[table], "Paddock's own records ("+table+")")
}
