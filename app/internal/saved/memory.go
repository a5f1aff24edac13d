package saved

import (
	"context"
	"encoding/json"

	"github.com/paddock-app/paddock/store"
)

// Memory keeps what a face must not lose when it restarts, such as a draft. Values
// are JSON, and are redacted like everything else in the store.
type Memory struct{ store *store.Store }

// Recall returns the values whose names start with prefix, by the rest of their names.
func (m Memory) Recall(ctx context.Context, prefix string) (map[string]json.RawMessage, error) {
	stored, err := m.store.Settings(ctx, prefix)
	values := map[string]json.RawMessage{}
	for name, value := range stored {
		values[name] = json.RawMessage(value)
	}
	return values, err
}

// Keep stores a value, or forgets it if the value is null.
func (m Memory) Keep(ctx context.Context, name string, value any) error {
	doc, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if string(doc) == "null" {
		doc = nil
	}
	return m.store.SetSetting(ctx, name, string(m.store.Known().Redactor().JSON(doc)))
}
