package lines

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAllSkipsOnlyBlankAndOverlongLines(t *testing.T) {
	const limit = 200_000
	fits := strings.Repeat("x", limit)
	var got []string
	for line, err := range All(strings.NewReader("a\r\n\n"+fits+"\n"+fits+"y\nlast"), limit) {
		if err != nil {
			line = []byte(err.Error())
		}
		got = append(got, string(line))
	}
	require.Equal(t, []string{"a", fits, "line too long", "last"}, got)
}
