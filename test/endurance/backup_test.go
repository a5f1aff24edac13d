//go:build linux

package endurance

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// largeBackup is larger than a small disk.
func largeBackup(t *testing.T) (path string, sessions int) {
	m := machine.Bare(t)
	require.NoError(t, corpus.New(m.Home).Fill(8e6))
	m.Run(t, "history", "sync")
	path = filepath.Join(m.Home, "backup.db")
	return path, machine.Decode[struct{ Sessions int }](t, m.Run(t, "history", "backup", path, "--json")).Sessions
}

func TestAKilledRestoreAddsAllOrNothing(t *testing.T) {
	t.Parallel()
	backup, want := largeBackup(t)
	m := machine.Bare(t)
	for wait, count := 20*time.Millisecond, 0; count == 0; wait *= 2 {
		restore := m.Command(machine.Paddock, "history", "restore", backup)
		require.NoError(t, restore.Start())
		timer := time.AfterFunc(wait, func() { _ = restore.Process.Kill() })
		err := restore.Wait()
		require.False(t, timer.Stop() && err != nil, "it failed by itself: %v", err)
		count = len(machine.Decode[[]any](t, m.Run(t, "history", "list", "--limit", "0", "--json")))
		require.Contains(t, []int{0, want}, count)
	}
	m.Run(t, "history", "check")
	left, _ := filepath.Glob(filepath.Join(dataOf(m), "*temporary*"))
	require.Empty(t, left)
}

func TestAFullDiskLosesNothingInAnUpgradeARestoreOrABackup(t *testing.T) {
	m := machine.Bare(t)
	backup, _ := largeBackup(t)
	require.NoError(t, os.Link(backup, filepath.Join(m.Home, "large.db")))
	m.Env = append(m.Env, "OLD="+filepath.Join(machine.Checkout(), "test/compat/testdata/format-2/paddock.db.gz"))
	steps := onSmallDisk(t, m, `
		filler="$PADDOCK_HOME/filler"
		fill() { head -c 9000000 /dev/zero >"$filler" 2>/dev/null; truncate -s -100000 "$filler"; }
		fill; step history restore "$HOME/large.db"; step history backup "$PADDOCK_HOME/backup.db"; ls "$PADDOCK_HOME"
		step history list
		rm -r "$PADDOCK_HOME"/*; gunzip <"$OLD" >"$PADDOCK_HOME/paddock.db"
		fill; step history list; gunzip <"$OLD" | cmp - "$PADDOCK_HOME/paddock.db" && echo same
		rm "$filler"; step history list; ls "$PADDOCK_HOME"`)
	require.Regexp(t, `(?s)^1 .*no space left`, steps[0])
	require.Regexp(t, `(?s)^1 .*can't write .*backup.db.*full`, steps[1])
	require.NotRegexp(t, `partial|temporary|\nbackup.db`, steps[1])
	require.Regexp(t, `(?s)^0 .*echo earlier`, steps[2])
	require.Regexp(t, `(?s)^1 .*it is unchanged.*has room.*same`, steps[3])
	require.Regexp(t, `(?s)^0 .*claude.*paddock.db.format-2`, steps[4])
}
