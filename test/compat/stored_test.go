//go:build linux

package compat

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// A sample is what a release left on a user's machine, and what it answered there.
type sample struct {
	// Keyring has the values of the service "paddock", by account.
	Keyring map[string]string `json:"keyring"`
	// Answers has what commands print, by their arguments.
	Answers map[string]any `json:"answers"`
}

func unpackStore(t *testing.T, m *machine.Machine, dir string) {
	packed, err := os.Open(filepath.Join(dir, "paddock.db.gz"))
	require.NoError(t, err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	require.NoError(t, err)
	database, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	m.Files(t, map[string]string{dataFolder + "/paddock.db": string(database)})
}

// restore gives a new user the sample's database and keyring.
func restore(t *testing.T, dir string, keyring map[string]string) *machine.Machine {
	m := machine.Bare(t)
	m.Env = append(m.Env, "TZ=UTC")
	unpackStore(t, m, dir)
	ring := m.StartKeyring(t)
	for account, value := range keyring {
		ring.Put(account, value)
	}
	m.Run(t, "history", "sync") // The agents' own transcripts are gone.
	return m
}

func answer(t *testing.T, m *machine.Machine, command string) any {
	return decoded(m.Run(t, strings.Split(command, " ")...))
}

// decoded returns the value of a command's JSON, or else its text.
func decoded(out string) (value any) {
	if json.Unmarshal([]byte(out), &value) != nil {
		return out
	}
	return value
}

// requireWithin allows new keys, and nothing else that is different.
func requireWithin(t *testing.T, path string, old, now any) {
	switch old := old.(type) {
	case map[string]any:
		require.IsType(t, old, now, path)
		for key := range old {
			requireWithin(t, path+"."+key, old[key], now.(map[string]any)[key])
		}
	case []any:
		require.Len(t, now, len(old), path)
		for i := range old {
			requireWithin(t, fmt.Sprintf("%s[%d]", path, i), old[i], now.([]any)[i])
		}
	default:
		require.Equal(t, old, now, path)
	}
}

func TestEveryEarlierStoreOpensWhole(t *testing.T) {
	if dir := currentSample(t); *update && !exists(dir) {
		makeSample(t, dir)
	}
	require.DirExists(t, currentSample(t), `the format is new: run "make promises"`)
	dirs, _ := filepath.Glob("testdata/format-*")
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join(dir, "sample.json"))
			require.NoError(t, err)
			s := machine.Decode[sample](t, string(text))
			m := restore(t, dir, s.Keyring)
			for command, want := range s.Answers {
				requireWithin(t, command+": $", want, answer(t, m, command))
			}
			require.Equal(t, fmt.Sprintln(len(shortKey), len(longKey)), m.Run(t, "run", "keyed", "echo ${#SHORT_KEY} ${#LONG_KEY}"))
		})
	}
}
