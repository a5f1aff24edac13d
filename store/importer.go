package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/paddock-app/paddock/internal/handoff"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// An importer reads, redacts and compresses several sources at once, and writes
// them in order, a few megabytes to a transaction.
type importer struct {
	store    *Store
	excluded []string
	redactor func() *redact.Redactor
	progress func(Progress)
	// roots caches the root of each folder.
	roots sync.Map
}

const (
	// commitAt bounds memory, and how long other writers wait.
	commitAt = 6 << 20
	// readAhead is how many sources, and piecesAhead how much of each, may wait.
	readAhead, piecesAhead = 16, 4
)

func newImporter(s *Store, from Sources, progress func(Progress)) *importer {
	if progress == nil {
		progress = func(Progress) {}
	}
	redactor := sync.OnceValue(func() *redact.Redactor { return s.known.redactorFor(from.Environ) })
	return &importer{store: s, excluded: from.Excluded, redactor: redactor, progress: progress}
}

// workers leaves a large machine's other cores, and its memory, to the user.
func workers() int { return min(runtime.GOMAXPROCS(0), 6) }

// A job is a source that has changed.
type job struct {
	transcript.Source
	key    int64 // 0 until it has a row.
	began  time.Time
	pieces chan *piece
	// postponed is set if it is left for the next import.
	postponed bool
	// err is set on the job that stands for a listing that failed.
	err error
	// isCopy is set on a further file of a source. It has no cursor.
	isCopy bool
	// outdated is set if an earlier release's parser read the source, and unchanged
	// if that read this very version.
	outdated, unchanged bool
	// grown is set if the source is a log that has only grown since then, or a file of the
	// same size, as after a copy.
	grown bool
	// understood is set once a piece of a copy has had anything in it.
	understood bool
	// merger is kept from one piece to the next.
	merger *merger
}

// A piece is a batch that is ready to be written, or else why there is none.
type piece struct {
	job *job
	err error
	*transcript.Batch
	// blocks hold the messages, and marks what the writer must know of each.
	blocks []pack.Block
	marks  []mark
	// prompt is the first of the user's.
	prompt prompt
	// restored is set if it comes from another store, where origin may be that of its block.
	restored bool
	origin   int64
	// root is that of the session's folder.
	root string
	// excluded is set if the session's folder or its root is.
	excluded bool
}

type prompt struct {
	title string
	at    int64
}

type mark struct {
	key transcript.Key
	at  int64
}

func (in *importer) run(ctx context.Context, runtime string, reader transcript.Reader, jobs []*job) error {
	ctx, cancel := context.WithCancel(ctx)
	var readers sync.WaitGroup
	defer readers.Wait()
	defer cancel()
	toRead := make(chan *job, readAhead)
	defer close(toRead)
	for range workers() {
		readers.Go(func() {
			for j := range toRead {
				in.read(ctx, reader, j)
			}
		})
	}

	// While one transaction waits for the disk, the next is gathered.
	writer, failed := errgroup.WithContext(ctx)
	writer.SetLimit(1)
	var waiting []*piece
	size, started := 0, 0
	for done, j := range jobs {
		for ; started < min(len(jobs), done+readAhead); started++ {
			jobs[started].pieces = make(chan *piece, piecesAhead)
			toRead <- jobs[started]
		}
		for p := range j.pieces {
			waiting, size = append(waiting, p), size+p.weight()
			if size < commitAt {
				continue
			}
			pieces := waiting
			writer.Go(func() error {
				if err := in.commit(failed, runtime, pieces); err != nil {
					return err
				}
				in.progress(Progress{Runtime: runtime, Done: done, Total: len(jobs)})
				return nil
			})
			if waiting, size = nil, 0; failed.Err() != nil {
				return cmp.Or(writer.Wait(), ctx.Err())
			}
		}
		j.pieces = nil
	}
	if err := writer.Wait(); err != nil {
		return err
	}
	return in.commit(ctx, runtime, waiting)
}

// weight counts a source's rows too, so that many small ones make a transaction.
func (p *piece) weight() int {
	weight := 4 << 10
	for _, block := range p.blocks {
		weight += len(block.Data)
	}
	return weight
}

// read ends a job's pieces with an error if its source can't be read, or breaks its parser.
func (in *importer) read(ctx context.Context, reader transcript.Reader, j *job) {
	pieces := j.pieces
	defer close(pieces)
	send := func(p *piece) bool {
		select {
		case pieces <- p:
			return true
		case <-ctx.Done():
			return false
		}
	}
	var cursor []byte
	if j.key != 0 && !j.isCopy { // Without a cursor, the source is read from its start.
		_ = in.store.db.QueryRowContext(ctx, `SELECT cursor FROM cursors WHERE source = ?`, j.key).Scan(&cursor)
	}
	if j.outdated {
		j.grown = j.grown || transcript.Extends(j.Source, cursor)
		cursor = nil
	}
	err := transcript.Safely(func() error {
		if j.err != nil {
			return j.err
		}
		for batch, err := range reader.Read(ctx, j.Source, cursor) {
			if err != nil || ctx.Err() != nil {
				return err
			}
			p := &piece{job: j, Batch: batch}
			in.prepare(p)
			last := p.excluded
			if !send(p) || last {
				break
			}
		}
		return nil
	})
	if err != nil && ctx.Err() == nil && (j.err != nil || !errors.Is(err, fs.ErrNotExist)) {
		send(&piece{job: j, err: errors.New(in.redactor().String(err.Error()))}) // It may quote the transcript.
	}
}

func (in *importer) prepare(p *piece) {
	p.root = in.rootOf(p.Dir)
	p.excluded = within(p.Dir, in.excluded) || within(p.root, in.excluded) || transcript.IsScratch(p.Dir)
	if p.excluded {
		p.Batch = nil
		return
	}
	p.Title = cmp.Or(p.job.Title, p.Title)
	p.Redact(in.redactor())
	p.pack()
}

func (in *importer) rootOf(dir string) string {
	if root, cached := in.roots.Load(dir); cached {
		return root.(string)
	}
	root := rootOfRecorded(dir)
	in.roots.Store(dir, root)
	return root
}

// pack leaves the messages in blocks alone, which take less memory while they wait.
func (p *piece) pack() {
	p.marks = make([]mark, len(p.Messages))
	for i, m := range p.Messages {
		p.marks[i] = mark{key: m.Key, at: m.At}
		if p.prompt.title == "" {
			p.prompt = promptOf(m)
		}
	}
	p.blocks = pack.Blocks(p.Messages)
	p.Messages = nil
}

// promptOf is empty for all but the user's prompts.
func promptOf(m transcript.Message) prompt {
	if m.Kind != transcript.Prompt || m.Subagent != "" {
		return prompt{}
	}
	return prompt{title: titleOf(cmp.Or(handoff.Instruction(m.Text), m.Text)), at: m.At}
}

func (in *importer) commit(ctx context.Context, runtime string, pieces []*piece) error {
	return in.store.write(ctx, "import transcripts", func(tx *sql.Tx) error {
		w := newSourceWriter(newScript(ctx, tx), runtime)
		return transcript.Safely(func() error {
			for _, p := range pieces {
				w.write(p)
			}
			return w.err
		})
	})
}

// relocate notes where sources are now, if anywhere, and what they are called.
func (in *importer) relocate(ctx context.Context, jobs []*job) error {
	return in.store.write(ctx, "note where transcripts are", func(tx *sql.Tx) error {
		w := newScript(ctx, tx)
		for _, j := range jobs {
			w.exec(`UPDATE sources SET path = ?, resumable = ?, title = ? WHERE key = ?`, j.Path, j.Resumable, checksum(j.Title), j.key)
			if j.Title != "" {
				w.exec(`UPDATE sessions SET title = ?, titled = 1
					WHERE key = (SELECT session FROM sources WHERE key = ?) AND id NOT IN withheld`,
					titleOf(in.redactor().String(j.Title)), j.key)
			}
		}
		return w.err
	})
}
