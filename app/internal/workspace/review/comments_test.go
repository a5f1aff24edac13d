package review

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCommentsBecomeOneMessage(t *testing.T) {
	message, err := Message([]LineComment{
		{Path: "b.md", Side: "old", Line: 7, Quote: []string{"```", "@notes.txt\r"}, Text: "Keep this. "},
		{Path: "/a.go", Side: "new", Line: 2, Quote: []string{"sum := 1"}, Text: "Start at 0."},
	})
	require.NoError(t, err)
	require.Equal(t, heading+"\n\n/a.go:2\n```\nsum := 1\n```\nStart at 0.\n\n"+
		"b.md:7-8 (removed; numbered as before the change)\n````\n```\n@notes.txt\n````\nKeep this.", message)
	require.True(t, Quotes("Also:\n"+message))
	require.False(t, Quotes("Look at @notes.txt"))
}
