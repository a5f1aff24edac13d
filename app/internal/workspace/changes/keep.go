package changes

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
)

// Keeping makes the action leave some files or folders as they are. Their paths are
// absolute, or as in its preview. One that it would not change is an error.
func (a Action) Keeping(paths ...string) Action {
	a.kept = paths
	return a
}

// without takes the changes to some files or folders out of an intent.
func (in intent) without(kept []string) (intent, error) {
	all := in.changes
	for _, given := range kept {
		path := given
		if relative, err := filepath.Rel(in.step.Top, given); filepath.IsAbs(given) && err == nil {
			path = relative
		}
		path = filepath.ToSlash(filepath.Clean(path))
		isKept := func(change snapshots.Change) bool {
			return change.Path == path || strings.HasPrefix(change.Path, path+"/")
		}
		if !slices.ContainsFunc(all, isKept) {
			const format = "%q is not among the files to change: give its path from %s"
			return intent{}, problem.Invalidf(format, given, in.step.Top)
		}
		in.changes = slices.DeleteFunc(slices.Clone(in.changes), isKept)
	}
	return in, nil
}
