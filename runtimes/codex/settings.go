package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// Codex's settings are only ever read.

func configDir(setup runtimes.Setup) string { return agentcli.ConfigDir(setup, "CODEX_HOME", ".codex") }

// settings is the part of Codex's configuration that bears on a run.
type settings struct {
	ApprovalPolicy     any    `toml:"approval_policy" json:"approval_policy"`
	Reviewer           string `toml:"approvals_reviewer" json:"approvals_reviewer"`
	SandboxMode        string `toml:"sandbox_mode" json:"sandbox_mode"`
	DefaultPermissions string `toml:"default_permissions" json:"default_permissions"`
	Workspace          struct {
		WritableRoots   []string `toml:"writable_roots" json:"writable_roots"`
		Network         bool     `toml:"network_access" json:"network_access"`
		ExcludeTempDir  bool     `toml:"exclude_tmpdir_env_var" json:"exclude_tmpdir_env_var"`
		ExcludeSlashTmp bool     `toml:"exclude_slash_tmp" json:"exclude_slash_tmp"`
	} `toml:"sandbox_workspace_write" json:"sandbox_workspace_write"`

	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	} `toml:"projects" json:"-"`
	Model     string                          `toml:"model" json:"-"`
	Effort    string                          `toml:"model_reasoning_effort" json:"-"`
	Servers   map[string]agentcli.ServerEntry `toml:"mcp_servers" json:"-"`
	Provider  string                          `toml:"model_provider" json:"-"`
	Providers map[string]struct {
		EnvKey     string `toml:"env_key"`
		NeedsLogin bool   `toml:"requires_openai_auth"`
	} `toml:"model_providers" json:"-"`
}

func readTOML(path string, v any) error {
	return toml.Unmarshal([]byte(agentcli.ReadText(path, 16<<20)), v)
}

func userSettings(setup runtimes.Setup) (s settings) {
	_ = readTOML(filepath.Join(configDir(setup), "config.toml"), &s) // Codex reports a broken file itself.
	return s
}

const profileSuffix = ".config.toml"

// readProfile returns the settings of the run's profile, if it has one.
func readProfile(request runtimes.Request) (agentcli.Object, error) {
	profile := agentcli.Object{}
	if request.Profile == "" {
		return profile, nil
	}
	dir := configDir(request.Setup)
	entries, _ := os.ReadDir(dir)
	var known []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), profileSuffix); ok {
			known = append(known, name)
		}
	}
	if err := suggest.Check("profile", request.Profile, known); err != nil {
		return nil, fmt.Errorf("%w (a profile is a file NAME%s in %s)", err, profileSuffix, dir)
	}
	path := filepath.Join(dir, request.Profile+profileSuffix)
	if err := readTOML(path, &profile); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return profile, nil
}
