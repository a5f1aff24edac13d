package store

import (
	"context"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/importer"
)

// An archive is the store's side of one import.
type archive struct {
	*Store
	redactor   func() *redact.Redactor
	addedHomes []string
	// writing has the jobs of which some pieces, but not all, have been written.
	writing map[*importer.Job]*job
}

var _ importer.Archive = (*archive)(nil)

// A job is a source that is being written, with what the writer keeps from one piece to the next.
type job struct {
	importer.Job
	// postponed is set if it is left for the next import.
	postponed bool
	// understood is set once a piece has had anything in it.
	understood bool
	// isReceived is set if it is passed over, since its machine sends it.
	isReceived bool
	merger     *merger
}

// A piece is one that is being written.
type piece struct {
	*importer.Piece
	job *job
	// prompt is the first of the user's.
	prompt prompt
	// restored is set if it comes from another store, where origin may be that of its block.
	restored bool
	origin   int64
}

func newPiece(read *importer.Piece, j *job) *piece {
	p := &piece{Piece: read, job: j}
	if read.Prompt != nil {
		p.prompt = promptOf(*read.Prompt)
	}
	return p
}

func (a *archive) Known(ctx context.Context, agent string) (sources, copies []importer.Known, err error) {
	fileFields := func(k *importer.Known) []any {
		return []any{&k.Key, &k.Name, &k.Path, &k.Stamp.Size, &k.Stamp.Modified}
	}
	sourceFields := func(k *importer.Known) []any {
		return append(fileFields(k), &k.Checksum, &k.Resumable, &k.Outdated, &k.Excluded)
	}
	sources, err = query(ctx, a.db, sourceFields, `SELECT key, name, path, size, modified,
		title, resumable, outdated, problem = ? FROM sources WHERE runtime = ?`, excludedMark, agent)
	if err == nil {
		copies, err = query(ctx, a.db, fileFields, `SELECT c.rowid, name, c.path, c.size, c.modified
			FROM copies c CROSS JOIN sources ON key = source WHERE runtime = ?`, agent)
	}
	return sources, copies, during("list the imported transcripts", err)
}

// Cursor takes one that can't be read for none.
func (a *archive) Cursor(ctx context.Context, source int64) (cursor []byte) {
	_, _ = scan(ctx, a.db, []any{&cursor}, `SELECT cursor FROM cursors WHERE source = ?`, source)
	return cursor
}

func (a *archive) Relocate(ctx context.Context, moved []*importer.Job, goneCopies []int64) error {
	return a.change(ctx, "note where transcripts are", func(w *script) {
		for _, key := range goneCopies {
			w.exec(`DELETE FROM copies WHERE rowid = ?`, key)
		}
		for _, j := range moved {
			w.exec(`UPDATE sources SET path = ?, resumable = ?, title = ? WHERE key = ?`,
				j.Path, j.Resumable, importer.Checksum(j.Source), j.Key)
			w.noteAccount(j)
			if j.Title != "" {
				w.exec(`UPDATE sessions SET title = ?, titled = 1
					WHERE key = (SELECT session FROM sources WHERE key = ?) AND id NOT IN restricted_sessions`,
					titleOf(a.redactor().String(j.Title)), j.Key)
			}
		}
	})
}

// noteAccount puts a session on the account whose folder has its transcript.
func (s *script) noteAccount(j *importer.Job) {
	if j.Resumable {
		s.exec(`UPDATE sessions SET account = ?1 WHERE key = (SELECT session FROM sources WHERE key = ?2)
			AND account != ?1`, j.Account, j.Key)
	}
}

func (a *archive) Commit(ctx context.Context, agent string, pieces []*importer.Piece) error {
	return a.change(ctx, "import transcripts", func(s *script) {
		w := newSourceWriter(s, agent)
		w.addedHomes = a.addedHomes
		s.fail(transcript.Safely(func() error {
			for _, read := range pieces {
				w.write(newPiece(read, a.jobOf(read)))
			}
			w.flushRequests()
			return nil
		}))
	})
}

func (a *archive) jobOf(read *importer.Piece) *job {
	j := a.writing[read.Job]
	if j == nil {
		j = &job{Job: *read.Job}
		a.writing[read.Job] = j
	}
	if read.IsLast() {
		delete(a.writing, read.Job)
	}
	return j
}
