package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/store/transfer"
)

// identitySetting is random, and is in no backup.
const identitySetting = "identity"

// identity tells this store from any other, also from that of a clone of this machine.
func (s *Store) identity(ctx context.Context) (string, error) {
	random, err := setting(ctx, s.db, identitySetting)
	if err == nil && random == "" {
		err = s.change(ctx, "name the store", func(w *script) {
			w.exec(`INSERT OR IGNORE INTO settings VALUES (?, ?)`, identitySetting, rand.Text())
			w.scan([]any{&random}, `SELECT value FROM settings WHERE name = ?`, identitySetting)
		})
	}
	host, _ := os.Hostname()
	return shortHash(random, host), err
}

func shortHash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

// The versions of a run r and of a source o of the session s. A block that changes gets a
// new key, unless it was the latest of all. Its size or its source's stamp changes then.
const (
	versionOfRun = `concat_ws(' ', r.key, r.started_at, r.ended_at, r.status,
		EXISTS (SELECT 1 FROM results WHERE run = r.key))`
	versionOfSource = `concat_ws(' ', o.size, o.modified, o.resumable, o.understood,
		(SELECT concat_ws(' ', sum(key), sum(size)) FROM blocks WHERE session = o.session AND source = o.key),
		(SELECT length(data) FROM requests WHERE source = o.key),
		(SELECT count(*) FROM undone WHERE source = o.key))`
	versionOfSession = `concat_ws(' ', s.native_id, s.title, s.name, s.root, s.cwd, s.account,
		s.updated_at, s.read_at, s.scripted, (SELECT parent FROM links WHERE child = s.id),
		(SELECT group_concat(` + versionOfRun + `) FROM runs r WHERE session = s.key),
		(SELECT group_concat(` + versionOfSource + `) FROM sources o WHERE session = s.key))`
)

// ListForTransfer is the sender's side of [transfer.Sender.List]. It lists this machine's
// own sessions: not those of other machines, nor those that were read from the added homes.
func (s *Store) ListForTransfer(
	ctx context.Context, request transfer.ListRequest, addedHomes []string,
) (transfer.Listing, error) {
	identity, err := s.identity(ctx)
	if err != nil {
		return transfer.Listing{}, err
	}
	foreign, err := onlyFromHomes(ctx, s.db, addedHomes, `true`)
	if err != nil {
		return transfer.Listing{}, during("list the sessions", err)
	}
	type listed struct {
		key int64
		transfer.Listed
	}
	all, err := query(ctx, s.db, func(l *listed) []any {
		return []any{&l.key, &l.ID, &l.Runtime, &l.Root, &l.Dir, &l.Version}
	}, `SELECT key, id, runtime, root, cwd, `+versionOfSession+` FROM sessions s
		WHERE machine = '' AND key NOT IN (SELECT value FROM json_each(?)) ORDER BY key`, asJSON(foreign))
	if err != nil {
		return transfer.Listing{}, during("list the sessions", err)
	}

	buckets := make([][]string, transfer.Buckets)
	for i := range all {
		all[i].Version = shortHash(all[i].ID, all[i].Version)
		bucket := transfer.BucketOf(all[i].ID)
		buckets[bucket] = append(buckets[bucket], all[i].Version)
	}
	listing := transfer.Listing{Identity: identity}
	for i, versions := range buckets {
		listing.Digests = append(listing.Digests, shortHash(append(versions, identity, strconv.Itoa(i))...))
	}
	for _, session := range all {
		digest := listing.Digests[transfer.BucketOf(session.ID)]
		if session.key <= request.After || slices.Contains(request.Digests, digest) {
			continue
		}
		listing.Sessions = append(listing.Sessions, session.Listed)
		if len(listing.Sessions) == transfer.MaxListed {
			listing.Next = session.key
			break
		}
	}
	return listing, nil
}

// onlyFromHomes returns the keys of this machine's sessions s that meet a condition, and
// that Paddock knows only from transcripts in some folders.
func onlyFromHomes(ctx context.Context, db querier, homes []string, condition string, args ...any) ([]int64, error) {
	if len(homes) == 0 {
		return []int64{}, nil
	}
	isForeign := map[int64]bool{}
	var session int64
	var path string
	err := each(ctx, db, []any{&session, &path}, func() bool {
		soFar, seen := isForeign[session]
		isForeign[session] = (soFar || !seen) && folders.Within(path, homes)
		return true
	}, `SELECT s.key, path FROM sessions s JOIN sources ON session = s.key WHERE machine = '' AND path != ''
		AND NOT EXISTS (SELECT 1 FROM runs WHERE session = s.key) AND `+condition, args...)
	keys := []int64{}
	for key, foreign := range isForeign {
		if foreign {
			keys = append(keys, key)
		}
	}
	return keys, err
}
