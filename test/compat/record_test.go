//go:build linux

// Package compat holds each release to the earlier ones: what programs were written
// against, and what users have stored.
package compat

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

var update = flag.Bool("update", false, "record what is new")

func TestMain(m *testing.M) { machine.Main(m) }

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(line string) bool { return slices.Contains(some, line) })
}

// keeps compares today's features with a record of them, which only ever grows.
func keeps(t *testing.T, name string, features []string) {
	path := filepath.Join("testdata", name)
	text, _ := os.ReadFile(path)
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	require.Empty(t, without(recorded, features), "programs may rely on these, which are gone or have changed")
	if *update {
		slices.Sort(features)
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(slices.Compact(features), "\n")+"\n"), 0o600))
	} else {
		assert.Empty(t, without(features, recorded), `these are new: if they are to stay for good, run "make promises"`)
	}
}
