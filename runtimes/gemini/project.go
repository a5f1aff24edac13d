package gemini

import (
	"cmp"
	"path/filepath"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

func (adapter) Project(setup runtimes.Setup) runtimes.Project {
	trusted, _ := trustOf(setup)
	project := runtimes.Project{Files: projectFiles(setup), Trusted: trusted}
	project.TrustedMode = configuredMode(setup)
	if !restricted(runtimes.Request{Setup: setup}) { // Else Gemini CLI asks, whatever is set.
		project.Mode = project.TrustedMode
	}
	return project
}

// projectFiles lists what only trust loads. Variables come from any folder above, too.
func projectFiles(setup runtimes.Setup) (files []string) {
	for dir := range agentcli.Ancestors(setup.Dir) {
		switch {
		case isHome(setup, dir):
		case dir == setup.Dir:
			files = agentcli.Existing(dir, dir, ".gemini", ".agents/skills", ".env")
		default:
			files = append(files, agentcli.Existing(setup.Dir, dir, ".gemini/.env", ".env")...)
		}
	}
	return files
}

func projectSettings(setup runtimes.Setup) settings {
	if isHome(setup, setup.Dir) {
		return settings{}
	}
	return jsonc.As[settings](agentcli.ReadText(filepath.Join(setup.Dir, ".gemini", "settings.json"), maxSettings))
}

// trustRules returns the user's list of folders, with Gemini CLI's level for each.
func trustRules(setup runtimes.Setup) map[string]string {
	return jsonc.As[map[string]string](agentcli.ReadText(trustFile(setup), maxSettings))
}

func trustFile(setup runtimes.Setup) string {
	usual := filepath.Join(configDir(setup), "trustedFolders.json")
	return cmp.Or(proc.Getenv(setup.Environ, trustFileVariable), usual)
}

const (
	trustVariable     = "GEMINI_CLI_TRUST_WORKSPACE"
	trustFileVariable = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"
)

// trustOf returns what the user has told Gemini CLI of the folder, if anything.
// Distrust holds at any depth, and trust only as far as Paddock's own would.
func trustOf(setup runtimes.Setup) (trusted, decided bool) {
	if given := proc.Getenv(setup.Environ, trustVariable); given == "true" || given == "false" {
		return given == "true", true
	}
	if enabled := userSettings(setup).Security.FolderTrust.Enabled; enabled != nil && !*enabled {
		return true, true
	}
	longest := 0
	for rule, level := range trustRules(setup) {
		folder := rule
		if level == "TRUST_PARENT" {
			folder = filepath.Dir(rule)
		}
		folder, err := filepath.EvalSymlinks(folder)
		if err != nil || len(rule) <= longest {
			continue
		}
		trusts := level == "TRUST_FOLDER" || level == "TRUST_PARENT"
		if agentcli.Covers(folder, setup) || !trusts && repo.Holds(folder, setup.Dir) {
			longest, trusted = len(rule), trusts
		}
	}
	return trusted, longest > 0
}

// configuredMode returns the mode of a run that names none, in a trusted folder.
func configuredMode(setup runtimes.Setup) runtimes.PermissionMode {
	config := configOf(setup)
	mode := cmp.Or(projectSettings(setup).General.DefaultApprovalMode, userSettings(setup).General.DefaultApprovalMode)
	if mode == "yolo" { // Only a flag can choose it.
		mode = ""
	}
	if config.HasFlag("--yolo", "-y") {
		return runtimes.ModeBypass
	}
	nearest := map[string]runtimes.PermissionMode{
		"auto_edit": runtimes.ModeAcceptEdits, "plan": runtimes.ModePlan, "yolo": runtimes.ModeBypass,
	}
	return nearest[cmp.Or(config.FlagValue("--approval-mode"), mode)]
}
