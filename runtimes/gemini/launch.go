package gemini

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// restricted reports whether Gemini CLI must be told that the folder is untrusted.
// That also turns off the user's own servers and hooks, so it is kept for folders
// that have something to run, or that the user has marked so.
func restricted(request runtimes.Request) bool {
	if request.Trusted {
		return false
	}
	trusted, decided := trustOf(request.Setup)
	return decided && !trusted || len(projectFiles(request.Setup)) > 0
}

func prepare(_ context.Context, request runtimes.Request, dialect *acpclient.Dialect) error {
	scratch, err := os.MkdirTemp("", "paddock-gemini-")
	if err != nil {
		return err
	}
	dialect.Cleanups = append(dialect.Cleanups, func() { _ = os.RemoveAll(scratch) })
	dialect.Mode = nil // The flags have chosen it.
	servers := map[string]runtimes.MCPServer{}
	maps.Copy(servers, request.MCPServers)
	for _, layer := range settingsInForce(request) {
		for name := range layer.MCPServers {
			servers[name] = runtimes.MCPServer{}
		}
		dialect.HookAtEnd = dialect.HookAtEnd || len(layer.Hooks.AfterAgent) > 0
	}
	dialect.Tool = func(call *acpclient.Call) { describe(request.Setup, servers, call) }
	dialect.Literal = literal
	dialect.SessionDir = func(_ context.Context, id string) string { return sessionDir(request.Setup, id) }
	if request.MaxTurns == 0 { // It counts turns for as long as the process lives.
		dialect.Transcript = func(id string) string { return agentcli.FileStamp(chatFiles(request.Setup, id)...) }
	}

	if len(servers) > 0 {
		if err := reportFailedServers(request.Setup, dialect, scratch); err != nil {
			return err
		}
	}

	launch := &dialect.Launch
	launch.Args = append(launch.Args, flagsOf(request)...)
	maps.Copy(launch.Env, loginEnv(request.Setup))
	if err := applyTrust(request, launch, scratch); err != nil {
		return fmt.Errorf("write Gemini CLI's files for this run: %w", err)
	}
	if !needsOwnHome(request) {
		return nil
	}
	home := filepath.Join(scratch, "home")
	launch.Env["GEMINI_CLI_HOME"] = &home
	if err := os.Mkdir(home, 0o700); err != nil {
		return err
	}
	return fillHome(request, home)
}

// settingsInForce returns the layers whose servers and hooks Gemini CLI runs.
func settingsInForce(request runtimes.Request) []settings {
	if restricted(request) {
		return nil
	}
	return []settings{userSettings(request.Setup), projectSettings(request.Setup)}
}

// literal keeps Gemini CLI from taking a "$" for the start of a variable's name.
func literal(value string) string { return strings.ReplaceAll(value, "$", `\$`) }

func flagsOf(request runtimes.Request) []string {
	args := agentcli.Flags("--model", agentcli.Model(request))
	switch request.PermissionMode {
	case "":
	case runtimes.ModePlan:
		args = append(args, "--approval-mode=plan")
	default:
		args = append(args, "--approval-mode=default") // The client answers as the mode says.
	}
	return append(args, agentcli.Flags("--include-directories", request.ExtraDirs...)...)
}

// settingsFiles lists what Gemini CLI reads as it starts.
func settingsFiles(request runtimes.Request) []string {
	paths := []string{"/etc/gemini-cli", trustFile(request.Setup)}
	add := func(dir string, names ...string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	for _, root := range []string{homeDir(request.Setup), request.Dir} {
		add(root, ".env", ".agents/skills", ".geminiignore")
		add(filepath.Join(root, ".gemini"), "settings.json", ".env", "GEMINI.md", "policies", "skills", "agents")
	}
	add(configDir(request.Setup), "google_accounts.json", "extensions/extension-enablement.json")
	manifests, _ := fs.Glob(os.DirFS(configDir(request.Setup)), "extensions/*/gemini-extension.json")
	add(configDir(request.Setup), manifests...)
	for dir := range agentcli.Ancestors(request.Dir) {
		add(dir, "GEMINI.md", "AGENTS.md", ".env", ".gemini/.env")
	}
	return paths
}

// applyTrust tells Gemini CLI whether the folder is trusted, with files in scratch.
func applyTrust(request runtimes.Request, launch *agentcli.Launch, scratch string) error {
	if restricted(request) {
		launch.Env[trustVariable] = new("false")
		flags, err := policyFlags(request.Setup, scratch)
		launch.Args = append(launch.Args, flags...)
		return err
	}
	// The variable would make each Gemini CLI that a command starts trust any folder at all.
	rules := map[string]string{}
	maps.Copy(rules, trustRules(request.Setup))
	maps.DeleteFunc(rules, func(rule, _ string) bool { return agentcli.SamePath(rule, request.Dir) })
	rules[request.Dir] = "TRUST_FOLDER"
	doc, _ := json.Marshal(rules)
	file := filepath.Join(scratch, "trustedFolders.json")
	launch.Env[trustFileVariable] = &file
	if proc.Getenv(request.Environ, trustVariable) == "false" {
		launch.Env[trustVariable] = nil
	}
	return os.WriteFile(file, doc, 0o600)
}

// loginEnv makes a login that is only in variables work, also for a resume.
func loginEnv(setup runtimes.Setup) runtimes.Env {
	env := runtimes.Env{}
	method := authMethod(setup, func(name string) bool { return proc.Getenv(setup.Environ, name) != "" })
	if userSettings(setup).Security.Auth.SelectedType == "" {
		env["GEMINI_CLI_AUTH_OVERRIDE"] = &method
	}
	key := proc.Getenv(setup.Environ, "GOOGLE_API_KEY")
	if key != "" && method != vertexLogin && proc.Getenv(setup.Environ, "GEMINI_API_KEY") == "" {
		env["GEMINI_API_KEY"] = &key
	}
	return env
}
