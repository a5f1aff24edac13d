package opencode

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

func (b Brand) prepare(ctx context.Context, request runtimes.Request, dialect *acpclient.Dialect) error {
	side, err := b.newServer(ctx, request.Dir)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "paddock-opencode-")
	if err != nil {
		return err
	}
	inForce := b.settingsInForce(request)
	restore := b.preserve(request.Setup, inForce)
	dialect.Cleanups = append(dialect.Cleanups, restore, func() { _ = os.RemoveAll(scratch) })

	launch := &dialect.Launch
	launch.Args = append(launch.Args, "--hostname", loopback, "--port", side.port)
	launch.Env = b.envOf(request)
	launch.Env[b.variable("SERVER_USERNAME")] = new(serverUser)
	launch.Env[b.variable("SERVER_PASSWORD")] = &side.password
	launch.Env[b.variable("PERMISSION")] = new(b.permissions(request, inForce).String())
	if err := b.addInstructions(request, launch.Env, scratch); err != nil {
		return err
	}
	side.gate = &gate{brand: b, password: side.password, action: b.blanket("bash", request, inForce)}
	closeGate, err := side.gate.open(ctx, request, launch.Env, scratch)
	if err != nil {
		return err
	}
	dialect.Cleanups = append(dialect.Cleanups, closeGate)

	dialect.Secret = side.password
	dialect.OwnUsage = true
	dialect.HasHooks = b.hasPlugins(request, inForce)
	dialect.SessionDir = side.sessionDir
	dialect.ForkBefore = side.forkBefore
	dialect.Seed = side.seed
	dialect.Transcript = side.lastMessage
	dialect.Watch = func(ctx context.Context, session acpclient.Session) (func(error) error, error) {
		restore() // opencode has read its settings by now, and the process may live long.
		for _, warning := range side.newFailures(ctx) {
			session.Turn.Emit(warning)
		}
		finish, err := side.watch(ctx, session)
		return func(failure error) error {
			restore() // Kilo reads them again during a turn.
			return finish(failure)
		}, err
	}
	side.mcpServers = serversOf(request, inForce)
	dialect.Tool = func(call *acpclient.Call) {
		describe(request.Dir, side.mcpServers, call)
		side.gate.mark(call)
	}
	dialect.Mode = b.modeOf(request, inForce)
	return nil
}

func (b Brand) modeOf(request runtimes.Request, inForce []settings) func(current string) string {
	return func(current string) string {
		if request.Agent == "" && request.PermissionMode != runtimes.ModePlan && current != planAgent {
			return ""
		}
		return b.agentOf(request, inForce) // A resumed session would stay in plan.
	}
}

func (b Brand) envOf(request runtimes.Request) runtimes.Env {
	// opencode calls its own port, and would send the password through a proxy.
	direct := cmp.Or(proc.Getenv(request.Environ, "no_proxy"), proc.Getenv(request.Environ, "NO_PROXY"))
	if direct != "*" {
		direct = strings.TrimPrefix(direct+","+loopback, ",")
	}
	env := runtimes.Env{
		"PWD":      &request.Dir, // It prefers this to its real folder.
		"NO_PROXY": &direct, "no_proxy": &direct,
		b.variable("CONFIG_CONTENT"): b.inlineSettings(request.Setup),
	}
	// The switch also drops AGENTS.md, so it is set only where there is more to drop.
	if !request.Trusted && len(b.filesInProject(request.Setup)) > 0 {
		env[b.variable("DISABLE_PROJECT_CONFIG")] = new("1")
	}
	return env
}

func (b Brand) agentOf(request runtimes.Request, inForce []settings) string {
	if request.PermissionMode == runtimes.ModePlan {
		return planAgent
	}
	name := b.DefaultAgent
	for _, layer := range inForce {
		name = cmp.Or(layer.DefaultAgent, name)
	}
	return cmp.Or(request.Agent, name)
}

// addInstructions passes the system prompt as a file in scratch.
func (b Brand) addInstructions(request runtimes.Request, env runtimes.Env, scratch string) error {
	if request.SystemPrompt == "" {
		return nil
	}
	file := filepath.Join(scratch, "instructions.md")
	b.appendSetting(env, "instructions", file)
	return os.WriteFile(file, []byte(request.SystemPrompt), 0o600)
}

// appendSetting adds to a list in the run's inline settings.
func (b Brand) appendSetting(env runtimes.Env, key string, value any) {
	name := b.variable("CONFIG_CONTENT")
	content := jsonc.As[jsonc.Object](*env[name])
	var list []any
	for _, member := range content {
		if member.Key == key {
			list = jsonc.As[[]any](string(member.Value))
		}
	}
	content.Set(key, append(list, value))
	env[name] = new(content.String())
}
