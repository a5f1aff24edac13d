package opencode

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

func launchOf(request runtimes.Request, inForce []settings, side *server) agentcli.Launch {
	// opencode calls its own port, and would send the password through a proxy.
	direct := cmp.Or(proc.Getenv(request.Environ, "no_proxy"), proc.Getenv(request.Environ, "NO_PROXY"))
	if direct != "*" {
		direct = strings.TrimPrefix(direct+","+loopback, ",")
	}
	env := runtimes.Env{
		"PWD":      &request.Dir, // It prefers this to its real folder.
		"NO_PROXY": &direct, "no_proxy": &direct,
		"OPENCODE_SERVER_USERNAME": new(serverUser), "OPENCODE_SERVER_PASSWORD": &side.password,
		"OPENCODE_PERMISSION":     new(permissions(request, inForce).String()),
		"OPENCODE_CONFIG_CONTENT": inlineSettings(request.Setup),
	}
	// The switch also drops AGENTS.md, so it is set only where there is more to drop.
	if !request.Trusted && len(adapter{}.Project(request.Setup).Files) > 0 {
		env["OPENCODE_DISABLE_PROJECT_CONFIG"] = new("1")
	}
	args := []string{"acp", "--hostname", loopback, "--port", side.port}
	return agentcli.Launch{Args: slices.Concat(args, agentcli.ConfigOf(request.Setup).ExtraArgs), Env: env}
}

func agentOf(request runtimes.Request, inForce []settings) string {
	if request.PermissionMode == runtimes.ModePlan {
		return planAgent
	}
	name := "build"
	for _, layer := range inForce {
		name = cmp.Or(layer.DefaultAgent, name)
	}
	return cmp.Or(request.Agent, name)
}

// addInstructions passes the system prompt as a file in scratch.
func addInstructions(request runtimes.Request, env runtimes.Env, scratch string) error {
	if request.SystemPrompt == "" {
		return nil
	}
	file := filepath.Join(scratch, "instructions.md")
	appendSetting(env, "instructions", file)
	return os.WriteFile(file, []byte(request.SystemPrompt), 0o600)
}

// appendSetting adds to a list in the run's inline settings.
func appendSetting(env runtimes.Env, key, value string) {
	given := *env["OPENCODE_CONFIG_CONTENT"]
	list := jsonc.As[[]any](string(jsonc.As[map[string]json.RawMessage](given)[key]))
	content := jsonc.As[jsonc.Object](given)
	content.Set(key, append(list, value))
	env["OPENCODE_CONFIG_CONTENT"] = new(content.String())
}
