//go:build linux

package window

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSettingsBackUpRepairAndRestore(t *testing.T) {
	w := onADesktop(t)
	w.Run(t, "run", "bash", "echo earlier")
	w.Run(t, "history", "sync")
	w.Run(t, "config", "set", "timeout", "5m")
	w.Run(t, "trust", "add", ".")
	backup := filepath.Join(w.Home, "backup.db")
	const scrollThere = `document.querySelector('[aria-label="Backup and repair"]').scrollIntoView()`
	w.open().click("Settings").click("Back up…").chooses("Export as", backup).sees("Wrote ~/backup.db. Sessions: 1.")
	w.click("Check for damage").sees("No damage was found.")

	require.NoError(t, w.tamper(`UPDATE block_data SET data = x'00'; UPDATE messages SET detail = '{'`).Close())
	w.click("Check for damage").sees("The database is damaged").script(scrollThere).screenshot("settings-damaged")
	w.click("Repair").sees("Repaired. Sessions: 1.", "These sessions have lost something")

	w.Run(t, "config", "set", "timeout", "1h")
	w.Run(t, "trust", "rm", ".")
	require.NoError(t, w.tamper(`PRAGMA foreign_keys = on; DELETE FROM sessions`).Close())
	w.click("Restore…").chooses("Choose a file", backup).sees("New sessions: 1.", `setting "timeout"`, "the trust in")
	w.script(scrollThere).screenshot("settings-restored")
}
