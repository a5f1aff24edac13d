package kimi

import (
	"context"
	"path/filepath"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/rules"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A model that is set up in variables has a fixed id.
const (
	modelVariable = "KIMI_MODEL_NAME"
	variableModel = "__kimi_env_model__"
)

func homeDir(setup runtimes.Setup) string {
	return agentcli.ConfigDir(setup, "KIMI_CODE_HOME", ".kimi-code")
}

func sessionsDir(setup runtimes.Setup) string { return filepath.Join(homeDir(setup), "sessions") }

func prepare(_ context.Context, request runtimes.Request, dialect *acpclient.Dialect) error {
	named := proc.Getenv(request.Environ, modelVariable)
	model := agentcli.Model(request)
	own := readSettings(request.Setup, new(agentcli.Findings).Read)
	dialect.HasHooks = len(own.Hooks) > 0
	_, isAlias := own.Models[model]
	if named != "" && model != "" && model != variableModel && !isAlias {
		named = model
		dialect.Launch.Env[modelVariable] = &named
		dialect.Launch.Env["KIMI_MODEL_DISPLAY_NAME"] = &named
	}
	dialect.ModelName = func(id string) string {
		if id == variableModel {
			return named
		}
		return id
	}
	dialect.Mode = func(string) string {
		if request.PermissionMode == runtimes.ModePlan {
			return "plan"
		}
		return "default" // The client answers as the mode says.
	}
	dialect.Tool = func(call *acpclient.Call) { describe(request.Setup, call) }
	dialect.StartsEmpty = func(path string) bool { return isPlanFile(request.Setup, path) }
	dialect.OwnUsage = true
	dialect.Watch = watch
	dialect.SessionDir = func(_ context.Context, id string) string { return sessionDir(request.Setup, id) }
	dialect.Transcript = func(id string) string { return agentcli.FileStamp(logFiles(request.Setup, id)...) }
	return nil
}

func describe(setup runtimes.Setup, call *acpclient.Call) {
	if call.Name == "ExitPlanMode" && call.Asking {
		call.Kind, call.Plan = acpclient.KindSwitchMode, call.Output
	}
	if call.Kind == acpclient.KindEdit && len(call.Paths) == 1 && isPlanFile(setup, call.Paths[0]) {
		call.Permitted = true
	}
}

// isPlanFile knows the file of a session in which Kimi Code keeps a plan.
func isPlanFile(setup runtimes.Setup, path string) bool {
	relative, _ := filepath.Rel(rules.Resolve(sessionsDir(setup)), rules.Resolve(path))
	matches, _ := filepath.Match(filepath.FromSlash("*/*/agents/*/plans/*.md"), relative)
	return matches && filepath.IsLocal(relative)
}

// sessionDir returns the folder in which a session began, and in which it would go on working.
func sessionDir(setup runtimes.Setup, id string) string {
	for _, path := range agentcli.Glob(sessionsDir(setup), "*/"+filepath.Base(id)+"/state.json") {
		return agentcli.As[struct{ Cwd string }]([]byte(agentcli.ReadText(path, 1<<20))).Cwd
	}
	return ""
}

// settingsFiles lists what Kimi Code reads as it starts.
func settingsFiles(request runtimes.Request) (paths []string) {
	for _, name := range []string{"config.toml", "mcp.json", "AGENTS.md", "skills", "agents"} {
		paths = append(paths, filepath.Join(homeDir(request.Setup), name))
	}
	for _, name := range agentcli.InRepository(request.Dir, ".kimi-code", ".mcp.json", "AGENTS.md") {
		paths = append(paths, filepath.Join(request.Dir, name))
	}
	return paths
}
