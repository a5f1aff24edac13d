package markdown

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFenceIsLongerThanAnyRunOfBackticksInTheCode(t *testing.T) {
	require.Equal(t, "```go\nx := `a`\n```", CodeBlock("go", "x := `a`\n"))
	require.Equal(t, "`````\n```\n````\n`````", CodeBlock("", "```\n````"))
}
