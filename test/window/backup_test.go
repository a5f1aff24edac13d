//go:build linux

package window

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSettingsBackUpRepairAndRestore(t *testing.T) {
	w := onADesktop(t)
	w.Run(t, "run", "bash", "echo earlier")
	w.Run(t, "history", "sync")
	w.Run(t, "config", "set", "timeout", "5m")
	w.Run(t, "config", "set", "claude.model_id", "sonnet")
	w.Run(t, "trust", "add", ".")
	backup := filepath.Join(w.Home, "backup.db")
	const scrollThere = `document.querySelector('[aria-label="Backup and repair"]').scrollIntoView()`
	w.open().click("Settings").click("Back up…").chooses("Export as", backup).sees("Wrote ~/backup.db. Sessions: 1.")
	w.click("Check for damage").sees("No damage was found.")

	require.NoError(t, w.tamper(`UPDATE block_data SET data = x'00'; UPDATE messages SET detail = '{'`).Close())
	w.click("Check for damage").sees("The database is damaged").script(scrollThere).screenshot("settings-damaged")
	w.click("Repair").sees("Repaired. Sessions: 1.", "These sessions have lost something")

	w.Run(t, "config", "set", "timeout", "1h")
	w.Run(t, "config", "unset", "claude.model_id")
	w.Run(t, "trust", "rm", ".")
	w.click("Keys").click("Settings")
	require.NoError(t, w.tamper(`PRAGMA foreign_keys = on; DELETE FROM sessions`).Close())
	w.click("Restore…").chooses("Choose a file", backup).sees("New sessions: 1.", `setting "timeout"`, "the trust in")
	w.holds(`[...document.querySelectorAll("input")].some((input) => input.value === "sonnet")`)
	w.script(scrollThere).screenshot("settings-restored")
}

func TestDamagedSettingsCanBeRepairedAtTheStart(t *testing.T) {
	const damaged, repaired = "Paddock’s database is damaged", "The database is repaired"
	w := onADesktop(t)
	w.Run(t, "run", "bash", "echo earlier")
	db := w.tamper(`PRAGMA wal_checkpoint(TRUNCATE)`)
	var page int
	const root = `SELECT rootpage FROM sqlite_schema WHERE type = 'index' AND tbl_name = 'settings'`
	require.NoError(t, db.QueryRow(root).Scan(&page))
	require.NoError(t, db.Close())
	path := filepath.Join(w.dataDir(), "paddock.db")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	clear(data[(page-1)*8192:][:8192])
	require.NoError(t, os.WriteFile(path, data, 0o600))

	w.open().find(damaged)
	w.answers(damaged, "Tab", "Return").find(repaired)
	w.answers(repaired, "Tab", "Return").click("History").sees("echo earlier")
}
