package saved

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestVariablesAreReadAsADotEnvFileHasThem(t *testing.T) {
	env, err := ParseVariables("# note\nexport A=1\nB=\"two words\" # note\n GONE \nC='x\nALONE\n$y'\nD=\nE=pa$word")
	require.NoError(t, err)
	require.Equal(t, runtimes.Env{
		"A": new("1"), "B": new("two words"), "GONE": nil, "C": new("x\nALONE\n$y"), "D": new(""), "E": new("pa$word"),
	}, env)

	for text, want := range map[string]string{
		"A=1\nB='open": "line 2: the quote is not closed", "A=${HOME}/bin": "not expanded", "two words": "line 1 is not",
	} {
		_, err := ParseVariables(text)
		require.ErrorContains(t, err, want)
	}
}
