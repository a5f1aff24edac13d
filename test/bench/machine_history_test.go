//go:build linux

package bench

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/sshd"
)

// BenchmarkMachineHistory syncs 300 MB of transcripts from a machine on loopback. Each time
// includes the command's start, its own SSH connection and the start of the far side.
func BenchmarkMachineHistory(b *testing.B) {
	near, far := machine.Bare(b), machine.Bare(b)
	require.NoError(b, corpus.New(far.Home).Fill(300e6))
	far.Run(b, "history", "sync")
	server := sshd.Start(b, far)
	var first, unchanged, oneSession meter
	sync := func(m *meter) { m.run(b, near.Command(machine.Paddock, "history", "sync", "--machine", "box")) }
	for b.Loop() {
		require.NoError(b, os.RemoveAll(filepath.Join(near.Home, ".local/share/paddock")))
		near.Run(b, "machines", "add", "box", "--ssh", server.Host, "--ssh-config", server.Config, "--yes")
		sync(&first)
		for range 7 {
			sync(&unchanged)
		}
		far.Run(b, "run", "bash", "true")
		sync(&oneSession)
	}
	first.report(b, "first")
	unchanged.report(b, "unchanged")
	oneSession.report(b, "one-session")
}
