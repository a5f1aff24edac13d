//go:build linux

package endurance

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(content)
		return err
	}))
	return files
}

func TestAKilledUndoOrRedoIsFinishedOrTakenBack(t *testing.T) {
	built.ReleaseOnly(t)
	k := newKiller(t)
	k.Machine = machine.New(t)
	files := map[string]string{}
	for i := range 60 {
		files[fmt.Sprintf("project/old%d/file%d", i%3, i)] = fmt.Sprintln("deleted", i)
		files[fmt.Sprintf("project/both/file%d", i)] = fmt.Sprintln("before", i)
		files[fmt.Sprintf("changed/both/file%d", i)] = fmt.Sprintln("after", i)
		files[fmt.Sprintf("changed/new%d/file%d", i%3, i)] = fmt.Sprintln("added", i)
	}
	k.Files(t, files)
	want := map[string]map[string]string{"undo": filesIn(t, k.Dir)}
	const work = "[[sh rm -r old?; cp -r ../changed/. .]]"
	result := k.Machine.Run(t, "run", "claude", "--allow-tool", "Bash", "--output", "json", work)
	id := machine.Decode[machine.Object](t, result)["session_id"].(string)
	want["redo"] = filesIn(t, k.Dir)
	require.NotEqual(t, want["undo"], want["redo"])

	opposite := map[string]string{"undo": "redo", "redo": "undo"}
	last := "redo"
	for halfWay := 0; halfWay < 15; {
		k.try(opposite[last], id, "--yes")
		if left := fmt.Sprint(filesIn(t, k.Dir)); left != fmt.Sprint(want["undo"]) && left != fmt.Sprint(want["redo"]) {
			halfWay++
		}
		last = []string{"undo", "redo"}[k.random.IntN(2)]
		out := k.Try(t, last, id, "--yes")
		require.True(t, out.Status == 0 || strings.Contains(out.Stderr, "nothing to "+last), ending(out))
		require.Equal(t, want[last], filesIn(t, k.Dir))
	}
}

func TestSnapshotsNeverFillTheDisk(t *testing.T) {
	steps := onSmallDisk(t, machine.New(t), `
		head -c 6000000 /dev/urandom | split -b 100000
		step run claude "[[say hello]]" -o ndjson; step history list`)
	require.Regexp(t, `(?s)^0 .*no_undo.*free disk space.*"status":"completed"`, steps[0])
	require.NotContains(t, steps[0], "not_recorded")
	require.Regexp(t, `(?s)^0 .*say hello`, steps[1])
}
