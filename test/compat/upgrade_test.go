//go:build linux

package compat

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// testdata/upgrade has a store of format 2, and the transcripts that its release
// imported into it and read wrongly. They were last changed at this time.
var lastChanged = time.Unix(1790000000, 0)

func withTranscripts(t *testing.T, changed time.Time) *machine.Machine {
	m := machine.Bare(t)
	home := os.DirFS("testdata/upgrade/home")
	require.NoError(t, fs.WalkDir(home, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(home, name)
		require.NoError(t, err)
		m.Files(t, map[string]string{name: string(content)})
		return os.Chtimes(filepath.Join(m.Home, name), changed, changed)
	}))
	return m
}

// archiveOf leaves out what only the user sets.
func archiveOf(t *testing.T, m *machine.Machine) map[string][]string {
	archive := map[string][]string{}
	for _, session := range machine.Decode[[]machine.Object](t, m.Run(t, "history", "list", "--json")) {
		id := session["id"].(string)
		shown := machine.Decode[struct{ Links, Messages []machine.Object }](t, m.Run(t, "history", "show", id, "--json"))
		archive[id] = []string{fmt.Sprint(session["usage"], len(shown.Links))}
		if id != renamed {
			archive[id] = append(archive[id], fmt.Sprint(session["title"]))
		}
		for _, message := range shown.Messages {
			archive[id] = append(archive[id], fmt.Sprint(message["role"], message["kind"], message["text"]))
		}
	}
	return archive
}

const renamed = "claude:11111110-0000-4000-8000-000000000000"

func TestAnUpgradeReadsTheSourcesAgain(t *testing.T) {
	want := archiveOf(t, withTranscripts(t, lastChanged))
	for name, changed := range map[string]time.Time{"untouched": lastChanged, "copied": lastChanged.Add(time.Hour)} {
		t.Run(name, func(t *testing.T) {
			m := withTranscripts(t, changed)
			unpackStore(t, m, "testdata/upgrade")
			require.NoError(t, os.Remove(filepath.Join(m.Home, ".claude/projects/-home-pat-shop/parent.jsonl")))
			require.Equal(t, want, archiveOf(t, m))
			require.Contains(t, m.Run(t, "history", "list"), "My basket")

			var starred []any
			for _, session := range machine.Decode[[]machine.Object](t, m.Run(t, "history", "list", "--json")) {
				if session["starred"] == true {
					starred = append(starred, session["id"])
				}
			}
			// The second was on a review, which is now a part of its parent.
			require.Equal(t, []any{"claude:parent", "codex:11111113-0000-4000-8000-000000000000"}, starred)
		})
	}
}
