package service

import (
	"go/build"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// layers lists the packages of the application. Each may import only those before it.
var layers = []string{
	"problem", "workspace", "saved", "history", "health", "runs", "machines", "compare", "service",
	"termchat", "cli", "desktop",
}

func TestImportsPointOneWay(t *testing.T) {
	for i, layer := range layers {
		found, err := build.ImportDir("../"+layer, 0)
		require.NoError(t, err)
		for _, imported := range found.Imports {
			isLater := strings.Contains(imported, "/app/internal/") && slices.Contains(layers[i:], path.Base(imported))
			require.False(t, isLater, "%s imports %s", layer, imported)
		}
	}
}
