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
	// Permissions and Agents are opencode 2's forms of those.
	Permissions []secondRule
	Agents      map[string]settings
	MCP         map[string]agentcli.ServerEntry
	// Plugin holds names, or pairs of a name and its options.
	Plugin []json.RawMessage
	// Plugins is opencode 2's form of that.
	Plugins  []json.RawMessage
	Provider map[string]provider
	Command  map[string]struct{ Description string }

	scope  doctor.Scope
	source string
}

type provider struct {
	Env     []string
	Options struct{ BaseURL, APIKey string }
}

func (b Brand) dataDir(setup runtimes.Setup) string {
	return filepath.Join(agentcli.ConfigDir(setup, "XDG_DATA_HOME", ".local/share"), b.Agent.Command)
}

// globalDirs returns the folders that hold the user's settings, plugins and skills.
func (b Brand) globalDirs(setup runtimes.Setup) []string {
	dirs := []string{filepath.Join(agentcli.ConfigDir(setup, "XDG_CONFIG_HOME", ".config"), b.Agent.Command)}
	dirs = append(dirs, b.foldersIn(proc.Home(setup.Environ))...)
	if dir := b.getenv(setup, "CONFIG_DIR"); dir != "" {
		dirs = append(dirs, dir)
	}
	return dirs
}

func (b Brand) foldersIn(dir string) (folders []string) {
	for _, name := range b.Folders {
		folders = append(folders, filepath.Join(dir, name))
	}
	return folders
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
func (b Brand) readSettings(
	setup runtimes.Setup, withProject bool, read func(path ...string) string,
) (layers []settings) {
	add := func(scope doctor.Scope, source, text string) {
		if text != "" {
			layer := jsonc.As[settings](text)
			layer.scope, layer.source = scope, source
			layers = append(layers, layer)
		}
	}
	addDir := func(scope doctor.Scope, dir string) {
		for _, name := range b.Files {
			add(scope, filepath.Join(dir, name), read(dir, name))
		}
	}
	global := b.globalDirs(setup)
	add(doctor.Global, filepath.Join(global[0], "config.json"), read(global[0], "config.json"))
	addDir(doctor.Global, global[0])
	if path := b.getenv(setup, "CONFIG"); path != "" {
		add(doctor.Global, path, read(path))
	}
	if withProject {
		for _, dir := range projectDirs(setup) {
			addDir(doctor.Project, dir)
			for _, folder := range b.foldersIn(dir) {
				if !isHome(setup, dir) {
					addDir(doctor.Project, folder)
				}
			}
		}
	}
	for _, dir := range global[1:] {
		addDir(doctor.Global, dir)
	}
	add(doctor.Global, b.variable("CONFIG_CONTENT"), b.getenv(setup, "CONFIG_CONTENT"))
	return layers
}

func (b Brand) settingsInForce(request runtimes.Request) []settings {
	layers := b.readSettings(request.Setup, request.Trusted, new(agentcli.Findings).Read)
	return append(layers, settings{Permission: json.RawMessage(b.getenv(request.Setup, "PERMISSION"))})
}

func (a adapter) Project(setup runtimes.Setup) runtimes.Project {
	b := a.brand
	return runtimes.Project{
		Files:       b.filesInProject(setup),
		Mode:        b.configuredMode(setup, false),
		TrustedMode: b.configuredMode(setup, true),
	}
}

func (b Brand) filesInProject(setup runtimes.Setup) (found []string) {
	for _, dir := range projectDirs(setup) {
		names := b.projectFiles()
		if isHome(setup, dir) {
			names = b.Files
		}
		found = append(found, agentcli.Existing(setup.Dir, dir, names...)...)
	}
	return found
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
func (b Brand) configDirs(request runtimes.Request) []string {
	dirs := b.globalDirs(request.Setup)
	if request.Trusted {
		for _, dir := range projectDirs(request.Setup) {
			dirs = append(dirs, b.foldersIn(dir)...)
		}
	}
	return dirs
}

// skillDirs also has the folders that opencode shares with other agents.
func (b Brand) skillDirs(request runtimes.Request) []string {
	var dirs []string
	for _, dir := range b.configDirs(request) {
		dirs = append(dirs, filepath.Join(dir, "skills"), filepath.Join(dir, "skill"))
	}
	for _, dir := range append(projectDirs(request.Setup), proc.Home(request.Environ)) {
		dirs = append(dirs, filepath.Join(dir, ".claude", "skills"), filepath.Join(dir, ".agents", "skills"))
	}
	return dirs
}

// settingsFiles lists what opencode reads as it starts. It reads AGENTS.md for each prompt.
func (b Brand) settingsFiles(request runtimes.Request) []string {
	paths := append(b.skillDirs(request), "/etc/"+b.Agent.Command, filepath.Join(b.dataDir(request.Setup), "auth.json"))
	b.readSettings(request.Setup, true, func(path ...string) string {
		paths = append(paths, filepath.Join(path...))
		return ""
	})
	for _, dir := range b.configDirs(request) {
		for _, kind := range []string{"agent", "mode", "command", "plugin", "tool"} {
			paths = append(paths, filepath.Join(dir, kind), filepath.Join(dir, kind+"s"))
		}
	}
	return paths
}

// hasOwnCode reports whether a run loads plugins or tools of the user's, which may need packages.
func (b Brand) hasOwnCode(request runtimes.Request) bool {
	return b.hasFolder(request, "tool", "tools") || b.hasPlugins(request, b.settingsInForce(request))
}

func (b Brand) hasPlugins(request runtimes.Request, inForce []settings) bool {
	namesPlugins := func(layer settings) bool { return len(layer.Plugin) > 0 || len(layer.Plugins) > 0 }
	return b.hasFolder(request, "plugin", "plugins") || slices.ContainsFunc(inForce, namesPlugins)
}

func (b Brand) hasFolder(request runtimes.Request, names ...string) bool {
	return slices.ContainsFunc(b.configDirs(request), func(dir string) bool {
		return len(agentcli.Existing(dir, dir, names...)) > 0
	})
}
