package qwen

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

var projectFiles = []string{".qwen", ".env", ".mcp.json"}

const (
	systemVariable   = "QWEN_CODE_SYSTEM_SETTINGS_PATH"
	defaultsVariable = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"
	trustVariable    = "QWEN_CODE_TRUSTED_FOLDERS_PATH"
)

func configDir(setup runtimes.Setup) string { return agentcli.ConfigDir(setup, "QWEN_HOME", ".qwen") }

func projectsDir(setup runtimes.Setup) string {
	return filepath.Join(cmp.Or(proc.Getenv(setup.Environ, "QWEN_RUNTIME_DIR"), configDir(setup)), "projects")
}

func userFile(setup runtimes.Setup) string { return filepath.Join(configDir(setup), "settings.json") }
func projectFile(setup runtimes.Setup) string {
	return filepath.Join(setup.Dir, ".qwen", "settings.json")
}

func systemFile(setup runtimes.Setup) string {
	usual := "/etc/qwen-code/settings.json"
	switch runtime.GOOS {
	case "darwin":
		usual = "/Library/Application Support/QwenCode/settings.json"
	case "windows":
		usual = `C:\ProgramData\qwen-code\settings.json`
	}
	return cmp.Or(proc.Getenv(setup.Environ, systemVariable), usual)
}

func defaultsFile(setup runtimes.Setup) string {
	usual := filepath.Join(filepath.Dir(systemFile(setup)), "system-defaults.json")
	return cmp.Or(proc.Getenv(setup.Environ, defaultsVariable), usual)
}

func trustFile(setup runtimes.Setup) string {
	return cmp.Or(proc.Getenv(setup.Environ, trustVariable), filepath.Join(configDir(setup), "trustedFolders.json"))
}

func readJSON[T any](path string) T { return jsonc.As[T](agentcli.ReadText(path, 16<<20)) }

func readObject(path string) map[string]any {
	if object := readJSON[map[string]any](path); object != nil {
		return object
	}
	return map[string]any{}
}

// Project looks above the repository too, since Qwen Code takes the nearest .env.
func (adapter) Project(setup runtimes.Setup) (project runtimes.Project) {
	for dir := range agentcli.Ancestors(setup.Dir) {
		names := []string{".env", ".qwen/.env"}
		if slices.Contains(agentcli.UpToRoot(setup.Dir), dir) {
			names = projectFiles
		}
		if !agentcli.SamePath(dir, proc.Home(setup.Environ)) {
			project.Files = append(project.Files, agentcli.Existing(setup.Dir, dir, names...)...)
		}
	}
	refused := false
	for folder, level := range readJSON[map[string]string](trustFile(setup)) {
		if level == "TRUST_PARENT" {
			folder = filepath.Dir(folder)
		}
		if agentcli.Covers(folder, setup) {
			project.Trusted = true
			refused = refused || level == "DO_NOT_TRUST"
		}
	}
	project.Trusted = project.Trusted && !refused
	return project
}

// applyTrust tells Qwen Code whether the folder is trusted, with files in scratch. By
// default it trusts every folder, and only the system's settings can overrule the user's.
func applyTrust(request runtimes.Request, env runtimes.Env, scratch string) error {
	trust := filepath.Join(scratch, "trustedFolders.json")
	env[trustVariable] = &trust
	if request.Trusted || len(adapter{}.Project(request.Setup).Files) == 0 {
		return writeJSON(trust, map[string]string{request.Dir: "TRUST_FOLDER"})
	}
	system := readObject(systemFile(request.Setup))
	section(section(system, "security"), "folderTrust")["enabled"] = true
	// The folder's rules that only restrict still apply.
	own := readJSON[map[string]any](projectFile(request.Setup))
	for _, key := range [][2]string{{"permissions", "deny"}, {"permissions", "ask"}, {"tools", "exclude"}} {
		group, _ := own[key[0]].(map[string]any)
		if rules, ok := group[key[1]].([]any); ok {
			existing, _ := section(system, key[0])[key[1]].([]any)
			section(system, key[0])[key[1]] = append(existing, rules...)
		}
	}
	file := filepath.Join(scratch, "settings.json")
	env[systemVariable] = &file
	return errors.Join(writeJSON(file, system), writeJSON(trust, map[string]string{request.Dir: "DO_NOT_TRUST"}))
}

// applyDefaults gives the run a copy of the system's defaults, without suggestions. After each
// turn Qwen Code would send the conversation again, for a next prompt that nobody sees.
func applyDefaults(setup runtimes.Setup, env runtimes.Env, scratch string) error {
	defaults := readObject(defaultsFile(setup))
	section(defaults, "ui")["enableFollowupSuggestions"] = false
	file := filepath.Join(scratch, "system-defaults.json")
	env[defaultsVariable] = &file
	return writeJSON(file, defaults)
}

// section returns an object's member, which it makes an object if it is none.
func section(object map[string]any, key string) map[string]any {
	member, ok := object[key].(map[string]any)
	if !ok {
		member = map[string]any{}
		object[key] = member
	}
	return member
}

func writeJSON(path string, value any) error {
	doc, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, doc, 0o600)
}

// preserve undoes what Qwen Code does to settings as it reads them: it gives them its own
// "$version", and empties a project's that it can't parse.
func preserve(setup runtimes.Setup) (restore func()) {
	type versioned struct {
		Version float64 `json:"$version"`
	}
	return agentcli.Preserve([]string{userFile(setup), projectFile(setup)}, func(before, now string) bool {
		emptied := now == "{}" && agentcli.ReadText(projectFile(setup)+".corrupted", 16<<20) != ""
		return emptied || jsonc.As[versioned](now).Version > jsonc.As[versioned](before).Version
	})
}

// settingsFiles lists what Qwen Code reads as it starts.
func settingsFiles(request runtimes.Request) []string {
	paths := []string{
		systemFile(request.Setup), defaultsFile(request.Setup), trustFile(request.Setup),
		filepath.Join(request.Dir, ".mcp.json"),
	}
	for _, dir := range []string{configDir(request.Setup), filepath.Join(request.Dir, ".qwen")} {
		for _, name := range []string{"settings.json", ".env", "QWEN.md", "skills", "agents", "commands"} {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	for dir := range agentcli.Ancestors(request.Dir) {
		for _, name := range []string{".env", "QWEN.md", "AGENTS.md"} {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}
