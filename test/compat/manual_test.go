//go:build linux

package compat

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// A manual is the set of names that users are shown as code: words, flags, package.Name
// and calls, as ".Name(".
type manual map[string]bool

var (
	code = regexp.MustCompile("(?s)```.*?```|`[^`\n]+`")
	// A name is looked for in each of these forms.
	nameForms = []*regexp.Regexp{
		regexp.MustCompile(`\w+`),
		regexp.MustCompile(`[\w-]+`),
		regexp.MustCompile(`\b[a-z]+\.[A-Z]\w*`),
		regexp.MustCompile(`\.[A-Z]\w*\(`),
	}
)

func readManual(t *testing.T) manual {
	pages, err := filepath.Glob(filepath.Join(machine.Checkout(), "docs", "*.md"))
	require.NoError(t, err)
	shown := manual{}
	for _, page := range append(pages, filepath.Join(machine.Checkout(), "README.md")) {
		if name := filepath.Base(page); name == "architecture.md" || name == "adding-a-source.md" {
			// These are for changing Paddock itself.
			continue
		}
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, span := range code.FindAllString(string(text), -1) {
			shown.add(span)
		}
	}
	examples, err := os.ReadFile(filepath.Join(machine.Checkout(), "runtimes", "example_test.go"))
	require.NoError(t, err)
	shown.add(string(examples)) // The README sends readers there.
	return shown
}

func (m manual) add(text string) {
	for _, form := range nameForms {
		for _, name := range form.FindAllString(text, -1) {
			m[name] = true
		}
	}
}

func (m manual) showsAll(names []string) bool {
	for _, name := range names {
		if !m[name] {
			return false
		}
	}
	return true
}
