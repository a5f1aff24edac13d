//go:build linux

package window

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	_ "github.com/mattn/go-sqlite3"
	"github.com/stretchr/testify/require"
)

// tamper runs a statement on a connection that stays open until it is closed.
func (w *window) tamper(statement string) *sql.DB {
	db, err := sql.Open("sqlite3", filepath.Join(w.dataDir(), "paddock.db"))
	require.NoError(w, err)
	_, err = db.Exec(statement)
	require.NoError(w, err)
	return db
}

func TestADamagedStoreCanBeRepaired(t *testing.T) {
	const title, damage = "Paddock’s database is damaged", "this is not a database, whatever its name says"
	w := onADesktop(t)
	w.Files(t, map[string]string{".local/share/paddock/paddock.db": damage})
	w.open().find(title)
	w.screenshot("store-damaged").answers(title, "Tab", "Return").find("The database is repaired")
	w.screenshot("store-repaired").answers("The database is repaired", "Tab", "Return").sees("No chats yet.")

	kept, _ := filepath.Glob(filepath.Join(w.dataDir(), "damaged-*.db"))
	require.Len(t, kept, 1)
	content, _ := os.ReadFile(kept[0])
	require.Equal(t, damage, string(content))
}

func TestANewerStoreIsLeftAsItIs(t *testing.T) {
	const title = "This database is from a newer Paddock"
	w := onADesktop(t)
	require.NoError(t, w.tamper("PRAGMA user_version = 999").Close())
	before, _ := os.ReadFile(filepath.Join(w.dataDir(), "paddock.db"))
	w.open().find(title)
	w.screenshot("store-newer").answers(title, "Return").ends()
	after, _ := os.ReadFile(filepath.Join(w.dataDir(), "paddock.db"))
	require.Equal(t, before, after)
}

func TestALockedStoreCanBeTriedAgain(t *testing.T) {
	const title = "Paddock’s database is in use"
	w := onADesktop(t)
	holder := w.tamper("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
	w.open().find("Paddock .waiting for its database.")
	w.find(title)
	require.NoError(t, holder.Close())
	w.screenshot("store-locked").answers(title, "Tab", "Return").sees("No chats yet.")
}
