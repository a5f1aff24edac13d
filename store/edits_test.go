package store

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/sources"
	"github.com/paddock-app/paddock/runtimes/transcript/transcripttest"
)

// Most recordings have a session that is asked to change "apple" in notes.txt.
func TestEverySourcesEditIsRecognised(t *testing.T) {
	asksForEdit := func(prompt string) bool { return strings.HasPrefix(prompt, "Change apple") }
	checked := 0
	for _, agent := range sources.All() {
		for _, recording := range transcripttest.Recordings(t, filepath.Join("..", "runtimes", "sources", "testdata", agent.ID)) {
			wanted := false
			for _, session := range recording.Want {
				wanted = wanted || slices.ContainsFunc(session.Prompts, asksForEdit) && len(session.Tools) > 0
			}
			if !wanted {
				continue
			}
			h := homeAt(t, recording.Unpack(t).Projects[0])
			h.sync()
			found := must(h.Edits(t.Context(), EditQuery{Names: []string{"notes.txt"}}))
			require.Len(t, found, 1, recording.Dir)
			edit := found[0]
			require.Contains(t, []string{edit.Path, path.Join(edit.Dir, edit.Path)}, "/home/user/project/notes.txt", recording.Dir)
			require.Regexp(t, "^(pear|苹果)", edit.Hunks[0].After, recording.Dir)
			require.True(t, asksForEdit(must(h.PromptOf(t.Context(), edit)).Text), recording.Dir)
			checked++
		}
	}
	require.GreaterOrEqual(t, checked, 12)
}
