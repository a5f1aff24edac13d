package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock-app/paddock/store/internal/fingerprint"
)

const (
	// printsSetting holds a printList.
	printsSetting = "secrets.fingerprints"
	// saltFile is beside the database and not in it, so that a copy of the database
	// can't be used to test guesses of a secret.
	saltFile = "paddock.salt"
)

// A printList is what is stored of the known secrets.
type printList struct {
	// Salt is the id of the salt. Without that salt the entries count for nothing.
	Salt    string       `json:"salt"`
	Entries []printEntry `json:"entries"`
	// Vacuum is set while unused parts of the database file may hold a secret.
	Vacuum bool `json:"vacuum,omitempty"`
}

type printEntry struct {
	fingerprint.Print
	// Key is the name in the keyring, or "" for a variable.
	Key       string    `json:"key,omitempty"`
	LearnedAt time.Time `json:"learnedAt"`
	// Owed is set until the secret has been taken out of what was stored before.
	Owed bool `json:"owed,omitempty"`
}

func (e printEntry) same(other printEntry) bool {
	return e.Key == other.Key && e.Sum == other.Sum && e.LearnedAt.Equal(other.LearnedAt)
}

func (e printEntry) expired() bool {
	return e.Key == "" && !e.Owed && time.Since(e.LearnedAt) > variableLife
}

// addVariable makes a variable the latest. Only a new one is owed a scrub.
func (l *printList) addVariable(variable fingerprint.Print) {
	entry := printEntry{Print: variable, LearnedAt: time.Now().UTC(), Owed: true}
	if i := slices.IndexFunc(l.Entries, func(e printEntry) bool { return e.Sum == variable.Sum }); i >= 0 {
		if l.Entries[i].Key != "" {
			return
		}
		entry.Owed = l.Entries[i].Owed
		l.Entries = slices.Delete(l.Entries, i, i+1)
	}
	l.Entries = append(l.Entries, entry)
}

// prune drops the variables that are too old or too many.
func (l *printList) prune() {
	variables := 0
	for i, e := range slices.Backward(l.Entries) {
		if e.Key == "" {
			variables++
		}
		if e.expired() || e.Key == "" && !e.Owed && variables > maxVariables {
			l.Entries = slices.Delete(l.Entries, i, i+1)
		}
	}
}

// A recognizer is one reading of the list. Its set is nil if that is empty.
type recognizer struct {
	doc    string
	list   printList
	hasher *fingerprint.Hasher
	set    *fingerprint.Set
}

// hasLately is false for a variable that is due to be renewed.
func (r *recognizer) hasLately(value string) bool {
	if r.hasher == nil {
		return false
	}
	sum := r.hasher.Print(value).Sum
	return slices.ContainsFunc(r.list.Entries, func(e printEntry) bool {
		return e.Sum == sum && (e.Key != "" || time.Since(e.LearnedAt) < renewAfter)
	})
}

func (r *recognizer) setOf(pick func(printEntry) bool) *fingerprint.Set {
	var prints []fingerprint.Print
	for _, e := range r.list.Entries {
		if pick(e) {
			prints = append(prints, e.Print)
		}
	}
	if len(prints) == 0 {
		return nil
	}
	return r.hasher.Set(prints)
}

func (k *Known) recent() *recognizer {
	if checked := k.checked.Load(); checked != nil && time.Since(*checked) < refreshEvery {
		return k.current.Load()
	}
	return k.refresh(context.Background(), k.store.db)
}

// refresh keeps what it had if the database can't be read.
func (k *Known) refresh(ctx context.Context, db querier) *recognizer {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.current.CompareAndSwap(nil, &recognizer{})
	doc, err := setting(context.WithoutCancel(ctx), db, printsSetting)
	if err == nil && doc != k.current.Load().doc {
		hasher, _ := k.readSalt() // Without it, no key counts as known, which runs and imports report.
		r := &recognizer{doc: doc, list: decodePrints(doc, hasher), hasher: hasher}
		r.set = r.setOf(func(printEntry) bool { return true })
		k.current.Store(r)
	}
	k.checked.Store(new(time.Now()))
	return k.current.Load()
}

func decodePrints(doc string, hasher *fingerprint.Hasher) (list printList) {
	if hasher == nil || json.Unmarshal([]byte(doc), &list) != nil || list.Salt != hasher.ID() {
		return printList{}
	}
	list.Entries = slices.DeleteFunc(list.Entries, printEntry.expired)
	return list
}

func (k *Known) saltPath() string { return filepath.Join(filepath.Dir(k.store.path), saltFile) }

// readSalt takes a file that was cut short for none.
func (k *Known) readSalt() (*fingerprint.Hasher, error) {
	salt, err := os.ReadFile(k.saltPath())
	if err != nil {
		return nil, err
	}
	if len(salt) != 32 {
		return nil, fs.ErrNotExist
	}
	return fingerprint.NewHasher([32]byte(salt)), nil
}

// change edits the list. The database's lock also keeps two processes from each making a salt.
func (k *Known) change(ctx context.Context, edit func(*printList, *fingerprint.Hasher)) error {
	defer k.refresh(ctx, k.store.db)
	return k.store.write(ctx, "save the fingerprints of secrets", func(tx *sql.Tx) error {
		hasher, err := k.readSalt()
		if errors.Is(err, fs.ErrNotExist) {
			var salt [32]byte
			_, _ = rand.Read(salt[:]) // It never fails.
			hasher = fingerprint.NewHasher(salt)
			err = os.WriteFile(k.saltPath(), salt[:], 0o600)
		}
		if err != nil {
			return err
		}
		doc, err := setting(ctx, tx, printsSetting)
		if err != nil {
			return err
		}
		list := decodePrints(doc, hasher)
		list.Salt = hasher.ID()
		edit(&list, hasher)
		changed, _ := json.Marshal(list)
		_, err = tx.ExecContext(ctx, `INSERT OR REPLACE INTO settings VALUES (?, ?)`, printsSetting, string(changed))
		return err
	})
}
