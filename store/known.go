package store

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/store/internal/fingerprint"
)

const (
	// refreshEvery is how soon a running program hides a key that another has stored.
	// What it writes to the store is checked against the latest keys in any case.
	refreshEvery = 100 * time.Millisecond
	// Variables change, and nobody removes them, so their prints are bounded in time and number.
	variableLife = 30 * 24 * time.Hour
	maxVariables = 100
	// The life of a variable that is still in use starts again, at most this often.
	renewAfter = 24 * time.Hour
)

// Known is the one owner of what Paddock knows of secrets: the keys in the keyring,
// and the secrets that runs and imports have had. It recognises them by their
// fingerprints, so it never opens the keyring. Every text that the store is given
// passes through it. It is safe for concurrent use.
type Known struct {
	store *Store
	// mu keeps an older reading from replacing a newer one.
	mu      sync.Mutex
	current atomic.Pointer[recognizer]
	checked atomic.Pointer[time.Time]
	// values are those that this process has learned, which let a scrub find one that was cut short.
	values sync.Map
}

// Known returns the store's knowledge of secrets.
func (s *Store) Known() *Known { return s.known }

// Mask implements [redact.Mask].
func (k *Known) Mask(text string, final bool) (clean, rest string) {
	return k.recent().set.Replace(text, final, func(string) string { return redact.Mark })
}

func (k *Known) mask(text string) string {
	clean, _ := k.Mask(text, true)
	return clean
}

// MaskJSON hides the known secrets in the strings of a valid JSON document. Shapes stay.
func (k *Known) MaskJSON(doc []byte) []byte {
	if k.recent().set == nil {
		return doc
	}
	return redact.Only().With(k.Mask).JSON(doc)
}

// Holds reports whether text has a known secret in it. Shapes do not count.
func (k *Known) Holds(text string) bool { return k.mask(text) != text }

// HoldsJSON is Holds for the strings of a valid JSON document.
func (k *Known) HoldsJSON(doc json.RawMessage) bool { return !bytes.Equal(k.MaskJSON(doc), doc) }

// Redactor hides the known secrets, those in this process's environment, and
// whatever has the shape of one.
func (k *Known) Redactor() *redact.Redactor { return k.redactorFor(os.Environ()) }

func (k *Known) redactorFor(env []string) *redact.Redactor {
	return redact.New(redact.FromEnv(env)...).With(k.Mask)
}

// Learn remembers the secrets of a run. Those that are new are taken out of what is
// stored in the background, which [Store.Close] waits for.
func (k *Known) Learn(ctx context.Context, values []string) error {
	err := k.learnVariables(ctx, values)
	k.store.ScrubSoon()
	return err
}

func (k *Known) learnVariables(ctx context.Context, values []string) error {
	latest := k.refresh(ctx, k.store.db)
	var fresh []string
	for _, value := range values {
		value = strings.TrimSpace(value)
		if !latest.hasLately(value) && recognizable(value) && !mayBeAName(value) {
			fresh = append(fresh, value)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	return k.change(ctx, func(list *printList, hasher *fingerprint.Hasher) {
		for _, value := range fresh[:min(len(fresh), maxVariables)] {
			k.values.Store(value, true)
			list.addVariable(hasher.Print(value))
		}
		list.prune()
	})
}

// recognizable reports whether a value is a secret wherever it stands. An ordinary
// word is not, and to take it out of the history would destroy text for good.
func recognizable(value string) bool {
	return len(redact.FromEnv([]string{"A_SECRET=" + value})) > 0 && redact.Only(value).String(value) != value
}

// mayBeAName holds for a variable such as DB_PASSWORD=shop_development, whose value is
// often the name of the database too. Only its own runs hide it.
func mayBeAName(value string) bool {
	return len(value) < 20 && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz_-.") == ""
}

// LearnKey remembers the value that a key has had in the keyring since storedAt. If it
// is new, it stays in what is stored until [Store.Scrub], the next run or the next import.
func (k *Known) LearnKey(ctx context.Context, name string, storedAt time.Time, value string) error {
	value = strings.TrimSpace(value)
	if !recognizable(value) {
		value = ""
	}
	entryOf := func(hasher *fingerprint.Hasher) printEntry {
		entry := printEntry{Key: name, LearnedAt: storedAt}
		if value != "" {
			entry.Print, entry.Owed = hasher.Print(value), true
		}
		return entry
	}
	latest := k.refresh(ctx, k.store.db)
	if latest.hasher != nil && slices.ContainsFunc(latest.list.Entries, entryOf(latest.hasher).same) {
		return nil
	}
	k.values.Store(value, true)
	return k.change(ctx, func(list *printList, hasher *fingerprint.Hasher) {
		entry := entryOf(hasher)
		// The value that it replaces may still be valid, and is remembered like a variable.
		for i, old := range list.Entries {
			if old.Key == name {
				list.Entries[i].Key, list.Entries[i].LearnedAt = "", time.Now().UTC()
			}
		}
		list.Entries = slices.DeleteFunc(list.Entries, func(e printEntry) bool {
			return e.Key == "" && (e.Sum == entry.Sum || e.Length == 0)
		})
		list.Entries = append(list.Entries, entry)
		list.Vacuum = list.Vacuum || entry.Owed
		list.prune()
	})
}

// HasKey reports whether LearnKey was given the value that a key has had since storedAt.
func (k *Known) HasKey(name string, storedAt time.Time) bool {
	return slices.ContainsFunc(k.recent().list.Entries, func(e printEntry) bool {
		return e.Key == name && e.LearnedAt.Equal(storedAt)
	})
}

// ForgetKey stops hiding a key's value, which may have been stored by mistake.
func (k *Known) ForgetKey(ctx context.Context, name string) error {
	isKey := func(e printEntry) bool { return e.Key == name }
	if !slices.ContainsFunc(k.refresh(ctx, k.store.db).list.Entries, isKey) {
		return nil
	}
	return k.change(ctx, func(list *printList, _ *fingerprint.Hasher) {
		list.Entries = slices.DeleteFunc(list.Entries, isKey)
	})
}

// Owed reports whether a known secret has yet to be taken out of what is stored.
func (k *Known) Owed() bool {
	return slices.ContainsFunc(k.recent().list.Entries, func(e printEntry) bool { return e.Owed })
}
