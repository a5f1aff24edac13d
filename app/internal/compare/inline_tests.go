package compare

import (
	"context"
	"path"
	"strings"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// inlineTestStart matches where the tests inside a source file begin. By convention they come last.
var inlineTestStart = lazyregexp.New(
	`(?m)^\s*(#\[cfg\(test\)\]|#\[(\w+::)?test\b|test\s+("|\{)|if \(import\.meta\.vitest\))`)

// hasInlineTests lists the extensions of the languages that have such tests.
var hasInlineTests = map[string]bool{".rs": true, ".zig": true, ".js": true, ".ts": true}

// changesInlineTests reports whether a change alters the tests inside a source file.
func changesInlineTests(ctx context.Context, all snapshots.Snapshots, c snapshots.Change) bool {
	if !c.Old.Exists() || !hasInlineTests[path.Ext(c.Path)] {
		return false
	}
	var texts [2]string
	err := all.ReadEach(ctx, []snapshots.Version{c.Old, c.New}, func(i int, content []byte) error {
		texts[i] = string(content)
		return nil
	})
	return err == nil && weakensInlineTests(texts[0], texts[1])
}

// weakensInlineTests is false if the old tests' lines are all still there, in their order, and
// none is newly ignored.
func weakensInlineTests(before, after string) bool {
	start := inlineTestStart().FindStringIndex(before)
	if start == nil {
		return false
	}
	if strings.Count(after, "#[ignore") > strings.Count(before, "#[ignore") {
		return true
	}
	for line := range strings.Lines(before[start[0]:]) {
		var found bool
		_, after, found = strings.Cut(after, strings.TrimSpace(line))
		if !found {
			return true
		}
	}
	return false
}
