package acpclient

import (
	"context"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// planMode is the usual id of an agent's mode for planning.
const planMode = "plan"

// A process is a running agent, which may serve several runs of one session.
type process struct {
	Dialect
	conn *agentcli.Conn
	// settings stands for the program and the files that it was started with.
	settings string

	// The lock of the current run's client guards the rest.
	session runtimes.SessionStarted
	// agentMode is the agent's own mode, as the session was set up.
	agentMode string
	// cost is the session's so far, and window the size of its context.
	cost   *float64
	window int64
	// summed is the usage so far of an agent with [Quirks.SumsUsage].
	summed tokens
	// banner is text with which the agent greets the user.
	banner   string
	hidden   []string
	commands []runtimes.Command
	// announced is closed once the agent has listed its commands.
	announced chan struct{}
}

// open takes the process that the last run kept, or starts one.
func (r Runtime) open(ctx context.Context, turn *runtimes.Turn) (*process, error) {
	settings := ""
	if r.SettingsFiles != nil {
		settings = r.Agent.Stamp(ctx, turn, r.SettingsFiles(turn.Request)...)
		if conn, kept := agentcli.Reuse[*process](ctx, turn, settings); conn != nil {
			return kept, nil
		}
	}
	p, err := r.start(ctx, turn.Request, turn.Emit)
	if err != nil {
		return nil, err
	}
	p.settings = settings
	return p, nil
}

func (r Runtime) start(ctx context.Context, request runtimes.Request, notify func(runtimes.Body)) (*process, error) {
	p := &process{announced: make(chan struct{}), hidden: r.Quirks.Hidden}
	p.Launch = agentcli.Launch{Args: slices.Clone(r.Args), Env: runtimes.Env{}}
	maps.Copy(p.Launch.Env, r.Env)
	p.Mode = func(string) string {
		if request.PermissionMode == runtimes.ModePlan {
			return planMode // Denying is not enough for an agent that acts without asking.
		}
		return request.Agent
	}
	var err error
	if r.Prepare != nil {
		err = r.Prepare(ctx, request, &p.Dialect)
	}
	if err == nil {
		p.Launch.Args = append(p.Launch.Args, agentcli.ConfigOf(request.Setup).ExtraArgs...)
		p.conn, err = r.Agent.Start(ctx, request.Setup, p.Launch, notify)
	}
	if err != nil {
		p.cleanUp()
		return nil, err
	}
	return p, nil
}

// keep leaves the process waiting for the next run, and reports whether that is possible.
func (p *process) keep(rpc *agentcli.RPC, turn *runtimes.Turn, sessionID string) bool {
	return p.Transcript != nil && rpc.Keep(turn, agentcli.Idle{
		Settings:   p.settings,
		State:      p,
		Transcript: func() string { return p.Transcript(sessionID) },
		Busy:       isWork,
		Cleanup:    p.cleanUp,
	})
}

// isWork reports whether a line shows the agent working with no run to report to.
func isWork(line []byte) bool {
	switch agentcli.As[struct{ Params notification }](line).Params.Update.Type {
	case "agent_message_chunk", "agent_thought_chunk", "tool_call", "current_mode_update":
		return true
	default:
		return false
	}
}

func (p *process) cleanUp() {
	for _, cleanup := range slices.Backward(p.Cleanups) {
		cleanup()
	}
}
