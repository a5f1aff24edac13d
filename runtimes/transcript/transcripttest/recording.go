package transcripttest

import (
	"database/sql"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A Recording is a folder with what an agent left behind, in home/, and what that says, in want.json.
type Recording struct {
	Dir string
	// Want has the sessions by their native ids.
	Want map[string]Session
}

// A Session is what a reader must find. A fork has only what it does not inherit.
type Session struct {
	// Dir is "~" where it is the recording's home.
	Dir    string `json:"cwd"`
	ForkOf string `json:"forkOf,omitempty"`
	// Prompts are the user's own words, and nothing that the agent added in the user's name.
	Prompts []string `json:"prompts"`
	Answers []string `json:"answers"`
	Tools   []string `json:"tools,omitempty"`
	// Subagents counts them. Their words are in none of the lists, and their tokens are in Tokens.
	Subagents int    `json:"subagents,omitempty"`
	Tokens    Tokens `json:"tokens"`
	// Details are compared if the recording has them.
	Details *Details `json:"details,omitempty"`
}

// Details are what a list, a handoff and blame take from a session.
type Details struct {
	// Title is the agent's own.
	Title    string   `json:"title,omitempty"`
	Commands []string `json:"commands,omitempty"`
	// Edits has "FILE: LINE" for each line that a call's diff adds.
	Edits []string `json:"edits,omitempty"`
	// Failed counts the calls that failed or were denied.
	Failed int `json:"failed,omitempty"`
	// Undone has the prompts that the user took back.
	Undone []string `json:"undone,omitempty"`
}

// Tokens are those of a session's requests. Input is without the cache.
type Tokens struct {
	Input      int64 `json:"input"`
	CacheRead  int64 `json:"cacheRead"`
	CacheWrite int64 `json:"cacheWrite"`
	Output     int64 `json:"output"`
}

// Recordings returns those in a folder, and fails if there is none.
func Recordings(t *testing.T, dir string) (recordings []Recording) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*", "want.json"))
	require.NotEmpty(t, paths, "%s has no recording", dir)
	for _, path := range paths {
		doc, err := os.ReadFile(path)
		require.NoError(t, err)
		recording := Recording{Dir: filepath.Dir(path)}
		require.NoError(t, json.Unmarshal(doc, &recording.Want), path)
		recordings = append(recordings, recording)
	}
	return recordings
}

// Unpack copies the recording's home to a temporary folder, which is also the place's one
// project. A file "x.sql" becomes the SQLite database "x", with the driver "sqlite3".
func (r Recording) Unpack(t *testing.T) transcript.Place {
	home := t.TempDir()
	require.NoError(t, os.CopyFS(home, os.DirFS(filepath.Join(r.Dir, "home"))))
	for path, content := range filesIn(t, home) {
		if database, isDump := strings.CutSuffix(path, ".sql"); isDump {
			db, err := sql.Open("sqlite3", database)
			require.NoError(t, err)
			_, err = db.ExecContext(t.Context(), "PRAGMA synchronous = off; "+content)
			require.NoError(t, err)
			require.NoError(t, db.Close())
			require.NoError(t, os.Remove(path))
		}
	}
	return placeAt(home)
}

func placeAt(home string) transcript.Place {
	place := transcript.HomeAt(home)
	place.Projects = []string{home}
	return place
}

func homeOf(place transcript.Place) string { return place.Projects[0] }

// filesIn returns the content of each file below a folder, by path.
func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path) //nolint:gosec // The folder is the test's own.
		files[path] = string(content)
		return err
	}))
	return files
}
