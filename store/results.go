package store

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/paddock-app/paddock/runtimes"
)

// A storedResult also has the fields that a Result's JSON leaves out.
type storedResult struct {
	runtimes.Result
	Usage runtimes.Usage  `json:"usage"`
	Error *runtimes.Error `json:"error,omitempty"`
}

// lastTextOfRun is the latest text of the run r's own agent, or NULL.
const lastTextOfRun = `(SELECT ` + textOfMessage + ` FROM messages m
	WHERE m.run = r.key AND role = 'assistant' AND parent_id = '' ORDER BY m.key DESC LIMIT 1)`

// SaveResult keeps the result of a run that has ended, redacted. It does nothing if the
// session has been deleted meanwhile.
func (s *Store) SaveResult(ctx context.Context, runID string, result runtimes.Result) error {
	return s.change(ctx, "save the run's result", func(w *script) {
		var isLastText bool
		w.scan([]any{&isLastText}, `SELECT `+lastTextOfRun+` IS ? FROM runs r WHERE id = ?`, result.Output, runID)
		if isLastText {
			result.Output = ""
		}
		doc, err := json.Marshal(storedResult{Result: result, Usage: result.Usage, Error: result.Error})
		if err != nil {
			w.fail(err)
			return
		}
		w.exec(`INSERT OR REPLACE INTO results SELECT key, ?, ? FROM runs WHERE id = ?`,
			string(s.known.Redactor().JSON(doc)), isLastText, runID)
	})
}

// Result returns what [Store.SaveResult] was given, without its unread input. If there
// is none, as for a run that was interrupted, the error is [ErrNotFound].
func (s *Store) Result(ctx context.Context, runID string) (runtimes.Result, error) {
	var stored storedResult
	var lastText string
	found, err := scan(ctx, s.db, []any{fromJSON{&stored}, &lastText},
		`SELECT doc, iif(output_is_last_text, coalesce(`+lastTextOfRun+`, ''), '')
		FROM runs r JOIN results ON results.run = r.key WHERE id = ?`, runID)
	if err != nil {
		return runtimes.Result{}, during("read the run's result", err)
	}
	if !found {
		return runtimes.Result{}, notFoundError(fmt.Sprintf("the run %s has no stored result", runID))
	}
	result := stored.Result
	result.Usage = stored.Usage
	result.Error = stored.Error
	if lastText != "" {
		result.Output = lastText
	}
	if string(result.Parsed) == "null" {
		result.Parsed = nil
	}
	return result, nil
}
