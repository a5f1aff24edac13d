package store

import (
	"cmp"
	"os"
)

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
	"trusted_folders": "the trusted folders", // Up to format 3, which a repair may meet.
	"trust":           "the trusted and the refused folders",
	"picks":           "the agents, models and APIs chosen for sessions",
	"queued":          "queued messages",
	"results":         "the results of runs",
	"quotas":          "the usage limits last seen",
	"saved":           "saved agents, projects, APIs, transforms, rules, key names and excluded sources",
	"settings":        "settings and drafts",
	"links":           "the links between sessions",
	"sources":         "the list of transcripts",
	"requests":        "imported usage",
	"deleted":         "the list of deleted sessions",
	"blocks":          "the list of imported messages",
	"block_data":      "imported messages",
	"undone":          "the marks on turns that were taken back",
	"filter":          "the search index",

	"comparisons":        "comparisons",
	"comparison_entries": "the results of comparisons",
}

// contentsOf says in a user's words what a table has.
func contentsOf(table string) string {
	return cmp.Or(tableContents[table], "Paddock's own records ("+table+")")
}
