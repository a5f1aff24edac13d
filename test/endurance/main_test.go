//go:build linux

// Package endurance treats the built command badly: it kills it, crowds it, and
// takes its disk and its folders away.
package endurance

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	_ "github.com/mattn/go-sqlite3"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// Without the race detector, whose slow start would take most of the kills.
func TestMain(m *testing.M) {
	if os.Getenv("PADDOCK_TEST_ALL") != "" {
		machine.Main(m)
	}
}

func dataOf(m *machine.Machine) string { return filepath.Join(m.Home, ".local", "share", "paddock") }

func requireSound(t *testing.T, dir string) {
	db, err := sql.Open("sqlite3", filepath.Join(dir, "paddock.db"))
	require.NoError(t, err)
	defer db.Close()
	var verdict string
	require.NoError(t, db.QueryRow(`SELECT (SELECT group_concat(integrity_check) FROM pragma_integrity_check) || (SELECT count(*) FROM pragma_foreign_key_check)`).Scan(&verdict))
	require.Equal(t, "ok0", verdict)
}

func list(t *testing.T, m *machine.Machine, args ...string) []machine.Object {
	return machine.Decode[[]machine.Object](t, m.Run(t, append(args, "--json")...))
}

// ending is the exit status, and all that was printed.
func ending(out machine.Output) string { return fmt.Sprint(out.Status, " ", out.Stdout, out.Stderr) }
