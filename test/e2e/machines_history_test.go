//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestAMachinesHistoryIsHereAlsoWhenItIsOffOrRemoved(t *testing.T) {
	t.Parallel()
	far := machine.Bare(t)
	made := corpus.New(far.Home)
	require.NoError(t, made.Fill(2e6))
	near, server := addBox(t, far)
	near.Run(t, "run", "bash", "echo here")

	require.Regexp(t, `changed on box: [1-9]`, near.Run(t, "history", "sync"))
	require.Contains(t, near.Run(t, "history", "sync"), "changed on box: 0")
	far.Run(t, "run", "bash", "echo there")
	require.Len(t, list(t, near, "history", "list", "--machine", "box", "--limit", "0"), made.Sessions+1)
	require.Len(t, list(t, near, "history", "list", "--machine", "local"), 1)

	far.Run(t, "agents", "add", "model", "--template", "ollama", "--model", "m", "--config", `{"base_url":"`+far.Model.URL+`/v1"}`)
	there := result(t, far, "model", "[[say at first]]")["session_id"].(string)
	require.Contains(t, near.Run(t, "history", "show", there, "--machine", "box"), "at first")
	far.Run(t, "run", "model", "[[say once more]]", "--resume", there)
	require.Contains(t, near.Run(t, "history", "show", there), "once more")

	server.Refuse()
	out := near.Try(t, "history", "sync")
	require.Zero(t, out.Status)
	require.Contains(t, out.Stderr, "can't reach box")
	require.Equal(t, 1, near.Try(t, "history", "sync", "--machine", "box").Status)
	require.Equal(t, far.Run(t, "usage", "--csv"), near.Run(t, "usage", "--csv", "--machine", "box"))

	near.Run(t, "machines", "rm", "box")
	require.Contains(t, near.Run(t, "usage", "--by", "machine"), "box")
	word := corpus.Planted[0]
	found := machine.Decode[struct{ Hits []object }](t,
		near.Run(t, "history", "search", word, "--machine", "box", "--limit", "0", "--json"))
	require.Len(t, found.Hits, made.Hits[word])
	require.Contains(t, near.Run(t, "history", "list"), "box:project")
}

func TestAComparisonsEntriesRunOnDifferentMachines(t *testing.T) {
	t.Parallel()
	far := inShop(t, machine.Bare(t))
	near, server := addBox(t, far)
	inShop(t, near)
	require.NoError(t, far.Write("shop/only-there", "x\n"))
	const prompt, check = `echo "$HOME" > answer`, "test -f only-there"

	out := near.Try(t, "compare", "bash@box", prompt, "--machine-cwd", "box=nowhere")
	require.Equal(t, 2, out.Status)
	require.Contains(t, out.Stderr, "on box: there is no folder")

	c := machine.Decode[comparison](t, near.Run(t, "compare", "bash,bash@box", prompt, "--check", check, "-o", "json"))
	require.False(t, c.Entries[0].Check.Passed)
	require.True(t, c.Entries[1].Check.Passed)
	require.Equal(t, []string{"answer"}, c.Entries[1].FilesChanged)
	require.True(t, strings.HasPrefix(c.Entries[1].Path, "box:/"), c.Entries[1].Path)
	require.Contains(t, near.Run(t, "comparisons", "show", c.ID), "It started from other files")
	require.Contains(t, near.Run(t, "diff", c.Entries[1].SessionID), "+"+far.Home)
	require.Contains(t, near.Try(t, "comparisons", "pick", c.ID, "bash@box", "--yes").Stderr, "On box: Merged 1 file")
	require.Equal(t, far.Home+"\n", readText(t, far.Dir, "answer"))
	require.NoFileExists(t, filepath.Join(near.Dir, "answer"))
	require.NoDirExists(t, c.Entries[0].Path)
	require.Regexp(t, `bash@box +1 +1 of 1 `, near.Run(t, "comparisons", "scoreboard"))

	// An entry outlives the command that started it, and its connection.
	started, finish := filepath.Join(far.Home, "started"), filepath.Join(far.Home, "finish")
	waiting := "touch " + started + "; until test -f " + finish + "; do sleep 0.1; done; " + prompt
	cmd := near.Command(machine.Paddock, "compare", "bash@box", waiting, "--check", check)
	require.NoError(t, cmd.Start())
	latest := func() comparison {
		return machine.Decode[[]comparison](t, near.Run(t, "comparisons", "list", "--json"))[0]
	}
	eventually(t, "the entry to start", func() bool {
		_, err := os.Stat(started)
		return err == nil && latest().ID != c.ID
	})
	require.NoError(t, cmd.Process.Kill())
	_ = cmd.Wait()
	server.Refuse()
	id := latest().ID
	require.Contains(t, near.Run(t, "comparisons", "show", id), "box does not answer")
	require.NoError(t, os.WriteFile(finish, nil, 0o600))
	server.Resume()
	eventually(t, "the entry to pass", func() bool {
		return strings.Contains(near.Run(t, "comparisons", "show", id), "passed")
	})

	near.Files(t, map[string]string{"only-here.json": `{"runtime_id": "bash"}`})
	id = strings.TrimSpace(near.Run(t, "compare", filepath.Join(near.Home, "only-here.json@box"), "sleep 600", "--detach"))
	near.Run(t, "comparisons", "stop", id)
	require.Equal(t, "cancelled", latest().Status)
}
