package capture

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBufferKeepsStartAndEnd(t *testing.T) {
	for text, want := range map[string]string{
		"abc你de":                  "abc你de",
		"abcdefghi":               "abcd\n[… 1 bytes left out …]\nfghi",
		"abcdefghijklmnopqrstuvw": "abcd\n[… 15 bytes left out …]\ntuvw",
	} {
		b := New(8)
		for _, c := range []byte(text) {
			_, _ = b.Write([]byte{c})
		}
		require.Equal(t, want, b.String())
		require.Equal(t, want, Clip(text, 8))
	}
}
