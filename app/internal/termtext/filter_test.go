package termtext

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFilterKeepsOnlyStylesThatHideNothing(t *testing.T) {
	for painted, want := range map[string]string{
		"plain\n":                       "plain\n",
		"\x1b[31mred\x1b[0m \x1b[1;22m": "\x1b[31mred\x1b[0m \x1b[1;22m\x1b[m",
		"\x1b[8mhidden\x1b[30m":         "␛[8mhidden␛[30m\x1b[m",
		"\x1b]52;c;eA==\a\r\x1b[2J":     "␛]52;c;eA==␇␍␛[2J\x1b[m",
		"\x9b2J\u009b":                  "\ufffd2J\ufffd",
	} {
		require.Equal(t, want, Filter(painted, true))
		require.NotContains(t, Filter(painted, false), "\x1b")
	}
}
