//go:build !windows

package private

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func share(t *testing.T, path string) { require.NoError(t, os.Chmod(path, 0o644)) }

func othersCanRead(t *testing.T, path string) bool {
	info, err := os.Stat(path)
	require.NoError(t, err)
	return info.Mode()&0o044 != 0
}
