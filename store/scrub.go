package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/fingerprint"
)

// How long a scrub waits for other programs to let go of the write-ahead log. Writers
// wait as long, so one that nobody has asked for gives up soon, and is tried again.
const (
	askedPatience      = 10 * time.Second
	backgroundPatience = 500 * time.Millisecond
)

type postponed struct{}

// Scrub takes the secrets that have become known out of everything that was stored
// before, so that their bytes are in no file of the data folder. What it could not
// finish stays owed, and the next run or import finishes it.
func (s *Store) Scrub(ctx context.Context) error {
	if ctx.Value(postponed{}) != nil || !s.known.Owed() {
		return nil
	}
	unlock, err := s.lockHistory(ctx, nil)
	if err == nil {
		defer unlock()
		err = s.scrub(ctx, askedPatience)
	}
	if err != nil {
		return fmt.Errorf(`the key is stored, but may still be in the history until "paddock history sync": %w`, err)
	}
	return nil
}

// ScrubOnce lets work store several keys for the price of one [Store.Scrub], at its end.
func (s *Store) ScrubOnce(ctx context.Context, work func(context.Context) error) error {
	err := work(context.WithValue(ctx, postponed{}, true))
	return errors.Join(err, s.Scrub(ctx))
}

// ScrubSoon scrubs in the background, unless an import is going on, which scrubs when it ends.
func (s *Store) ScrubSoon() {
	if !s.known.Owed() {
		return
	}
	s.inBackground(func() {
		lock := flock.New(s.lockPath())
		defer func() { _ = lock.Close() }()
		if locked, _ := lock.TryLock(); locked {
			_ = s.scrub(context.Background(), backgroundPatience) // It stays owed, which the doctor shows.
		}
	})
}

// scrub needs the history's lock. It goes on until nothing is owed, since whoever
// learns of a secret meanwhile leaves it to the holder of the lock.
func (s *Store) scrub(ctx context.Context, patience time.Duration) error {
	for {
		known := s.known.refresh(ctx, s.db)
		owed := slices.DeleteFunc(slices.Clone(known.list.Entries), func(e printEntry) bool { return !e.Owed })
		if len(owed) == 0 {
			return nil
		}
		if err := newScrubber(s, known).run(ctx); err != nil {
			return err
		}
		if err := s.wipe(ctx, patience); err != nil {
			return err
		}
		if err := s.known.change(ctx, func(list *printList, _ *fingerprint.Hasher) {
			for i, e := range list.Entries {
				list.Entries[i].Owed = e.Owed && !slices.ContainsFunc(owed, e.same)
			}
		}); err != nil {
			return err
		}
	}
}

// wipe removes the old pages. SQLite overwrites a row that it deletes, but not the
// copies that it left when it moved the row between pages.
func (s *Store) wipe(ctx context.Context, patience time.Duration) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // It goes back to the pool.
	restore := fmt.Sprintf(`PRAGMA temp_store = memory; PRAGMA busy_timeout = %d`, busyTimeout.Milliseconds())
	defer conn.ExecContext(context.WithoutCancel(ctx), restore) //nolint:errcheck // These can't fail.
	if s.known.refresh(ctx, s.db).list.Vacuum {
		// In memory, the copy would be as large as the database. Its file has no name, and no secret.
		if _, err := conn.ExecContext(ctx, `PRAGMA temp_store = file; VACUUM`); err != nil {
			return err
		}
		if err := s.setVacuum(ctx, false); err != nil {
			return err
		}
	}
	if _, err := conn.ExecContext(ctx, fmt.Sprintf(`PRAGMA busy_timeout = %d`, patience.Milliseconds())); err != nil {
		return err
	}
	var busy, frames, moved int
	if err := conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved); err != nil {
		return err
	}
	if busy != 0 {
		return errors.New("another program is reading the database")
	}
	return nil
}

func (s *Store) setVacuum(ctx context.Context, due bool) error {
	return s.known.change(ctx, func(list *printList, _ *fingerprint.Hasher) { list.Vacuum = due })
}

// A scrubber is one pass over the store.
type scrubber struct {
	store *Store
	// all hides every secret that is owed, and keys only those of the keyring. Keys may be nil.
	all, keys *redact.Redactor
	// mayBeEscaped is set if JSON could spell one of the secrets in another way.
	mayBeEscaped bool
	// changing is called before the first change to the database.
	changing func() error
}

func newScrubber(s *Store, known *recognizer) *scrubber {
	redactorOf := func(set *fingerprint.Set) *redact.Redactor {
		if set == nil {
			return nil
		}
		return redact.Only().With(func(text string, _ bool) (clean, rest string) {
			clean, _ = set.Replace(text, true, func(secret string) string {
				s.known.values.Store(secret, true)
				return redact.Mark
			})
			return s.known.withoutCutSecret(clean), ""
		})
	}
	return &scrubber{
		store:        s,
		all:          redactorOf(known.setOf(func(e printEntry) bool { return e.Owed })),
		keys:         redactorOf(known.setOf(func(e printEntry) bool { return e.Owed && e.Key != "" })),
		mayBeEscaped: known.setOf(func(e printEntry) bool { return e.Owed && !e.IsToken() }) != nil,
		changing:     sync.OnceValue(func() error { return s.setVacuum(context.Background(), true) }),
	}
}

// scrubCopy takes every known secret out of the history in a temporary store. Unlike a
// redactor, it finds the start of one at which a title was cut.
func (s *Store) scrubCopy(ctx context.Context, temporary *Store) error {
	known := *s.known.refresh(ctx, s.db)
	if known.set == nil {
		return nil
	}
	known.list.Entries = slices.Clone(known.list.Entries)
	for i := range known.list.Entries {
		known.list.Entries[i].Owed = true
	}
	x := newScrubber(temporary, &known)
	x.keys = nil
	x.changing = func() error { return nil } // The file is removed afterwards.
	return x.tables(ctx)
}

func (x *scrubber) run(ctx context.Context) error {
	if err := x.tables(ctx); err != nil {
		return err
	}
	return x.files()
}

// tables takes the titles after the messages, which tell it what a title was cut from.
func (x *scrubber) tables(ctx context.Context) error {
	for _, step := range []func(context.Context) error{x.messages, x.blocks, x.columns} {
		if err := transcript.Safely(func() error { return step(ctx) }); err != nil {
			return err
		}
	}
	return nil
}

// oneLine is a secret as it stands in a title.
func oneLine(secret any) string { return strings.Join(strings.Fields(secret.(string)), " ") }

func (x *scrubber) cleanTitle(title string) string {
	title = x.all.String(title)
	x.store.known.values.Range(func(value, _ any) bool {
		if secret := oneLine(value); secret != value {
			title = strings.ReplaceAll(title, secret, redact.Mark)
		}
		return true
	})
	return title
}

// withoutCutSecret hides the start of a secret at the end of a title or a summary.
func (k *Known) withoutCutSecret(text string) string {
	const longest, shortestStart = 1 << 10, 8
	kept, wasCut := strings.CutSuffix(text, "…")
	if !wasCut || len(kept) > longest {
		return text
	}
	start := len(kept)
	k.values.Range(func(value, _ any) bool {
		secret := oneLine(value)
		for i := 0; i < start && i <= len(kept)-shortestStart; i++ {
			if strings.HasPrefix(secret, kept[i:]) {
				start = i
			}
		}
		return true
	})
	if start == len(kept) {
		return text
	}
	return kept[:start] + redact.Mark + "…"
}
