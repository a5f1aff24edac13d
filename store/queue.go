package store

import (
	"context"
	"encoding/json"

	"github.com/paddock-app/paddock/runtimes"
)

// Queue returns the messages that wait for a session's agent, in order.
func (s *Store) Queue(ctx context.Context, sessionID string) ([]runtimes.UserInput, error) {
	fields := func(input *runtimes.UserInput) []any { return []any{&input.ID, &input.Text, fromJSON{&input.Images}} }
	inputs, err := query(ctx, s.db, fields,
		`SELECT id, text, images FROM queued WHERE session_id = ? ORDER BY place`, sessionID)
	return inputs, during("read the queue", err)
}

// Enqueue puts a message, redacted, at the end of a session's queue. One that has
// the same id is replaced. The session need not have run yet.
func (s *Store) Enqueue(ctx context.Context, sessionID string, input runtimes.UserInput) error {
	return s.enqueue(ctx, sessionID, input, `max(place) + 1`)
}

// EnqueueFirst is [Store.Enqueue] for the front of the queue.
func (s *Store) EnqueueFirst(ctx context.Context, sessionID string, input runtimes.UserInput) error {
	return s.enqueue(ctx, sessionID, input, `min(place) - 1`)
}

func (s *Store) enqueue(ctx context.Context, sessionID string, input runtimes.UserInput, place string) error {
	images, _ := json.Marshal(input.Images)
	return s.change(ctx, "queue the message", func(w *script) {
		w.exec(`INSERT OR REPLACE INTO queued
			SELECT ?1, ?2, coalesce(`+place+`, 0), ?3, ?4 FROM queued WHERE session_id = ?1`,
			sessionID, input.ID, s.known.Redactor().String(input.Text), string(images))
	})
}

// Dequeue removes a message, and reports whether it was there. Of several processes
// that remove the same one, only the first gets true.
func (s *Store) Dequeue(ctx context.Context, sessionID, inputID string) (bool, error) {
	var removed int64
	err := s.change(ctx, "remove the message from the queue", func(w *script) {
		removed, _ = w.exec(`DELETE FROM queued WHERE session_id = ? AND id = ?`, sessionID, inputID)
	})
	return err == nil && removed > 0, err
}
