package keyring

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAValueOverWindowsLimitIsKeptWhole(t *testing.T) {
	if os.Getenv("WINEPREFIX") == "" {
		t.Skip("only a Wine prefix has a credential store that is not the user's own")
	}
	name := "TEST_" + rand.Text()
	for _, value := range []string{strings.Repeat("ż", 4000), "short", ""} {
		if value == "" {
			require.NoError(t, remove(name))
		} else {
			require.NoError(t, write(name, value))
		}
		got, err := read(name)
		require.NoError(t, err)
		require.Equal(t, value, got)
	}
}
