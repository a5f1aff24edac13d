package saved

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/store"
)

func TestAProjectStoredAsNotTrustedStaysSoInsideATrustedFolder(t *testing.T) {
	db, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	defer db.Close()
	projects := Projects{store: db, trust: workspace.NewTrust(db)}
	parent := workspace.Resolve(t.TempDir())
	dir := filepath.Join(parent, "shop")
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, projects.trust.Add(t.Context(), parent))
	require.NoError(t, projects.collection().put(t.Context(), "shop", Project{Name: "shop", Dir: dir}))

	project, err := projects.Get(t.Context(), "shop")
	require.NoError(t, err)
	require.False(t, project.Trusted)

	require.NoError(t, projects.trust.Add(t.Context(), dir))
	project, err = projects.Get(t.Context(), "shop")
	require.NoError(t, err)
	require.True(t, project.Trusted)
}
