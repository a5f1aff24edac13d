package store

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/importer"
)

// Sources says where agents' own transcripts are to be found.
type Sources struct {
	Agents []transcript.Agent
	// Homes are searched, and so are the folders of the stored sessions. The secrets in
	// its Environ are redacted.
	transcript.Homes
	// Excluded are folders: no transcript in one, or of work in one, is taken in.
	Excluded []string
	// NewestFirst has a first import show the newest sessions at once, for a little more work.
	NewestFirst bool
}

// Progress is how far an import of one runtime's transcripts has come.
type Progress struct {
	Runtime string `json:"runtime"`
	// Machine is set in its place while another machine's sessions are taken in.
	Machine string `json:"machine,omitempty"`
	Done    int    `json:"done"`
	Total   int    `json:"total"`
	// Waiting is set, and nothing else, while another import has its turn.
	Waiting bool `json:"waiting,omitempty"`
}

// Import takes in what is new in the agents' own transcripts, which it only reads,
// and returns how many had changed. After it, lists, usage and searches are complete;
// [Store.Index] makes the searches fast. A transcript that can't be read is no error,
// and is counted by [Store.Coverage].
//
// One import runs at a time, across processes. If it is cut off, the next goes on
// from there. Progress may be nil.
func (s *Store) Import(ctx context.Context, from Sources, progress func(Progress)) (changed int, err error) {
	unlock, err := s.lockHistory(ctx, progress)
	if err != nil {
		return 0, err
	}
	defer unlock()
	if err := s.known.learnVariables(ctx, redact.FromEnv(from.Environ)); err != nil {
		return 0, err
	}
	_ = s.scrub(ctx, backgroundPatience)   // It stays owed. Before a first import, it costs nothing.
	defer s.scrub(ctx, backgroundPatience) //nolint:errcheck // For what has become known meanwhile.
	if progress == nil {
		progress = func(Progress) {}
	}
	redactor := sync.OnceValue(func() *redact.Redactor { return s.known.redactorFor(from.Environ) })
	in := &importer.Importer{
		Archive: &archive{
			Store: s, redactor: redactor, writing: map[*importer.Job]*job{},
			addedHomes: slices.Concat(from.Others, from.ConfigFolders),
		},
		Excluded: from.Excluded,
		Redactor: redactor,
		RootOf:   rootOfRecorded,
		Progress: func(agent string, done, total int) { progress(Progress{Runtime: agent, Done: done, Total: total}) },
	}
	if from.NewestFirst {
		if err := in.Preview(ctx, from.Agents, from.Homes); err != nil {
			return 0, err
		}
	}
	return in.Import(ctx, from.Agents, from.Homes)
}

// RestrictImport keeps out of a session what only the agent wrote down during its runs:
// its title, and its subagents' messages. It is for runs with secrets that a later
// import may not recognise.
func (s *Store) RestrictImport(ctx context.Context, sessionID string) error {
	return s.exec(ctx, "mark the session", `INSERT OR IGNORE INTO restricted_sessions VALUES (?)`, sessionID)
}

func (s *Store) lockPath() string { return s.path + ".lock" }

// lockHistory is held by whatever changes sources, blocks or the filter.
func (s *Store) lockHistory(ctx context.Context, progress func(Progress)) (unlock func(), _ error) {
	if s.readOnly {
		return nil, ErrReadOnly
	}
	lock := flock.New(s.lockPath())
	for {
		second, cancel := context.WithTimeout(ctx, time.Second)
		_, err := lock.TryLockContext(second, 20*time.Millisecond)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return func() { _ = lock.Close() }, err
		}
		if progress != nil {
			progress(Progress{Waiting: true})
		}
	}
}

// Places returns where an import from these sources would look now. Should the stored
// sessions' folders be unreadable, it still returns the homes.
func (s *Store) Places(ctx context.Context, from Sources) ([]transcript.Place, error) {
	worked, err := s.Folders(ctx)
	return from.Places(slices.Concat(worked, from.Excluded)), err
}
