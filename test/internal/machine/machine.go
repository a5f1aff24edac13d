// Package machine makes a throwaway user: an empty home and environment in which
// the project's pinned agent CLIs talk to a scripted model with fake keys.
package machine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

// Key is the fake key that the agents send.
const Key = "fake-key-for-the-scripted-model"

// ErrNoAgents means that the pinned CLIs are not installed.
var ErrNoAgents = errors.New(`the pinned agent CLIs are not installed: run "make test"`)

// A Machine is one throwaway user.
type Machine struct {
	Home string
	// Dir is an empty project folder, and Bin the first folder on PATH.
	Dir, Bin string
	Env      []string
	Model    *modelserver.Server
}

// Checkout returns the root of the source tree.
func Checkout() string { return built.Path("..") }

// Create sets a machine up in root, with no agent on its PATH yet.
func Create(root string, model *modelserver.Server) (*Machine, error) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil, err
	}
	home := filepath.Join(root, "home")
	m := &Machine{Home: home, Dir: filepath.Join(home, "project"), Bin: filepath.Join(root, "bin"), Model: model}
	temp := filepath.Join(root, "tmp") // Codex works only in part from a home inside TMPDIR.
	m.Env = []string{
		"HOME=" + home, "TMPDIR=" + temp, "PATH=" + m.Bin + ":/usr/bin:/bin", "LANG=C.UTF-8",
		"PADDOCK_OFFLINE=1", "PADDOCK_SYSROOT=" + root, "GORACE=atexit_sleep_ms=0",
		// Whatever would leave the machine ends at the model server.
		"HTTPS_PROXY=" + model.URL, "HTTP_PROXY=" + model.URL, "NO_PROXY=127.0.0.1,localhost",
		"ANTHROPIC_BASE_URL=" + model.URL, "ANTHROPIC_API_KEY=" + Key, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"SCRIPTED_API_KEY=" + Key,
		"GOOGLE_GEMINI_BASE_URL=" + model.URL, "GEMINI_API_KEY=" + Key,
		"GEMINI_CLI_NO_RELAUNCH=true", "GEMINI_FORCE_FILE_STORAGE=true",
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"npm_config_offline=true", // opencode installs its plugin library at each start.
	}
	return m, errors.Join(
		os.MkdirAll(m.Dir, 0o700), os.Mkdir(m.Bin, 0o700), os.Mkdir(temp, 0o700),
		m.Write(".codex/config.toml", m.CodexConfig()),
		m.Write(GeminiSettings, m.GeminiConfig("")),
		m.Write(OpencodeSettings, m.OpencodeConfig("")),
	)
}

// Subscribe signs Claude Code in with a subscription's token in place of the key. Only then
// does it report a quota.
func (m *Machine) Subscribe() {
	m.Env = proc.Layer(m.Env, map[string]*string{"ANTHROPIC_API_KEY": nil, "CLAUDE_CODE_OAUTH_TOKEN": new(Key)})
}

// CodexConfig returns the config.toml that the machine starts with.
func (m *Machine) CodexConfig() string {
	return fmt.Sprintf(`model_provider = "scripted"
analytics.enabled = false
features.plugins = false
sandbox_workspace_write.exclude_slash_tmp = true
model_providers.scripted = { name = "scripted", base_url = "%s/v1", `+
		`env_key = "SCRIPTED_API_KEY", stream_max_retries = 3 }
`, m.Model.URL)
}

// The settings files of Gemini CLI and opencode, relative to the home folder.
const (
	GeminiSettings   = ".gemini/settings.json"
	OpencodeSettings = ".config/opencode/opencode.json"
)

// GeminiConfig returns Gemini CLI's settings, with more members that end in a comma.
func (*Machine) GeminiConfig(more string) string {
	return `{` + more + `"model":{"name":"gemini-2.5-pro"},"security":{"auth":{"selectedType":"gemini-api-key"}},
"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false}}`
}

// OpencodeConfig returns opencode's settings, with more members that end in a comma.
func (m *Machine) OpencodeConfig(more string) string {
	const model = `{"reasoning":true,"modalities":{"input":["text","image"],"output":["text"]},` +
		`"cost":{"input":1,"output":2,"cache_read":0.5}}`
	return fmt.Sprintf(`{"$schema":"https://opencode.ai/config.json",%s
"model":"scripted/m1","enabled_providers":["scripted"],
"provider":{"scripted":{"npm":"@ai-sdk/openai-compatible",
"options":{"baseURL":"%s/v1","apiKey":"{env:SCRIPTED_API_KEY}"},"models":{"m1":%s,"m2":%[3]s}}}}`,
		more, m.Model.URL, model)
}

// Write writes a file at a path relative to the home folder.
func (m *Machine) Write(name, content string) error {
	path := filepath.Join(m.Home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

// InstallSandbox puts the paddock that has the guests on PATH, if make has built
// it, and shares what that compiles with other machines.
func (m *Machine) InstallSandbox() error {
	if built.Command() == "" {
		return nil
	}
	cache := filepath.Join(m.Home, ".cache", "paddock")
	return errors.Join(
		os.MkdirAll(built.GuestCache(), 0o700), os.MkdirAll(cache, 0o700),
		os.Symlink(built.GuestCache(), filepath.Join(cache, "sandbox")),
		os.Symlink(built.Command(), filepath.Join(m.Bin, "paddock")),
	)
}

// InstallAgents puts the pinned CLIs, and the node that they need, on PATH.
func (m *Machine) InstallAgents() error {
	pinned := filepath.Join(Checkout(), "test", "agents", "node_modules", ".bin")
	agents, _ := os.ReadDir(pinned)
	node, err := exec.Command("node", "--print", "process.execPath").Output() // Past any version manager's shim.
	if len(agents) == 0 || err != nil {
		return ErrNoAgents
	}
	errs := []error{os.Symlink(strings.TrimSpace(string(node)), filepath.Join(m.Bin, "node"))}
	for _, agent := range agents {
		errs = append(errs, os.Symlink(filepath.Join(pinned, agent.Name()), filepath.Join(m.Bin, agent.Name())))
	}
	return errors.Join(errs...)
}
