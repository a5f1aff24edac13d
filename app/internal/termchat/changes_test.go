package termchat

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/workspace/review"
	"github.com/paddock-app/paddock/runtimes"
)

// The runs "early" and "late" have changed the same file, so the first can't be undone alone.

func (*scene) Turns(context.Context, string) (review.Turns, error) {
	return review.Turns{Turns: []review.ChangedTurn{
		{RunID: "early", Number: 1, Files: 3, Added: 12, Removed: 4}, {RunID: "late", Number: 2, Files: 1, Added: 1},
	}}, nil
}

func (*scene) Patch(_ context.Context, scope review.Scope) (string, error) {
	return "--- a/sum.go\n+++ b/sum.go\n@@ -1 +1 @@\n-sum := 1\n+sum := 0 // \x1b[3J" + scope.RunID + "\n", nil
}

func (*scene) Preview(_ context.Context, step review.FileStep) (preview review.StepPreview, _ error) {
	switch {
	case step.Redo || slices.Contains(step.Undo, "late"):
		preview.Files = []review.Effect{{Path: "sum.go", What: "restore"}}
		preview.Warnings = []string{"A commit stays."}
	case slices.Contains(step.Undo, "early"):
		preview.Conflicts = []review.Effect{{Path: "sum.go", What: "changed since"}}
	}
	return preview, nil
}

func (s *scene) Take(_ context.Context, step review.FileStep) error {
	s.note("take", step.Undo, step.Redo)
	return nil
}

func TestChangesAreShownUndoneAndRewound(t *testing.T) {
	s := newScene(t)
	for i, run := range []string{"early", "late"} {
		for _, event := range eventsOf(run, runtimes.UserInput{Text: run + " prompt"}, completed) {
			s.put(runs.Update{Event: &event})
		}
		s.Sees(fmt.Sprint("/diff ", i+1))
	}
	s.Sees("± 3 files changed +12 -4 · /diff 1 · /undo 1", "± 1 file changed +1 ")
	s.Type("/diff 1", enter).Sees("-sum := 1", "+sum := 0 // ␛[3Jearly")
	s.Type("/diff 9", enter).Sees(`no turn "9"`)

	s.Type("/undo 1", enter).Sees("nothing is changed", "sum.go (changed since)")
	s.Type("/undo ", enter).Sees("sum.go (restore)", "A commit stays.", "changes of turn 2?", ready).Type(enter)
	s.called("take [late] false")
	s.Sees("Undone.").Type("/redo", enter).Sees("Bring back", ready).Type(enter)
	s.called("take [] true")

	s.Sees("Redone.").Type("/rewind", enter).Sees("Rewind the files").Type("early", enter)
	s.Sees("Undo them and rewind").Type(enter)
	s.called("take [early late] false")
	s.Sees("in a fork").Type(" again", enter)
	s.called("fork early early prompt again")

	s.Lacks("Working").Type("/retry", enter).Sees("Keep them and retry").Type("2")
	s.called("fork late late prompt")
	assert.Empty(t, s.calls)
}
