package copilot

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

// hooks run from any folder: no switch keeps them off. The rest of a project's
// configuration runs where Copilot itself trusts the folder.
const hooks = ".github/hooks"

var trustedFiles = []string{
	".github/copilot", ".github/extensions", ".github/mcp.json", ".github/lsp.json", ".mcp.json",
	".claude/settings.json", ".claude/settings.local.json",
}

func configDir(setup runtimes.Setup) string {
	return agentcli.ConfigDir(setup, "COPILOT_HOME", ".copilot")
}

// settings is what matters of settings.json, and of config.json, which Copilot keeps itself.
type settings struct {
	Model          string
	TrustedFolders []string
	LoggedInUsers  []struct{}
}

func readSettings(setup runtimes.Setup, read func(path ...string) string) settings {
	own := jsonc.As[settings](read(configDir(setup), "config.json"))
	user := jsonc.As[settings](read(configDir(setup), "settings.json"))
	own.TrustedFolders = append(own.TrustedFolders, user.TrustedFolders...)
	if user.Model != "" {
		own.Model = user.Model
	}
	return own
}

func (adapter) Project(setup runtimes.Setup) (project runtimes.Project) {
	project.Files = agentcli.InRepository(setup.Dir, hooks)
	for _, folder := range readSettings(setup, new(agentcli.Findings).Read).TrustedFolders {
		project.Trusted = project.Trusted || agentcli.Covers(folder, setup)
		if slices.ContainsFunc(slices.Collect(agentcli.Ancestors(setup.Dir)), func(dir string) bool {
			return agentcli.SamePath(dir, filepath.FromSlash(folder))
		}) {
			project.Files = agentcli.InRepository(setup.Dir, append([]string{hooks}, trustedFiles...)...)
		}
	}
	return project
}

func hasHooks(setup runtimes.Setup) bool {
	return len(agentcli.InRepository(setup.Dir, hooks)) > 0 || len(agentcli.Glob(configDir(setup), "hooks/*")) > 0
}

func (a adapter) checkTrust(request runtimes.Request) error {
	project := a.Project(request.Setup)
	request.Trusted = request.Trusted || project.Trusted
	return agent.RequireTrust(request, project)
}

// Turn checks again, since only now is it known whether the user has overruled Copilot's own trust.
func (a adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	if err := agent.RequireTrust(turn.Request, a.Project(turn.Setup)); err != nil {
		turn.InputUnread()
		return runtimes.Outcome{}, err
	}
	return a.Runtime.Turn(ctx, turn)
}

// settingsFiles lists what Copilot reads as it starts.
func settingsFiles(request runtimes.Request) (paths []string) {
	for _, name := range []string{"settings.json", "mcp-config.json", "hooks", "skills", "agents"} {
		paths = append(paths, filepath.Join(configDir(request.Setup), name))
	}
	names := append([]string{hooks, ".github/skills", ".github/agents", "AGENTS.md"}, trustedFiles...)
	for _, name := range agentcli.InRepository(request.Dir, names...) {
		paths = append(paths, filepath.Join(request.Dir, name))
	}
	return paths
}
