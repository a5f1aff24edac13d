// Package pi runs pi, through the adapter pi-acp. pi never asks for permission, so each
// run gives it an extension that does. Its usage and its errors come from the session's
// own file, since ACP tells neither.
package pi

import (
	"path/filepath"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// New returns the runtime "pi".
func New() runtimes.Runtime {
	return adapter{acpclient.Runtime{
		ID: "pi", Aliases: []string{"pi-acp"}, Agent: agent,
		// It keeps to no folder, so it needs no word of more.
		Quirks: acpclient.Quirks{DirsGiven: true, FailsSilently: true, Guarded: []string{".pi"}, Aside: aside},
		Can: func(can *runtimes.Capabilities) {
			can.AgentSelection, can.MCPServers = false, false // pi-acp drops MCP servers in silence.
			can.SystemPrompt = true
		},
		Prepare: prepare, SettingsFiles: settingsFiles,
	}}
}

type adapter struct{ acpclient.Runtime }

var _ runtimes.ProjectReader = adapter{}

const install = "npm install -g @earendil-works/pi-coding-agent pi-acp"

var agent = agentcli.Agent{
	Name: "pi", Command: "pi", Override: "PI_BIN",
	Package: "@earendil-works/pi-coding-agent", Tested: "1.11",
	Install: install,
	SignIn:  "Run `paddock login pi`, or set a valid key for the model's provider.",
	Recipe:  doctor.Recipe{Node: "22.19.0", With: []string{"pi-acp"}},
	Login:   doctor.LoginFlow{Kind: doctor.InTerminal, Hint: "Type /login, and /quit when you are done."},
	Keys:    []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY"},
}

// bridge speaks ACP for pi.
var bridge = agentcli.Agent{Name: "pi-acp", Command: "pi-acp", Override: "PI_ACP_BIN", Install: install}

func configDir(setup runtimes.Setup) string {
	return agentcli.ConfigDir(setup, "PI_CODING_AGENT_DIR", filepath.Join(".pi", "agent"))
}

// projectFiles are what pi loads from its working folder, if it is told to trust that.
var projectFiles = []string{
	".pi/settings.json", ".pi/mcp.json", ".pi/extensions", ".pi/skills", ".pi/prompts",
	".pi/SYSTEM.md", ".pi/APPEND_SYSTEM.md", ".agents/skills",
}

func (adapter) Project(setup runtimes.Setup) runtimes.Project {
	if agentcli.SamePath(setup.Dir, proc.Home(setup.Environ)) {
		return runtimes.Project{}
	}
	return runtimes.Project{Files: agentcli.Existing(setup.Dir, setup.Dir, projectFiles...)}
}

func hasExtensions(request runtimes.Request) bool {
	inProject := request.Trusted && len(agentcli.Glob(request.Dir, ".pi/extensions/*")) > 0
	return inProject || len(agentcli.Glob(configDir(request.Setup), "extensions/*")) > 0
}

// settingsFiles lists what pi reads as it starts.
func settingsFiles(request runtimes.Request) (paths []string) {
	for _, name := range []string{"settings.json", "models.json", "mcp.json", "AGENTS.md", "extensions", "skills"} {
		paths = append(paths, filepath.Join(configDir(request.Setup), name))
	}
	for _, name := range agentcli.InRepository(request.Dir, append([]string{"AGENTS.md"}, projectFiles...)...) {
		paths = append(paths, filepath.Join(request.Dir, name))
	}
	return paths
}
