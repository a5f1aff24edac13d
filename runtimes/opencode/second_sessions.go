package opencode

import (
	"context"
	"crypto/rand"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// secondSessions reads from opencode 2's database what ACP doesn't tell of a session. In a
// program that has no driver for SQLite, all of it is unknown.
type secondSessions struct{ setup runtimes.Setup }

func (s secondSessions) scan(ctx context.Context, field any, query, id string) (found bool) {
	reader := history{brand: original()}
	files, _ := transcript.Files(reader.Patterns(transcript.Place{Environ: s.setup.Environ})[0])
	for _, file := range files {
		db, err := reading.OpenDatabase(file.Path)
		if err != nil {
			continue
		}
		err = db.QueryRowContext(ctx, query, id).Scan(field)
		_ = db.Close()
		if err == nil {
			return true
		}
	}
	return false
}

func (s secondSessions) dir(ctx context.Context, id string) (dir string) {
	s.scan(ctx, &dir, `SELECT directory FROM session_v2 WHERE id = ?`, id)
	return dir
}

func (s secondSessions) cost(ctx context.Context, id string) (cost *float64) {
	s.scan(ctx, &cost, `SELECT cost FROM session_v2 WHERE id = ?`, id)
	return cost
}

// stamp returns the id of the newest prompt, or else a value that matches no other.
func (s secondSessions) stamp(id string) (newest string) {
	const query = `SELECT id FROM session_message WHERE session_id = ? AND type = 'user' ORDER BY seq DESC LIMIT 1`
	if !s.scan(context.Background(), &newest, query, id) {
		return rand.Text()
	}
	return newest
}
