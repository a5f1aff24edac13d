//go:build linux

package endurance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// onSmallDisk runs a script whose data folder, $PADDOCK_HOME, is a disk of 3 MB. It
// returns what was printed after each line "step".
func onSmallDisk(t *testing.T, m *machine.Machine, script string) []string {
	t.Parallel()
	if out, err := exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", m.Dir).CombinedOutput(); err != nil {
		t.Skipf("it needs a mount namespace: %v: %s", err, out)
	}
	out, _ := m.Command("unshare", "-rm", "sh", "-c", `export PADDOCK_HOME="$HOME/disk"
		mkdir "$PADDOCK_HOME" && mount -t tmpfs -o size=3m none "$PADDOCK_HOME" || exit
		paddock() { `+machine.Paddock+` "$@"; }
		step() { echo "<step>"; said=$(paddock "$@" 2>&1); echo "$? $said"; }
		paddock run bash "echo earlier" >/dev/null 2>&1
		`+script).CombinedOutput()
	steps := strings.Split(string(out), "<step>\n")
	require.Empty(t, steps[0])
	return steps[1:]
}

func TestAFullDiskIsNamedAndCostsNothingEarlier(t *testing.T) {
	m := machine.Bare(t)
	require.NoError(t, corpus.New(filepath.Join(m.Home, "later")).Fill(30e6))
	steps := onSmallDisk(t, m, `
		step run bash "head -c 6000000 /dev/urandom | base64; echo finished >&2" -o ndjson | grep -v text_delta
		mv "$HOME"/later/.c* "$HOME"; step history sync
		mount -o remount,size=100m "$PADDOCK_HOME"; step history search earlier; step ps --json; step config set timeout 5m`)
	require.Regexp(t, `(?s)not_recorded.*disk is full.*"status":"completed"`, steps[0])
	require.Regexp(t, `(?s)^1 .*(disk is full|has room)`, steps[1])
	require.Regexp(t, `(?s)^0 .*echo earlier`, steps[2])
	require.Equal(t, []string{"0 []\n", "0 \n"}, steps[3:])
}

func TestAReadOnlyDiskIsNamed(t *testing.T) {
	steps := onSmallDisk(t, machine.Bare(t), `
		mount -o remount,ro "$PADDOCK_HOME"; step run bash "touch ran"; step doctor paddock
		mount -o remount,rw "$PADDOCK_HOME"; step history list; ls`)
	require.Regexp(t, `(?s)^1 .*paddock.db.*writable`, steps[0])
	require.Regexp(t, `(?s)^1 .*paddock.db.*writable`, steps[1])
	require.Regexp(t, `(?s)^0 .*echo earlier`, steps[2])
	require.NotContains(t, steps[2], "ran")
}

func TestDamageInsideTheStoreIsNamed(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.Run(t, "run", "bash", "echo earlier")
	path := filepath.Join(dataOf(m), "paddock.db")
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	const page = 16 << 10
	for at := 0; at < len(whole); at += page * built.Rounds(4, 1) {
		damaged := append([]byte{}, whole...)
		copy(damaged[at:], strings.Repeat("\xff", page))
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		for _, args := range [][]string{{"history", "search", "earlier"}, {"run", "bash", "true"}} {
			require.Regexp(t, `(?s)^0 |^1 .*(history check --repair|its file damaged)`, ending(m.Try(t, args...)), "page %d: %v", at/page, args)
		}
	}
}

func TestADeletedWorkingFolderIsNamed(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	gone := filepath.Join(m.Home, "gone")
	require.NoError(t, os.Mkdir(gone, 0o700))
	require.Equal(t, "after\n", m.Run(t, "run", "bash", "--cwd", gone, `rmdir "$PWD"; echo after`))
	require.Regexp(t, `(?s)^2 .*gone`, ending(m.Try(t, "run", "bash", "--cwd", gone, "true")))

	inside := func(command string) string {
		out, _ := m.Command("sh", "-c", `mkdir gone && cd gone && rmdir ../gone && `+machine.Paddock+` `+command+`; echo " $?"`).CombinedOutput()
		return string(out)
	}
	require.Regexp(t, `(?s)current folder no longer exists.* 2\n$`, inside("run bash true"))
	require.Regexp(t, `(?s)rmdir.* 0\n$`, inside("history list"))
}
