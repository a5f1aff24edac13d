package store

import (
	"context"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Irreplaceable counts those of the sessions that no import could bring back whole:
// Paddock ran them, or a transcript of theirs is gone or has lost something. It lists
// the transcripts anew.
func (s *Store) Irreplaceable(ctx context.Context, from Sources, sessions []Session) (int, error) {
	sizes, err := s.sizesOnDisk(ctx, from)
	if err != nil {
		return 0, err
	}
	ids := make([]string, len(sessions))
	for i, session := range sessions {
		ids[i] = session.ID
	}
	lost := map[int64]bool{}
	var session, size int64
	var name sourceName
	var incomplete bool
	err = each(ctx, s.db, []any{&session, &name.runtime, &name.name, &size, &incomplete}, func() bool {
		if now, exists := sizes[name]; incomplete || !exists || now < size {
			lost[session] = true
		}
		return true
	}, `SELECT s.key, coalesce(o.runtime, ''), coalesce(o.name, ''), coalesce(size, 0),
			source IS NULL OR unmatched NOT NULL OR EXISTS (SELECT 1 FROM runs WHERE session = s.key)
		FROM sessions s LEFT JOIN sources o ON o.session = s.key LEFT JOIN cursors ON source = o.key
		WHERE id IN (SELECT value FROM json_each(?))`, asJSON(ids))
	return len(lost), during("count the sessions", err)
}

type sourceName struct{ runtime, name string }

func (s *Store) sizesOnDisk(ctx context.Context, from Sources) (map[sourceName]int64, error) {
	places, err := s.Places(ctx, from)
	sizes := map[sourceName]int64{}
	for _, agent := range from.Agents {
		// What can't be listed can't be imported either.
		sources, _, _ := transcript.List(ctx, agent.Reader, agent.Among(places))
		for _, source := range sources {
			sizes[sourceName{runtime: agent.ID, name: source.Name}] = source.Stamp.Size
		}
	}
	return sizes, err
}
