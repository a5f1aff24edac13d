package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func (adapter) Project(setup runtimes.Setup) runtimes.Project {
	project := runtimes.Project{
		Files:       projectFiles(setup),
		Mode:        nearestModes[configuredMode(setup, false)],
		TrustedMode: nearestModes[configuredMode(setup, true)],
	}
	for folder, known := range readState(setup).Projects {
		project.Trusted = project.Trusted || known.Trusted && agentcli.Covers(folder, setup)
	}
	return project
}

func projectFiles(setup runtimes.Setup) []string {
	var files []string
	for _, path := range projectSettings(setup) {
		files = append(files, agentcli.Existing(setup.Dir, path, "")...)
	}
	for dir := range agentcli.Ancestors(setup.Dir) {
		files = append(files, agentcli.Existing(setup.Dir, dir, ".mcp.json", "CLAUDE.md", "CLAUDE.local.md")...)
	}
	for _, dir := range agentcli.UpToRoot(setup.Dir) {
		if own := filepath.Join(dir, ".claude"); !agentcli.SamePath(own, configDir(setup)) {
			found := agentcli.Existing(setup.Dir, own, "CLAUDE.md", "rules", "agents", "commands", "skills")
			files = append(files, found...)
		}
	}
	return files
}

// projectSettings returns the settings files that trust loads, of which the later
// win. The shared file is the working folder's alone; the local one is also the repository's.
func projectSettings(setup runtimes.Setup) []string {
	var paths []string
	if own := filepath.Join(setup.Dir, ".claude"); !agentcli.SamePath(own, configDir(setup)) {
		paths = append(paths, filepath.Join(own, "settings.json"))
	}
	for _, dir := range slices.Compact([]string{setup.Dir, repo.Root(setup.Dir)}) {
		if own := filepath.Join(dir, ".claude"); dir == setup.Dir || !agentcli.SamePath(own, configDir(setup)) {
			paths = append(paths, filepath.Join(own, "settings.local.json"))
		}
	}
	return paths
}

// nearestModes leaves out those that ask. In "auto" a model decides for the user.
var nearestModes = map[string]runtimes.PermissionMode{
	"acceptEdits": runtimes.ModeAcceptEdits, "plan": runtimes.ModePlan,
	"bypassPermissions": runtimes.ModeBypass, "auto": runtimes.ModeBypass,
}

// configuredMode returns the mode that extra_args or the settings choose, or "".
func configuredMode(setup runtimes.Setup, trusted bool) string {
	config := agentcli.ConfigOf(setup)
	if config.HasFlag("--dangerously-skip-permissions") {
		return "bypassPermissions"
	}
	mode := readJSON[settings](configDir(setup), "settings.json").Permissions.DefaultMode
	if trusted {
		for _, path := range projectSettings(setup) {
			// Claude Code takes no mode that never asks from a project.
			if chosen := readJSON[settings](path).Permissions.DefaultMode; nearestModes[chosen] != runtimes.ModeBypass {
				mode = cmp.Or(chosen, mode)
			}
		}
	}
	mode = cmp.Or(flagSettings(setup).Permissions.DefaultMode, mode)
	if nearestModes[mode] == "" && mode != "dontAsk" {
		mode = "" // It asks, or is misspelt.
	}
	return cmp.Or(config.FlagValue("--permission-mode"), mode)
}

// restrictions returns the deny and ask rules of a folder whose settings stay off.
func restrictions(setup runtimes.Setup) agentcli.Object {
	var deny, ask []string
	for _, path := range projectSettings(setup) {
		rules := readJSON[settings](path).Permissions
		deny = append(deny, rules.Deny...)
		ask = append(ask, rules.Ask...)
	}
	if len(deny)+len(ask) == 0 {
		return nil
	}
	return agentcli.Object{"deny": asFlagRules(setup, deny), "ask": asFlagRules(setup, ask)}
}

// askRules returns the ask rules of all settings. The folder's hold with or without trust.
func askRules(request runtimes.Request) []string {
	setup := request.Setup
	rules := flagSettings(setup).Permissions.Ask
	for _, path := range slices.Concat(
		managedSettings(setup), within(configDir(setup), "settings.json"), projectSettings(setup),
	) {
		rules = append(rules, readJSON[settings](path).Permissions.Ask...)
	}
	return rules
}

// asFlagRules adapts a project's rules to the layer that they share with --settings.
func asFlagRules(setup runtimes.Setup, rules []string) []string {
	shared := agentcli.ConfigOf(setup).HasFlag("--settings")
	adapted := []string{}
	for _, rule := range rules {
		tool, pattern, _ := strings.Cut(rule, "(")
		switch {
		case rule == "":
		case !shared:
			adapted = append(adapted, rule)
		case strings.HasPrefix(pattern, "!"): // It would cut a hole in the user's own rules.
		case strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "//"):
			adapted = append(adapted, rule, tool+"(."+pattern) // A path would start from the user's file.
		default:
			adapted = append(adapted, rule)
		}
	}
	return adapted
}
