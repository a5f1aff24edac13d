package opencode

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"

	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// opencode 2 guards its own port, and tells of subagents and usage over ACP. It reads
// version 1's settings, but takes a run's rules only in its own form.

func isSecond(program locate.Program, version string) bool {
	if version == "" {
		return program.Path != "" && agentcli.InPackage(program, secondPackage)
	}
	return !strings.HasPrefix(version, "0.") && !strings.HasPrefix(version, "1.")
}

// runsSecond asks the program for its version only if its place doesn't tell.
func runsSecond(ctx context.Context, setup runtimes.Setup) bool {
	program, err := agent.Locate(ctx, setup)
	if err != nil || agentcli.InPackage(program, firstPackage) {
		return false
	}
	return isSecond(program, "") || isSecond(program, locate.Version(ctx, program, setup.Environ))
}

func second() adapter {
	b := original()
	b.Agent.Package, b.Agent.Tested = secondPackage, "2.2"
	b.Agent.Install = "npm install -g " + secondPackage
	b.Unstoppable = func(runtimes.Setup) []string { return nil }
	a := b.adapter()
	a.Quirks.Steers = false
	a.Quirks.DetachesServer = true
	a.Prepare = b.prepareSecond
	a.Can = func(can *runtimes.Capabilities) { can.SessionFork, can.SystemPrompt = true, true }
	return a
}

func (b Brand) prepareSecond(ctx context.Context, request runtimes.Request, dialect *acpclient.Dialect) error {
	// The capabilities are a guess until the version has been asked for once.
	if request.MaxTurns > 0 || !request.ForkBefore.IsZero() {
		return errors.New("opencode 2 takes neither a limit of turns nor a fork from an earlier message")
	}
	scratch, err := os.MkdirTemp("", "paddock-opencode-")
	if err != nil {
		return err
	}
	dialect.Cleanups = append(dialect.Cleanups, func() { _ = os.RemoveAll(scratch) })
	inForce := b.settingsInForce(request)
	env := b.envOf(request)
	dialect.Launch.Env = env
	for _, r := range b.runRules(request, inForce) {
		b.appendSetting(env, "permissions", r.inSecondForm())
	}
	// These never ask, and would take the run out of the folder by which its trust was judged.
	for _, tool := range []string{"*session_move", "*worktree_create"} {
		b.appendSetting(env, "permissions", secondRule{Action: tool, Resource: "*", Effect: deny})
	}

	g := &gate{brand: b, password: rand.Text(), action: b.blanket("bash", request, inForce)}
	closeGate, err := g.openSecond(ctx, request, env, scratch)
	if err != nil {
		return err
	}
	dialect.Cleanups = append(dialect.Cleanups, closeGate)
	dialect.Secret = g.password
	dialect.HasHooks = b.hasPlugins(request, inForce)
	dialect.Watch = func(_ context.Context, session acpclient.Session) (func(error) error, error) {
		return func(failure error) error {
			g.detach()
			return failure
		}, g.attach(&session)
	}
	servers := serversOf(request, inForce)
	dialect.Tool = func(call *acpclient.Call) {
		describe(request.Dir, servers, call)
		g.mark(call)
	}
	dialect.Mode = b.modeOf(request, inForce)
	sessions := secondSessions{request.Setup}
	dialect.SessionDir, dialect.CostSoFar, dialect.Transcript = sessions.dir, sessions.cost, sessions.stamp
	return nil
}

// A secondRule is a rule as opencode 2's "permissions" have it.
type secondRule struct {
	Action   string `json:"action"`
	Resource string `json:"resource"`
	Effect   string `json:"effect"`
}

// secondNames has the tools that opencode 2 has renamed.
var secondNames = map[string]string{"bash": "shell", "task": "subagent"}

func (r rule) inSecondForm() secondRule {
	if name, ok := secondNames[r.tool]; ok {
		r.tool = name
	}
	return secondRule{Action: r.tool, Resource: r.pattern, Effect: r.action}
}

func (r secondRule) inFirstForm() rule {
	for first, second := range secondNames {
		if r.Action == second {
			r.Action = first
		}
	}
	return rule{tool: r.Action, pattern: r.Resource, action: r.Effect}
}
