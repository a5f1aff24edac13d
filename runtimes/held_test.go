package runtimes

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/redact"
)

func TestOnlyTheLastTextIsHeldForTheOutputTransform(t *testing.T) {
	var held heldAnswer
	var shown []Body
	publish := func(body Body) { shown = append(shown, body) }
	for _, body := range []Body{
		TextDelta{Text: "I'll ", PartID: "1"}, TextDelta{Text: "look.", PartID: "1"}, ToolStarted{ID: "t"},
		TextDelta{Text: "Aside.", PartID: "2"}, TextDelta{Text: "The answer.", PartID: "3"},
	} {
		if !held.takes(body, publish) {
			publish(body)
		}
	}
	require.Equal(t, []Body{TextDelta{Text: "I'll look.", PartID: "1"}, ToolStarted{ID: "t"}, TextDelta{Text: "Aside.", PartID: "2"}}, shown)
	require.Equal(t, "The answer.", held.String())
}

func TestCommentaryIsNotTheOutputWhereTheTransformReturnsNothing(t *testing.T) {
	run := &Run{session: &Session{options: Options{OutputTransform: "code-only"}, redactor: redact.New()}}
	run.tally.add(Event{Body: TextDelta{Text: "I'll look.", PartID: "1"}})
	require.Empty(t, run.fold(StatusCompleted, Outcome{}, 0).Output)
	require.Equal(t, "I'll look.", run.fold(StatusCancelled, Outcome{}, 0).Output)
}
