package importer

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

const (
	// CommitAt is the size of a transaction. It bounds memory, and how long other writers wait.
	CommitAt = 3 << 20
	// readAhead is how many sources may wait, and piecesAhead how much of each.
	readAhead   = 16
	piecesAhead = 4
)

// run reads the jobs side by side, and commits their pieces in order.
func (in *Importer) run(ctx context.Context, agent transcript.Agent, jobs []*Job) error {
	if len(jobs) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	var readers sync.WaitGroup
	defer readers.Wait()
	defer cancel()
	toRead := make(chan *Job, readAhead)
	defer close(toRead)
	for range pack.Workers() {
		readers.Go(func() {
			for job := range toRead {
				in.read(ctx, agent.Reader, job)
			}
		})
	}

	// While one transaction waits for the disk, the next is gathered.
	writer, writing := errgroup.WithContext(ctx)
	writer.SetLimit(1)
	var waiting []*Piece
	var size, started int
	for done, job := range jobs {
		for ; started < min(len(jobs), done+readAhead); started++ {
			jobs[started].pieces = make(chan *Piece, piecesAhead)
			toRead <- jobs[started]
		}
		for piece := range job.pieces {
			if last := len(waiting) - 1; last >= 0 && waiting[last].Job == job && piece.Batch != nil {
				waiting[last].IsContinued = true
				waiting[last].Cursor = nil
			}
			waiting = append(waiting, piece)
			size += piece.weight()
			if size < CommitAt {
				continue
			}
			pieces := waiting
			writer.Go(func() error {
				if err := in.Archive.Commit(writing, agent.ID, pieces); err != nil {
					return err
				}
				in.Progress(agent.ID, done, len(jobs))
				return nil
			})
			if writing.Err() != nil {
				return cmp.Or(writer.Wait(), ctx.Err())
			}
			waiting = nil
			size = 0
		}
	}
	if err := writer.Wait(); err != nil {
		return err
	}
	return in.Archive.Commit(ctx, agent.ID, waiting)
}

// read ends a job's pieces with an error if its source can't be read, or breaks its parser.
func (in *Importer) read(ctx context.Context, reader transcript.Reader, job *Job) {
	defer close(job.pieces)
	err := job.err
	if err == nil {
		err = transcript.Safely(func() error { return in.readPieces(ctx, reader, job) })
		if errors.Is(err, fs.ErrNotExist) { // It has gone since the listing.
			return
		}
	}
	if err != nil && ctx.Err() == nil {
		redacted := errors.New(in.Redactor().String(err.Error())) // It may quote the transcript.
		if transcript.IsLasting(err) {
			redacted = transcript.Lasting(redacted)
		}
		job.send(ctx, &Piece{Err: redacted})
	}
}

func (in *Importer) readPieces(ctx context.Context, reader transcript.Reader, job *Job) error {
	var cursor []byte
	if job.Key != 0 && !job.IsCopy {
		cursor = in.Archive.Cursor(ctx, job.Key)
	}
	if job.Outdated {
		job.Grown = job.Grown || transcript.Extends(job.Source, cursor)
		cursor = nil
	}
	for batch, err := range reader.Read(ctx, job.Source, cursor) {
		if err != nil || ctx.Err() != nil {
			return err
		}
		root := in.rootOf(batch.Dir)
		if in.passesOver(batch.Dir) || in.passesOver(root) {
			job.send(ctx, &Piece{Excluded: true})
			return nil
		}
		batch.Title = cmp.Or(job.Title, batch.Title)
		if batch.NativeID != "" {
			batch.NativeID += job.HomeSuffix
		}
		batch.Redact(in.Redactor())
		piece := Pack(batch)
		piece.Root = root
		job.send(ctx, piece)
	}
	return nil
}

func (in *Importer) passesOver(dir string) bool {
	return folders.Within(dir, in.Excluded) || transcript.IsScratch(dir)
}

// send drops the piece if the import has ended.
func (j *Job) send(ctx context.Context, piece *Piece) {
	piece.Job = j
	select {
	case j.pieces <- piece:
	case <-ctx.Done():
	}
}
