package codex

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func (adapter) Project(setup runtimes.Setup) runtimes.Project {
	project := runtimes.Project{Mode: configuredMode(setup, false), TrustedMode: configuredMode(setup, true)}
	known, dirs := userSettings(setup).Projects, agentcli.UpToRoot(setup.Dir)
	for _, folder := range []string{setup.Dir, dirs[len(dirs)-1], repo.Root(setup.Dir)} {
		if level := known[folder].TrustLevel; level != "" {
			project.Trusted = level == "trusted" && agentcli.Covers(folder, setup)
			break
		}
	}
	for _, layer := range projectLayers(setup) {
		project.Files = append(project.Files, agentcli.Existing(setup.Dir, layer, layerFiles...)...)
	}
	return project
}

var layerFiles = []string{"config.toml", "hooks.json", "rules"}

// projectLayers returns the .codex folders that trust turns on, the nearest first.
func projectLayers(setup runtimes.Setup) []string {
	var layers []string
	for _, dir := range agentcli.UpToRoot(setup.Dir) {
		own := filepath.Join(dir, ".codex")
		if agentcli.Covers(dir, setup) && !agentcli.SamePath(own, configDir(setup)) {
			layers = append(layers, own)
		}
	}
	return layers
}

// trustFlags tells Codex what to trust, without a word in the user's config.toml.
// rulesDir is the run's folder of restricting rules, or "".
func trustFlags(request runtimes.Request, rulesDir string) []string {
	levels := agentcli.Object{}
	set := func(dir, level string) { levels[dir] = agentcli.Object{"trust_level": level} }
	dirs := agentcli.UpToRoot(request.Dir)
	known := userSettings(request.Setup).Projects
	codexTrusts := func(dir string) bool { return known[dir].TrustLevel == "trusted" }
	inherits := request.Trusted || codexTrusts(repo.Root(request.Dir)) || slices.ContainsFunc(dirs, codexTrusts)
	for _, dir := range dirs {
		own := filepath.Join(dir, ".codex")
		isHome := agentcli.SamePath(own, configDir(request.Setup))
		hasFiles := !isHome && len(agentcli.Existing(dir, own, layerFiles...)) > 0
		switch {
		case request.Trusted && agentcli.Covers(dir, request.Setup):
			set(dir, "trusted")
		case inherits && hasFiles: // This may also drop AGENTS.md, so it is said only where it must be.
			set(dir, "untrusted")
		}
	}
	if rulesDir != "" {
		set(rulesDir, "trusted")
	}
	if len(levels) == 0 {
		return nil
	}
	return override("projects", levels)
}

// nearestModes is by sandbox or permission profile. A read-only one asks, or denies.
var nearestModes = map[string]runtimes.PermissionMode{
	"": "", "read-only": "", ":read-only": "",
	"workspace-write": runtimes.ModeAcceptEdits, ":workspace": runtimes.ModeAcceptEdits,
}

// configuredMode returns the mode of a run that names none.
func configuredMode(setup runtimes.Setup, trusted bool) runtimes.PermissionMode {
	config := agentcli.ConfigOf(setup)
	inForce := userSettings(setup)
	// Each later layer sets only the keys that it has. Codex reports a broken one itself.
	if profile := config.FlagValue("-p", "--profile"); profile != "" {
		_ = readTOML(filepath.Join(configDir(setup), profile+profileSuffix), &inForce)
	}
	if trusted {
		for _, layer := range slices.Backward(projectLayers(setup)) {
			_ = readTOML(filepath.Join(layer, "config.toml"), &inForce)
		}
	}
	for _, setting := range config.FlagValues("-c", "--config") {
		key, value, _ := strings.Cut(setting, "=")
		_ = toml.Unmarshal([]byte(key+`="`+strings.Trim(value, ` "'`)+`"`), &inForce)
	}
	sandbox := cmp.Or(config.FlagValue("-s", "--sandbox"), inForce.DefaultPermissions, inForce.SandboxMode)
	mode, confined := nearestModes[sandbox]
	modelApproves := config.HasFlag("--approve-for-me") || cmp.Or(inForce.Reviewer, "user") != "user"
	switch {
	case !confined, modelApproves, config.HasFlag("--yolo", "--dangerously-bypass-approvals-and-sandbox"):
		return runtimes.ModeBypass
	case config.HasFlag("--full-auto"):
		return runtimes.ModeAcceptEdits
	default:
		return mode
	}
}
