package machine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The settings files of Kilo and Qwen Code, relative to the home folder.
const (
	KiloSettings = ".config/kilo/kilo.json"
	QwenSettings = ".qwen/settings.json"
)

// More returns a machine with the agents of test/more-agents, where opencode is version 2.
// The test is skipped without PADDOCK_TEST_AGENTS, which "make test-agents" sets.
func More(t testing.TB) *Machine {
	if os.Getenv("PADDOCK_TEST_AGENTS") == "" {
		t.Skip(`it runs the agent CLIs that need Node.js 22: run "make test-agents"`)
	}
	m := Bare(t)
	tools := filepath.Join(Checkout(), "build", "tools")
	links := map[string]string{filepath.Join(m.Bin, "node"): filepath.Join(tools, "node", "bin", "node")}
	pinned := filepath.Join(Checkout(), "test", "more-agents", "node_modules", ".bin")
	for _, name := range []string{"copilot", "kilo", "kimi", "opencode", "pi", "pi-acp", "qwen"} {
		links[filepath.Join(m.Bin, name)] = filepath.Join(pinned, name)
	}
	unpacked := filepath.Join(tools, ".copilot") // Copilot unpacks 235 MB at its first start.
	require.NoError(t, os.MkdirAll(unpacked, 0o700))
	links[filepath.Join(m.Home, ".cache", "copilot")] = unpacked
	for link, target := range links {
		_, err := os.Stat(target)
		require.NoError(t, err, `run "make test-agents"`)
		require.NoError(t, os.MkdirAll(filepath.Dir(link), 0o700))
		require.NoError(t, os.Symlink(target, link))
	}

	api := m.Model.URL + "/v1"
	m.Env = append(m.Env,
		"COPILOT_PROVIDER_BASE_URL="+api, "COPILOT_MODEL=m1", "COPILOT_OFFLINE=true",
		"OPENAI_BASE_URL="+api, "OPENAI_API_KEY="+Key, "OPENAI_MODEL=m1",
		"KIMI_MODEL_BASE_URL="+api, "KIMI_MODEL_API_KEY="+Key, "KIMI_MODEL_NAME=m1", "KIMI_MODEL_PROVIDER_TYPE=openai",
		"KILO_DISABLE_MODELS_FETCH=1", "KILO_DISABLE_AUTOUPDATE=1", "KILO_DISABLE_DEFAULT_PLUGINS=1",
		"KILO_DISABLE_LSP_DOWNLOAD=1", "PI_OFFLINE=1",
	)
	m.Files(t, map[string]string{
		// Neither file is as its agent would leave it.
		KiloSettings: strings.Replace(m.OpencodeConfig(""), `"$schema":"https://opencode.ai/config.json",`, "", 1),
		QwenSettings: `{"privacy":{"usageStatisticsEnabled":false},"memory":{"enableManagedAutoMemory":false},
"model":{"generationConfig":{"modalities":{"image":true}}}}`,

		".pi/agent/settings.json": `{"defaultProvider":"scripted","defaultModel":"m1"}`,
		".pi/agent/models.json": fmt.Sprintf(`{"providers":{"scripted":{"baseUrl":%q,"api":"openai-completions",
"apiKey":%q,"models":[{"id":"m1","reasoning":true,"input":["text","image"]},{"id":"m2"}]}}}`, api, Key),
	})
	return m
}
