package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/paddock-app/paddock/internal/redact"
)

// Restored says what a restore has added to the history.
type Restored struct {
	// NewSessions were not here. ExtendedSessions were, and got more messages.
	NewSessions      int `json:"newSessions"`
	ExtendedSessions int `json:"extendedSessions"`
	// Undeleted are those of the new sessions that had been deleted here.
	Undeleted []Named `json:"undeleted"`
	// OtherNames has the backup's names for sessions that have another here.
	OtherNames []Named `json:"otherNames"`
	// SessionRules counts the sessions' rules that allow something. They were left out.
	SessionRules int `json:"sessionRules"`
}

// A Thing is a saved thing, or is of one of the two kinds below.
type Thing struct {
	Kind, Name string
	// Value is a saved thing's JSON, or a setting's text.
	Value string
}

// The kinds of [Thing] that are not saved things, and those saved things that the store keeps itself.
const (
	SettingKind = "setting"
	TrustKind   = "trusted folder"
	RulesKind   = projectRules
)

// A Chooser returns those of a backup's things that are to be restored. None replaces
// one that is here, and no trusted folder is ever added.
type Chooser func(ctx context.Context, theirs, ours []Thing) []Thing

// Restore merges a backup, or a database of any format with its log, into the store in
// one transaction. It only reads that file, and adds nothing that is here already. A file
// that it refuses gives an error that is about the user's input.
func (s *Store) Restore(ctx context.Context, path string, choose Chooser) (Restored, error) {
	unlock, err := s.lockHistory(ctx, nil)
	if err != nil {
		return Restored{}, err
	}
	defer unlock()
	from, err := s.openBackup(ctx, path)
	if err != nil {
		return Restored{}, err
	}
	defer from.discard()
	theirs, theirErr := from.things(ctx)
	ours, ourErr := s.things(ctx)
	ourFiles, filesErr := s.fileThings()
	if err := errors.Join(theirErr, ourErr, filesErr); err != nil {
		return Restored{}, err
	}
	chosen := choose(ctx, theirs, append(ours, ourFiles...))
	if err := s.scrubCopy(ctx, from); err != nil {
		return Restored{}, err
	}
	var report Restored
	if err := s.write(ctx, "restore the backup", func(tx *sql.Tx) error {
		m := newRestorer(newScript(ctx, tx), from.db, s.known.Redactor())
		m.giveWayToRuns(busyTimeout / 2)
		m.addThings(chosen, redact.Only().With(s.known.Mask))
		m.addSessions()
		m.addRefusals()
		m.addQuotas()
		m.addComparisons()
		report = m.report
		return m.err
	}); err != nil {
		return Restored{}, err
	}
	_ = s.scrub(ctx, askedPatience) // Choose may have learned of keys. What is not done stays owed.
	return report, s.unpackFiles(ctx)
}

// things has no fingerprint and no process tree.
func (s *Store) things(ctx context.Context) ([]Thing, error) {
	return query(ctx, s.db, func(t *Thing) []any { return []any{&t.Kind, &t.Name, &t.Value} }, `
		SELECT kind, name, doc FROM saved
		UNION ALL SELECT ?, name, value FROM settings WHERE NOT (`+notInBackup["settings"]+`)
		UNION ALL SELECT ?, path, '' FROM trust WHERE trusted ORDER BY 1, 2`, SettingKind, TrustKind)
}

// addThings takes only known secrets out, since what merely looks like one may be meant.
func (m *restorer) addThings(things []Thing, known *redact.Redactor) {
	cleaner := &scrubber{keys: known}
	for _, thing := range things {
		switch {
		case thing.Kind == TrustKind, known.String(thing.Name) != thing.Name:
		case thing.Kind == SettingKind:
			m.exec(`INSERT OR IGNORE INTO settings VALUES (?, ?)`, thing.Name, redactValue(known, thing.Value))
		default:
			m.exec(`INSERT OR IGNORE INTO saved VALUES (?, ?, ?, ?)`,
				thing.Kind, thing.Name, cleaner.cleanSaved(thing.Value), now())
		}
	}
}
