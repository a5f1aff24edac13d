//go:build linux

// Package compat holds each release to the earlier ones: what their manuals showed, and
// what users have stored.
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

// features has a line for each thing that exists today, and whether the manual shows it.
type features map[string]bool

// keeps compares today's features with the record of those that any manual has shown. The
// record only grows, so leaving something out of the manual does not end its promise.
func keeps(t *testing.T, name string, today features) {
	path := filepath.Join("testdata", name)
	text, _ := os.ReadFile(path)
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	var gone, added []string
	for _, line := range recorded {
		if _, exists := today[line]; !exists {
			gone = append(gone, line)
		}
	}
	require.Empty(t, gone, "programs may rely on these, which are gone or have changed")
	for line, shown := range today {
		if shown && !slices.Contains(recorded, line) {
			added = append(added, line)
		}
	}
	if !*update {
		assert.Empty(t, added, `the manual now shows these: if they are to stay for good, run "make promises"`)
		return
	}
	recorded = append(recorded, added...)
	slices.Sort(recorded)
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(recorded, "\n")+"\n"), 0o600))
}
