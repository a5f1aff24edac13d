// Package importer finds what has changed in the agents' own transcripts, and reads, redacts
// and compresses it, several sources at once. It hands the pieces to an [Archive] in order,
// and knows nothing of the database.
package importer

import (
	"context"
	"slices"
	"sync"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// An Archive keeps what is imported, and remembers how far each source has been read.
type Archive interface {
	// Folders lists those in which the stored sessions have worked.
	Folders(ctx context.Context) ([]string, error)
	// Known returns an agent's sources that it has seen, and apart from them their further files.
	Known(ctx context.Context, agent string) (sources, copies []Known, err error)
	// Cursor returns nil for a source that is to be read from its start.
	Cursor(ctx context.Context, source int64) []byte
	// Relocate notes where sources are now, if anywhere, and their titles. It forgets the copies that are gone.
	Relocate(ctx context.Context, moved []*Job, goneCopies []int64) error
	// Commit writes pieces in one transaction. Calls never overlap.
	Commit(ctx context.Context, agent string, pieces []*Piece) error
}

// An Importer carries out one import.
type Importer struct {
	Archive Archive
	// Excluded are folders: no transcript in one, or of work in one, is taken in.
	Excluded []string
	Redactor func() *redact.Redactor
	// RootOf returns the root of a session's folder.
	RootOf func(dir string) string
	// Progress is told how many of an agent's changed sources have been written.
	Progress func(agent string, done, total int)

	// roots caches RootOf.
	roots sync.Map
}

// Import takes in each agent's changed sources, and returns how many there were.
func (in *Importer) Import(ctx context.Context, agents []transcript.Agent, homes transcript.Homes) (int, error) {
	changed := 0
	var places []transcript.Place
	mayHaveNewFolders := true
	for _, agent := range agents {
		if mayHaveNewFolders {
			worked, err := in.Archive.Folders(ctx)
			if err != nil {
				return changed, err
			}
			// An older Gemini CLI names a session's folder by a hash, so an excluded one must be known too.
			places = homes.Places(slices.Concat(worked, in.Excluded))
		}
		p, err := in.plan(ctx, agent, places)
		if err != nil {
			return changed, err
		}
		mayHaveNewFolders = len(p.jobs) > 0
		changed += len(p.moved) + len(p.jobs) + len(p.copies)
		if err := in.carryOut(ctx, agent, p); err != nil {
			return changed, err
		}
	}
	return changed, nil
}

// carryOut reads the copies last, since one that adds anything voids its source's cursor.
func (in *Importer) carryOut(ctx context.Context, agent transcript.Agent, p *plan) error {
	if len(p.moved) > 0 || len(p.goneCopies) > 0 {
		if err := in.Archive.Relocate(ctx, p.moved, p.goneCopies); err != nil {
			return err
		}
	}
	if err := in.run(ctx, agent, p.jobs); err != nil {
		return err
	}
	return in.run(ctx, agent, p.copies)
}

func (in *Importer) rootOf(dir string) string {
	if root, cached := in.roots.Load(dir); cached {
		return root.(string)
	}
	root := in.RootOf(dir)
	in.roots.Store(dir, root)
	return root
}
