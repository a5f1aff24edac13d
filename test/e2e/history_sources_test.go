package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestDeletingAnExcludedSourceSaysWhatIsLostAndAsks(t *testing.T) {
	m := machine.Bare(t)
	m.Files(t, map[string]string{
		".claude/projects/p/one.jsonl":   claudeLines("/work/a", "first", "m"),
		".claude/projects/p/two.jsonl":   claudeLines("/work/a", "second", "m"),
		".claude/projects/p/three.jsonl": claudeLines("/work/b", "third", "m"),
	})
	m.Run(t, "history", "sync")
	m.Run(t, "history", "sources", "exclude", "claude")
	require.NoError(t, os.Remove(filepath.Join(m.Home, ".claude/projects/p/one.jsonl")))

	answer := func(keys string) *terminal {
		return openTerminal(t, m.Command(machine.Paddock, "history", "sources", "exclude", "/work/a", "--delete"), 100).
			expect("stored already: 2.", "1 of them can never come back", "Delete them from Paddock?").send(keys)
	}
	answer("\n").expect("nothing was deleted")
	require.Len(t, list(t, m, "history", "list"), 3)
	answer("y\n")
	eventually(t, "the delete", func() bool { return len(list(t, m, "history", "list")) == 1 })

	unasked := m.Try(t, "history", "sources", "exclude", "/work/b", "--delete")
	require.Contains(t, unasked.Stderr, "The agents still have all of them")
	require.Empty(t, list(t, m, "history", "list"))
}

func TestSourcesPointOutWhatIsWrong(t *testing.T) {
	m := machine.Bare(t)
	m.Files(t, map[string]string{
		".claude/projects/p/one.jsonl": claudeLines("/work/clients/x", "first", "m"),
		".claude/projects/p/odd.jsonl": `{"kind": "of the future"}` + "\n",
		"private/notes.txt":            "",
	})
	m.Run(t, "history", "sync")
	exclude := func(folder string) string { return m.Try(t, "history", "sources", "exclude", folder).Stderr }
	require.Contains(t, exclude("/work/clinets"), "Did you mean /work/clients?")
	require.Contains(t, exclude("~/privat"), "Did you mean "+filepath.Join(m.Home, "private"))
	require.Empty(t, exclude("~/private"))
	require.NotContains(t, exclude("/work/clients"), "There is no folder")

	listed := m.Run(t, "history", "sources", "list")
	require.Contains(t, listed, "There is no folder /work/clinets here")
	require.Regexp(t, `Not read \(claude\): .*odd.jsonl: \w`, listed)
}

func TestAnAgentsConfigFolderIsASourceUnderAnyName(t *testing.T) {
	m := machine.Bare(t)
	laptop := corpus.New(filepath.Join(m.Home, "laptop"))
	for range 6 {
		_, err := laptop.Add(1, 0)
		require.NoError(t, err)
	}
	folders, err := os.ReadDir(filepath.Join(m.Home, "laptop"))
	require.NoError(t, err)
	for i, folder := range folders {
		copied := filepath.Join(m.Home, fmt.Sprint("copy", i))
		require.NoError(t, os.Rename(filepath.Join(m.Home, "laptop", folder.Name()), copied))
		m.Run(t, "history", "sources", "add-home", copied)
	}
	require.Len(t, list(t, m, "history", "list"), laptop.Sessions)

	m.Run(t, "history", "sources", "remove-home", "~/copy0")
	require.NotContains(t, m.Run(t, "history", "sources", "list", "--json"), "copy0")
}

func TestListsTellProjectsApartAndFindNames(t *testing.T) {
	m := machine.Bare(t)
	m.Files(t, map[string]string{
		".claude/projects/p/one.jsonl":   claudeLines("/work/api", "first", "m"),
		".claude/projects/p/two.jsonl":   claudeLines("/oss/api", "second", "m"),
		".claude/projects/p/three.jsonl": claudeLines(`C:\Src\Shop`, "third", "m"),
		".claude/projects/p/four.jsonl":  claudeLines(`c:\src\shop`, "fourth", "m"),
	})
	listed := m.Run(t, "history", "list", "--since", "yesterday", "--until", "today")
	for _, row := range []string{` work/api .*first`, ` oss/api .*second`, ` Shop .*third`} {
		require.Regexp(t, row, listed)
	}
	require.Len(t, tokensBy(t, m, "project"), 3)
	require.Contains(t, m.Try(t, "history", "list", "--since", "3/4/2026").Stderr, "write 2026-03-04 or 2026-04-03")

	m.Run(t, "history", "rename", "one", "Quince jam")
	require.Regexp(t, `title +Quince jam`, m.Run(t, "history", "search", "quince"))
}
