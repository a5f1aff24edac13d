package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

func prepare(ctx context.Context, request runtimes.Request, dialect *acpclient.Dialect) error {
	side, err := newServer(ctx, request.Dir)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "paddock-opencode-")
	if err != nil {
		return err
	}
	inForce := settingsInForce(request)
	restore := preserve(inForce)
	dialect.Cleanups = append(dialect.Cleanups, restore, func() { _ = os.RemoveAll(scratch) })

	launch := &dialect.Launch
	launch.Args = append(launch.Args, "--hostname", loopback, "--port", side.port)
	launch.Env = envOf(request, inForce, side)
	if err := addInstructions(request, launch.Env, scratch); err != nil {
		return err
	}
	side.gate = &gate{password: side.password, action: blanket("bash", request, inForce)}
	closeGate, err := side.gate.open(ctx, request, launch.Env, scratch)
	if err != nil {
		return fmt.Errorf("set up the check of opencode's commands: %w", err)
	}
	dialect.Cleanups = append(dialect.Cleanups, closeGate)

	dialect.Secret = side.password
	dialect.SessionDir = side.sessionDir
	dialect.ForkBefore = side.forkBefore
	dialect.Seed = side.seed
	dialect.Transcript = side.lastMessage
	dialect.Watch = func(ctx context.Context, session acpclient.Session) (func(error) error, error) {
		restore() // opencode has read its settings by now, and the process may live long.
		return side.watch(ctx, session)
	}
	dialect.Tool = func(call *acpclient.Call) {
		describe(request, call)
		side.gate.mark(call)
	}
	dialect.Mode = func(current string) string {
		if request.Agent == "" && request.PermissionMode != runtimes.ModePlan && current != planAgent {
			return ""
		}
		return agentOf(request, inForce) // A resumed session would stay in plan.
	}
	return nil
}

func envOf(request runtimes.Request, inForce []settings, side *server) runtimes.Env {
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
	return env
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
