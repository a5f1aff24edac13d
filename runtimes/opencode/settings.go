package opencode

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

// settings is one layer of opencode's configuration.
type settings struct {
	Model        string
	DefaultAgent string `json:"default_agent"`
	Permission   json.RawMessage
	Tools        map[string]bool
	// Agent holds the Permission and Tools of each agent.
	Agent map[string]settings
	MCP   map[string]agentcli.ServerEntry
	// Plugin holds names, or pairs of a name and its options.
	Plugin   []json.RawMessage
	Provider map[string]provider
	Command  map[string]struct{ Description string }

	scope  doctor.Scope
	source string
}

type provider struct {
	Env     []string
	Options struct{ BaseURL, APIKey string }
}

var projectFiles = []string{"opencode.json", "opencode.jsonc", ".opencode"}

func dataDir(setup runtimes.Setup) string {
	return filepath.Join(agentcli.ConfigDir(setup, "XDG_DATA_HOME", ".local/share"), "opencode")
}

// globalDirs returns the folders that hold the user's settings, plugins and skills.
func globalDirs(setup runtimes.Setup) []string {
	dirs := []string{
		filepath.Join(agentcli.ConfigDir(setup, "XDG_CONFIG_HOME", ".config"), "opencode"),
		filepath.Join(proc.Home(setup.Environ), ".opencode"),
	}
	if dir := proc.Getenv(setup.Environ, "OPENCODE_CONFIG_DIR"); dir != "" {
		dirs = append(dirs, dir)
	}
	return dirs
}

// projectDirs returns the folders from the root of the repository, or of the disk,
// down to the working folder.
func projectDirs(setup runtimes.Setup) (dirs []string) {
	for dir := range agentcli.Ancestors(setup.Dir) {
		dirs = append(dirs, dir)
		if len(agentcli.Existing(dir, dir, ".git", ".git/HEAD")) == 2 {
			break
		}
	}
	slices.Reverse(dirs)
	return dirs
}

func isHome(setup runtimes.Setup, dir string) bool {
	return agentcli.SamePath(dir, proc.Home(setup.Environ))
}

// readSettings returns the layers, of which the later win.
func readSettings(setup runtimes.Setup, withProject bool, read func(path ...string) string) (layers []settings) {
	add := func(scope doctor.Scope, source, text string) {
		if text != "" {
			layer := jsonc.As[settings](text)
			layer.scope, layer.source = scope, source
			layers = append(layers, layer)
		}
	}
	addDir := func(scope doctor.Scope, dir string) {
		for _, name := range projectFiles[:2] {
			add(scope, filepath.Join(dir, name), read(dir, name))
		}
	}
	global := globalDirs(setup)
	add(doctor.Global, filepath.Join(global[0], "config.json"), read(global[0], "config.json"))
	addDir(doctor.Global, global[0])
	if path := proc.Getenv(setup.Environ, "OPENCODE_CONFIG"); path != "" {
		add(doctor.Global, path, read(path))
	}
	if withProject {
		for _, dir := range projectDirs(setup) {
			addDir(doctor.Project, dir)
			if !isHome(setup, dir) {
				addDir(doctor.Project, filepath.Join(dir, ".opencode"))
			}
		}
	}
	for _, dir := range global[1:] {
		addDir(doctor.Global, dir)
	}
	add(doctor.Global, "OPENCODE_CONFIG_CONTENT", proc.Getenv(setup.Environ, "OPENCODE_CONFIG_CONTENT"))
	return layers
}

func settingsInForce(request runtimes.Request) []settings {
	layers := readSettings(request.Setup, request.Trusted, new(agentcli.Findings).Read)
	return append(layers, settings{Permission: json.RawMessage(proc.Getenv(request.Environ, "OPENCODE_PERMISSION"))})
}

func (adapter) Project(setup runtimes.Setup) (project runtimes.Project) {
	project.Mode = configuredMode(setup, false)
	project.TrustedMode = configuredMode(setup, true)
	for _, dir := range projectDirs(setup) {
		names := projectFiles
		if isHome(setup, dir) {
			names = names[:2]
		}
		project.Files = append(project.Files, agentcli.Existing(setup.Dir, dir, names...)...)
	}
	return project
}

// projectPlugins lists where the project has plugins, which opencode imports even
// with its project settings off. A file that can't be read here might name some.
func projectPlugins(setup runtimes.Setup) (found []string) {
	for _, dir := range projectDirs(setup) {
		names := []string{"opencode.json", "opencode.jsonc"}
		if !isHome(setup, dir) {
			names = append(names, ".opencode/opencode.json", ".opencode/opencode.jsonc")
			found = append(found, agentcli.Existing(setup.Dir, dir, ".opencode/plugin", ".opencode/plugins")...)
		}
		for _, name := range agentcli.Existing(setup.Dir, dir, names...) {
			keys := jsonc.As[map[string]json.RawMessage](agentcli.ReadText(filepath.Join(setup.Dir, name), 16<<20))
			lists := func(key string) bool { return len(jsonc.As[[]any](string(keys[key]))) > 0 }
			if keys == nil || lists("plugin") || lists("plugins") {
				found = append(found, name)
			}
		}
	}
	return found
}

// configDirs returns the folders from which a run loads commands, agents, plugins and skills.
func configDirs(request runtimes.Request) []string {
	dirs := globalDirs(request.Setup)
	if request.Trusted {
		for _, dir := range projectDirs(request.Setup) {
			dirs = append(dirs, filepath.Join(dir, ".opencode"))
		}
	}
	return dirs
}

// skillDirs also has the folders that opencode shares with other agents.
func skillDirs(request runtimes.Request) []string {
	var dirs []string
	for _, dir := range configDirs(request) {
		dirs = append(dirs, filepath.Join(dir, "skills"), filepath.Join(dir, "skill"))
	}
	for _, dir := range append(projectDirs(request.Setup), proc.Home(request.Environ)) {
		dirs = append(dirs, filepath.Join(dir, ".claude", "skills"), filepath.Join(dir, ".agents", "skills"))
	}
	return dirs
}

// settingsFiles lists what opencode reads as it starts. It reads AGENTS.md for each prompt.
func settingsFiles(request runtimes.Request) []string {
	paths := append(skillDirs(request), "/etc/opencode", filepath.Join(dataDir(request.Setup), "auth.json"))
	readSettings(request.Setup, true, func(path ...string) string {
		paths = append(paths, filepath.Join(path...))
		return ""
	})
	for _, dir := range configDirs(request) {
		for _, kind := range []string{"agent", "mode", "command", "plugin", "tool"} {
			paths = append(paths, filepath.Join(dir, kind), filepath.Join(dir, kind+"s"))
		}
	}
	return paths
}

// hasOwnCode reports whether a run loads plugins or tools of the user's, which may need packages.
func hasOwnCode(request runtimes.Request) bool {
	dirs := configDirs(request)
	hasFiles := func(dir string) bool {
		return len(agentcli.Existing(dir, dir, "plugin", "plugins", "tool", "tools")) > 0
	}
	namesPlugins := func(layer settings) bool { return len(layer.Plugin) > 0 }
	return slices.ContainsFunc(dirs, hasFiles) || slices.ContainsFunc(settingsInForce(request), namesPlugins)
}
