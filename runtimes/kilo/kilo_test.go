package kilo

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

// What Kilo shares with opencode is replayed there. This script does to its settings
// what Kilo 7.7.7 does as it starts.
const script = `#!/bin/sh
cd "$HOME/.config/kilo"
echo "$KILO_PERMISSION $KILO_DISABLE_PROJECT_CONFIG" > "$HOME/seen"
if [ -e .bash-permission-migrated ]; then
	echo '{"$schema": "https://app.kilo.ai/config.json", "model": "a/b"}' > kilo.json
else
	echo '{"model": "a/b", "permission": {"bash": "allow"}}' > kilo.json
fi
`

func TestARunAsksAndLeavesTheSettingsAsTheyWere(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the agent is a shell script")
	}
	home := t.TempDir()
	write := func(name, content string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(content), 0o700))
	}
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(home, name))
		require.NoError(t, err)
		return string(content)
	}
	const settings = "// Mine\r\n{\"model\": \"a/b\"}"
	write("kilo", script)
	write(".config/kilo/kilo.json", settings)
	write("project/kilo.json", "{}")
	environ := []string{"HOME=" + home, "KILO_BIN=" + filepath.Join(home, "kilo")}
	registry, err := runtimes.NewRegistry(runtimes.Host{Environ: func() []string { return environ }}, New())
	require.NoError(t, err)
	session, err := registry.Open(t.Context(), "kilo", runtimes.Options{Dir: filepath.Join(home, "project")})
	require.NoError(t, err)
	run, err := session.Run(t.Context(), runtimes.Input{Text: "hello"})
	require.NoError(t, err)
	run.Wait()
	require.Equal(t, `{"bas?":{"*":"ask"},"edi?":{"*":"ask"},"questio?":{"*":"deny"}} 1`+"\n", read("seen"))
	require.Equal(t, settings, read(".config/kilo/kilo.json"))
	marker := filepath.Join(home, ".config/kilo/.bash-permission-migrated")
	require.FileExists(t, marker, "the process of another run may still need it")

	write("project/.kilocode/mcp.json", "{}")
	_, err = session.Run(t.Context(), runtimes.Input{Text: "hello"})
	require.ErrorContains(t, err, ".kilocode/mcp.json says: trust this folder first")
}
