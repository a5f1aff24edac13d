package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/store/transfer"
)

// The most that one call of [Store.Receive] takes. A history that is larger still is
// completed by the next.
const (
	maxReceivedPages = 50
	maxReceivedBytes = 16 << 30
)

var errTooMuch = errors.New("it has more history than one sync takes: sync again for the rest")

// An Intake says what to take from another machine.
type Intake struct {
	// Machine is its name here.
	Machine string
	// ExcludedRuntimes and ExcludedFolders keep sessions out.
	ExcludedRuntimes, ExcludedFolders []string
	// AddedHomes are the folders in which this machine reads other machines' transcripts.
	// A session that it knows only from there becomes the sender's.
	AddedHomes []string
	// Progress, which may be nil, is told how many of the changed sessions are in.
	Progress func(done, total int)
}

func (in Intake) excludes(runtime, root, dir string) bool {
	return slices.Contains(in.ExcludedRuntimes, runtime) ||
		folders.Within(root, in.ExcludedFolders) || folders.Within(dir, in.ExcludedFolders)
}

// Received says what came of [Store.Receive].
type Received struct {
	// Changed counts the sessions that were new or had changed.
	Changed int
	// Refused counts the sessions that could not be taken in, and Refusal says why for the first.
	Refused int
	Refusal error
	// IsThisMachine is set if the sender has this very store. Nothing was taken then.
	IsThisMachine bool
}

// A receiver carries out one [Store.Receive].
type receiver struct {
	store  *Store
	sender transfer.Sender
	Intake
	Received
	peer peer
	// digests are stored at the end. That of a bucket with a refused session is blank.
	digests []string
	bytes   int64
}

// Receive takes in what is new in another machine's history. Each reply is committed with its
// cursors, so after a kill or a cut the next call misses and repeats nothing. It holds no
// lock while it waits for the sender. What a sender no longer has stays here.
//
// The sender is not trusted. It can add only to its own sessions, and they get the machine's
// name from the intake. No setting, rule, pick or queued message comes with them.
func (s *Store) Receive(ctx context.Context, sender transfer.Sender, intake Intake) (Received, error) {
	r := &receiver{store: s, sender: sender, Intake: intake}
	err := r.run(ctx)
	return r.Received, err
}

func (r *receiver) run(ctx context.Context) error {
	ownIdentity, err := r.store.identity(ctx)
	if err != nil {
		return err
	}
	var request transfer.ListRequest
	if _, err := scan(ctx, r.store.db, []any{fromJSON{&request.Digests}},
		`SELECT digests FROM machine_histories WHERE machine = ?`, r.Machine); err != nil {
		return during("read how far the machine was synced", err)
	}
	for page := range maxReceivedPages {
		listing, err := r.sender.List(ctx, request)
		if err == nil {
			err = listing.Check(request)
		}
		if err != nil {
			return err
		}
		if listing.Identity == ownIdentity {
			r.IsThisMachine = true
			return nil
		}
		if page == 0 {
			r.digests = listing.Digests
			if r.peer, err = r.store.meet(ctx, r.Machine, listing.Identity); err != nil {
				return err
			}
		}
		if err := r.fetchAll(ctx, listing.Sessions); err != nil {
			return err
		}
		if listing.Next == 0 {
			digests, _ := json.Marshal(r.digests)
			return r.store.exec(ctx, "note the machine's sync",
				`UPDATE machine_histories SET digests = ?, synced_at = ? WHERE machine = ?`,
				string(digests), now(), r.Machine)
		}
		request.After = listing.Next
	}
	return errTooMuch
}

// An awaited is a listed session that has yet to be taken in.
type awaited struct {
	transfer.Listed
	// stored is its row of machine_cursors when it was asked for.
	stored  string
	cursor  receivedCursor
	excerpt *transfer.Excerpt
	done    bool
}

// A receivedCursor is the sender's cursor of a session, with where each of its sources stands here.
type receivedCursor struct {
	Sender  string
	Sources map[int64]receivedSource `json:",omitempty"`
}

func (r *receiver) fetchAll(ctx context.Context, listed []transfer.Listed) error {
	queue, err := r.changed(ctx, listed)
	total := len(queue)
	for len(queue) > 0 && err == nil {
		if r.bytes > maxReceivedBytes {
			return errTooMuch
		}
		if r.Progress != nil && r.bytes > 0 {
			r.Progress(total-len(queue), total)
		}
		err = r.fetch(ctx, queue[:min(len(queue), transfer.MaxWants)])
		queue = slices.DeleteFunc(queue, func(a *awaited) bool { return a.done })
	}
	return err
}

// changed leaves out the sessions that are here as they are listed, are excluded, or were deleted.
func (r *receiver) changed(ctx context.Context, listed []transfer.Listed) (queue []*awaited, _ error) {
	if len(listed) == 0 {
		return nil, nil
	}
	const deleted = "deleted"
	versions := map[string]string{}
	var id, version string
	if err := each(ctx, r.store.db, []any{&id, &version}, func() bool {
		versions[id] = version
		return true
	}, `SELECT far_id, version FROM machine_cursors WHERE identity = ?
		UNION ALL SELECT far_id, ? FROM far_sessions WHERE deleted AND machine IN (SELECT value FROM json_each(?))`,
		r.peer.identity, deleted, r.peer.names); err != nil {
		return nil, during("read how far the machine was synced", err)
	}
	for _, session := range listed {
		isNew := versions[session.ID] != session.Version && versions[session.ID] != deleted
		if err := session.Check(); err != nil {
			r.refuse(session.ID, err)
		} else if isNew && !r.excludes(session.Runtime, session.Root, session.Dir) {
			queue = append(queue, &awaited{Listed: session})
		}
	}
	return queue, nil
}

func (r *receiver) refuse(sessionID string, cause error) {
	r.digests[transfer.BucketOf(sessionID)] = ""
	r.Refused++
	if r.Refusal == nil {
		r.Refusal = fmt.Errorf("%.80q: %w", sessionID, cause)
	}
}

const storedCursor = `SELECT cursor FROM machine_cursors WHERE far_id = ? AND identity = ?`

// fetch asks once, and commits the reply.
func (r *receiver) fetch(ctx context.Context, sessions []*awaited) error {
	var wants []transfer.Want
	for size := 0; len(wants) < len(sessions) && size < transfer.ReplyBytes; {
		a := sessions[len(wants)]
		*a = awaited{Listed: a.Listed}
		if _, err := scan(ctx, r.store.db, []any{&a.stored}, storedCursor, a.ID, r.peer.identity); err != nil {
			return during("read how far the machine was synced", err)
		}
		_ = json.Unmarshal([]byte(a.stored), &a.cursor) // Without one, all is sent.
		wants = append(wants, transfer.Want{ID: a.ID, Cursor: a.cursor.Sender})
		size += len(a.cursor.Sender)
	}
	excerpts, err := r.sender.Fetch(ctx, wants)
	if err != nil {
		return err
	}
	if len(excerpts) == 0 || len(excerpts) > len(wants) {
		return errors.New("it did not send the sessions that were asked for")
	}
	var meter transfer.Meter
	for i := range excerpts {
		a := sessions[i]
		err := excerpts[i].Unpack(a.Listed, &meter)
		if err == nil {
			err = checkRuns(excerpts[i].Runs)
		}
		if err != nil {
			r.refuse(a.ID, err)
		}
		a.done = err != nil || excerpts[i].Session == nil
		if !a.done {
			a.excerpt = &excerpts[i]
		}
	}
	r.bytes += int64(max(meter.Bytes, transfer.ReplyBytes)) // Empty replies must come to an end too.
	return r.commit(ctx, sessions[:len(excerpts)])
}

// commit redacts under the history's lock, so that a secret which becomes known meanwhile
// is scrubbed afterwards.
func (r *receiver) commit(ctx context.Context, sessions []*awaited) error {
	unlock, err := r.store.lockHistory(ctx, nil)
	if err != nil {
		return err
	}
	defer unlock()
	defer r.store.scrub(ctx, backgroundPatience) //nolint:errcheck // It stays owed.
	r.store.known.refresh(ctx, r.store.db)
	redactor := r.store.known.Redactor()
	for _, a := range sessions {
		if a.excerpt != nil {
			redactExcerpt(a.excerpt, redactor)
		}
	}
	return r.store.change(ctx, "take in the machine's history", func(w *script) {
		for _, a := range sessions {
			if a.excerpt != nil {
				r.write(w, a)
			}
			a.excerpt = nil
		}
	})
}

// write leaves the session to be asked for again if another sync has moved its cursor.
func (r *receiver) write(w *script, a *awaited) {
	var stored string
	w.scan([]any{&stored}, storedCursor, a.ID, r.peer.identity)
	if stored != a.stored {
		return
	}
	writer := &excerptWriter{script: w, peer: r.peer, intake: r.Intake, Excerpt: a.excerpt, cursor: a.cursor}
	a.done = writer.write()
	version := ""
	if a.done {
		version = a.Version
	}
	if a.done && writer.session != 0 {
		r.Changed++
	}
	cursor, _ := json.Marshal(writer.cursor)
	w.exec(`INSERT OR REPLACE INTO machine_cursors VALUES (?, ?, ?, ?)`, r.peer.identity, a.ID, version, string(cursor))
}
