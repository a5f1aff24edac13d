package store

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	opencodeDatabase = ".local/share/opencode/opencode.db"

	opencode1 = `
		CREATE TABLE session (id, parent_id, directory, title, time_created, time_updated);
		CREATE TABLE message (id, session_id, time_created, time_updated, data);
		CREATE TABLE part (id, message_id, time_updated, data);
		INSERT INTO session VALUES ('ses', NULL, '/work', 'T', 1, 1);
		INSERT INTO message VALUES ('m1', 'ses', 1, 1, '` + opencodePrompt + `');
		INSERT INTO part VALUES (1, 'm1', 1, '{"type":"text","text":"Go"}');`

	opencode2 = `
		CREATE TABLE session_v2 (id, parent_id, directory, title, time_created, time_updated);
		CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data);
		INSERT INTO session_v2 VALUES ('ses', NULL, '/work', NULL, 1, 2);
		INSERT INTO session_message VALUES
		('m1', 'ses', 'user', 1, 1, 1, '{"time":{"created":1772366400000},"text":"Go"}'),
		('m2', 'ses', 'synthetic', 2, 2, 2, '{"time":{"created":1772366400500},"text":"A reminder"}'),
		('m3', 'ses', 'assistant', 3, 3, 3, '{"time":{"created":1772366401000},"model":{"id":"m","providerID":"p"},
			"content":[{"type":"tool","id":"c","name":"shell","state":{"status":"completed","input":{"command":"ls"},
			"content":[{"type":"text","text":"a.go"}]}},{"type":"text","text":"Done"}],
			"tokens":{"input":10,"output":5,"cache":{"read":20}}}');`
)

func (h *home) database(statements string) *sql.DB {
	db, err := sql.Open("sqlite3", h.put(opencodeDatabase, ""))
	require.NoError(h, err)
	h.Cleanup(func() { require.NoError(h, db.Close()) })
	_, err = db.Exec(statements)
	require.NoError(h, err)
	return db
}

func TestOpencode2IsReadAloneAndAfterAnUpgrade(t *testing.T) {
	alone, upgraded := newHome(t), newHome(t)
	alone.database(opencode2)
	db := upgraded.database(opencode1)
	upgraded.sync()
	_, err := db.Exec(opencode2)
	require.NoError(t, err)
	for _, h := range []*home{alone, upgraded} {
		h.sync()
		require.Len(t, h.list(), 1)
		require.Equal(t, conversation, h.said("opencode:ses"))
		require.EqualValues(t, 35, h.spent().Tokens())
	}
}

func TestACopyOfOpencodesDatabaseWithoutItsIndexIsReadAndLeftAsItWas(t *testing.T) {
	original, h := newHome(t), newHome(t)
	original.database(`PRAGMA journal_mode = WAL;` + opencode1)
	files := map[string]string{}
	for _, name := range []string{opencodeDatabase, opencodeDatabase + "-wal"} {
		content, err := os.ReadFile(filepath.Join(original.dir, name))
		require.NoError(t, err)
		files[h.put(name, string(content))] = string(content)
	}
	h.sync()
	require.Equal(t, conversation[:1], h.said("opencode:ses"))
	beside, _ := filepath.Glob(filepath.Join(h.dir, opencodeDatabase+"*"))
	require.Len(t, beside, len(files))
	for path, before := range files {
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		require.True(t, before == string(after), path)
	}
}
