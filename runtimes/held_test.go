package runtimes

import (
	"testing"

	"github.com/stretchr/testify/require"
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
