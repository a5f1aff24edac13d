package machine

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/npmregistry"
)

// StartNPM gives a bare machine the real Node.js and npm, an empty registry of its own, and
// ~/.npm-global for global packages.
func (m *Machine) StartNPM(t testing.TB) *npmregistry.Registry {
	if os.Getenv("PADDOCK_TEST_ALL") == "" {
		t.Skip(`it runs the real npm: run "make test", or set PADDOCK_TEST_ALL`)
	}
	printed, err := exec.Command("node", "--print", "process.execPath").Output()
	require.NoError(t, err)
	node := strings.TrimSpace(string(printed))
	require.NoError(t, os.Symlink(node, filepath.Join(m.Bin, "node")))
	require.NoError(t, os.Symlink(filepath.Join(filepath.Dir(node), "npm"), filepath.Join(m.Bin, "npm")))
	registry := npmregistry.Start(t)
	m.Env = append(m.Env, "npm_config_offline=false", "npm_config_update_notifier=false",
		"npm_config_registry="+registry.URL, "npm_config_prefix="+filepath.Join(m.Home, ".npm-global"))
	return registry
}
