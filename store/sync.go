package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Sources says where agents' own transcripts are to be found.
type Sources struct {
	// Runtimes are read if they keep transcripts.
	Runtimes []runtimes.Runtime
	// Environ leads to the user's own home. Secrets in it are redacted.
	Environ []string
	// Homes are more home folders. Their sessions can't be resumed natively.
	Homes []string
	// ConfigFolders are like Homes, but are an agent's own folder, such as a copy of ~/.claude.
	ConfigFolders []string
	// Projects are folders to look in, besides those of the stored sessions.
	Projects []string
	// Excluded are folders: no transcript in one, or of work in one, is taken in.
	Excluded []string
}

// Progress is how far an import of one runtime's transcripts has come.
type Progress struct {
	Runtime string `json:"runtime"`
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
	in := newImporter(s, from, progress)
	for _, runtime := range from.Runtimes {
		reader := transcript.Of(runtime)
		if reader == nil {
			continue
		}
		places, err := s.places(ctx, from) // The runtimes before may have added folders.
		if err != nil {
			return changed, err
		}
		p, err := s.plan(ctx, runtime.Describe().ID, reader, places, from.Excluded)
		if err != nil {
			return changed, err
		}
		changed += len(p.moved) + len(p.jobs) + len(p.copies)
		if err := in.carryOut(ctx, p, reader); err != nil {
			return changed, err
		}
	}
	return changed, nil
}

// RestrictImport keeps out of a session what only the agent wrote down during its runs:
// its title, and its subagents' messages. It is for runs with secrets that a later
// import may not recognise.
func (s *Store) RestrictImport(ctx context.Context, sessionID string) error {
	return s.exec(ctx, "mark the session", `INSERT OR IGNORE INTO withheld VALUES (?)`, sessionID)
}

func (s *Store) lockPath() string { return s.path + ".lock" }

// lockHistory is held by whatever changes sources, blocks or the filter.
func (s *Store) lockHistory(ctx context.Context, progress func(Progress)) (unlock func(), _ error) {
	if s.readOnly {
		return nil, ErrReadOnly
	}
	lock := flock.New(s.lockPath())
	for {
		while, cancel := context.WithTimeout(ctx, time.Second)
		_, err := lock.TryLockContext(while, 20*time.Millisecond)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return func() { _ = lock.Close() }, err
		} else if progress != nil {
			progress(Progress{Waiting: true})
		}
	}
}

// places returns the user's own first.
func (s *Store) places(ctx context.Context, from Sources) ([]transcript.Place, error) {
	dirs, err := s.Folders(ctx)
	// An older Gemini CLI names a session's folder by a hash, so an excluded one must be known too.
	dirs = slices.Concat(dirs, from.Projects, from.Excluded)
	places := []transcript.Place{{Environ: from.Environ, Projects: dirs}}
	for _, home := range from.Homes {
		places = append(places, transcript.HomeAt(home))
	}
	for _, dir := range from.ConfigFolders {
		places = append(places, transcript.ConfigAt(dir))
	}
	return places, err
}

// Watch calls changed soon after any of the transcripts changes, until ctx ends.
// While nothing changes it does nothing.
func (s *Store) Watch(ctx context.Context, sources func() Sources, changed func()) error {
	return transcript.Watch(ctx, func() (patterns []transcript.Pattern) {
		from := sources()
		places, _ := s.places(ctx, from) // Without the folders, the homes are still watched.
		for _, runtime := range from.Runtimes {
			for _, place := range places {
				if reader := transcript.Of(runtime); reader != nil {
					_ = transcript.Safely(func() error { // An import lists the same files, and reports it.
						patterns = append(patterns, reader.Patterns(place)...)
						return nil
					})
				}
			}
		}
		return patterns
	}, changed)
}
