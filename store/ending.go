package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/paddock-app/paddock/runtimes"
)

// retryEvery is how soon a session is free again once the store can be written.
const retryEvery = time.Second

// An ending is the last write of a run, which releases its session.
type ending struct {
	session, run int64
	status       runtimes.Status
	nativeID     string
	// settled is set if the agent's session now belongs to this run's folder.
	settled bool
	at      int64
}

// end keeps an ending that it can't write, and tries again until it can.
func (s *Store) end(e *ending) error {
	err := s.writeEnding(e)
	if err == nil {
		return nil
	}
	s.mu.Lock()
	s.unwritten[e] = true
	s.mu.Unlock()
	s.inBackground(func() {
		for closing := false; !closing; {
			select {
			case <-s.closing:
				closing = true
			case <-time.After(retryEvery):
			}
			if s.writeEndings() == nil {
				return
			}
		}
	})
	return err
}

func (s *Store) writeEndings() error {
	s.mu.Lock()
	endings := slices.Collect(maps.Keys(s.unwritten))
	s.mu.Unlock()
	for _, e := range endings {
		if err := s.writeEnding(e); err != nil {
			return err
		}
		s.mu.Lock()
		delete(s.unwritten, e)
		s.mu.Unlock()
	}
	return nil
}

// writeEnding has the native id too, which a batch that failed has lost. A
// second call changes nothing.
func (s *Store) writeEnding(e *ending) error {
	ctx := context.Background() // A cancelled run is recorded too.
	return s.change(ctx, "record the end of the run", func(w *script) {
		ended, _ := w.exec(`UPDATE runs SET status = ?, ended_at = ? WHERE key = ? AND status = 'running'`,
			e.status, e.at, e.run)
		if ended > 0 {
			w.exec(`UPDATE sessions SET native_id = ? WHERE key = ?`, e.nativeID, e.session)
		}
		if ended > 0 && e.settled {
			w.exec(`UPDATE sessions SET last_dir = '' WHERE key = ?`, e.session)
		}
	})
}
