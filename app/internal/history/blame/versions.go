package blame

import (
	"bytes"
	"context"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
	"github.com/paddock-app/paddock/internal/edits"
)

// readKeys returns the keys of each version's lines. The versions of a file have most lines
// in common, so each is read once, and each line is worked out and kept once.
func (b Blame) readKeys(ctx context.Context, versions []snapshots.Version) (map[objects.Hash][]string, error) {
	keys := map[objects.Hash][]string{}
	var distinct []snapshots.Version
	for _, version := range versions {
		if _, listed := keys[version.Hash]; !listed {
			keys[version.Hash] = nil
			distinct = append(distinct, version)
		}
	}
	keyOf := map[string]string{}
	err := b.changes.Snapshots().ReadEach(ctx, distinct, func(i int, content []byte) error {
		if len(content) > MaxFileSize || snapshots.IsBinary(content) {
			return nil
		}
		var own []string
		for line := range bytes.Lines(content) {
			key, known := keyOf[string(line)]
			if !known {
				key = edits.Key(string(line))
				keyOf[string(line)] = key
			}
			if key != "" {
				own = append(own, key)
			}
		}
		keys[distinct[i].Hash] = own
		return nil
	})
	return keys, err
}
