package acpclient

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

const key = "Zq8vLw3mXk5tRb7nHd2sYf9gJc4pVe6a"

// played is an agent without a process: its turn gives messages to a client.
type played struct {
	Runtime
	play func(context.Context, *client)
}

func (p played) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	p.play(ctx, &client{
		Quirks: Quirks{Untested: true}, process: &process{}, turn: turn, parts: agentcli.Parts{Emit: turn.Emit},
		calls: map[string]*Call{}, allowed: map[string]string{},
	})
	return runtimes.Outcome{}, nil
}

func playTurn(t *testing.T, opts runtimes.Options, play func(context.Context, *client)) (events []runtimes.Event) {
	host := runtimes.Host{Environ: func() []string { return []string{"MY_API_KEY=" + key} }}
	agent := played{Runtime: Runtime{ID: "test", Agent: agentcli.Agent{Name: "the agent"}}, play: play}
	registry, err := runtimes.NewRegistry(host, agent)
	require.NoError(t, err)
	opts.Dir = t.TempDir()
	session, err := registry.Open(t.Context(), "test", opts)
	require.NoError(t, err)
	defer session.Close()
	run, err := session.Run(t.Context(), runtimes.Input{Text: "hello"})
	require.NoError(t, err)
	for event := range run.Events() {
		events = append(events, event)
	}
	return events
}

func (c *client) announceCall(fields string) {
	c.onTool(agentcli.As[update]([]byte(`{"toolCallId":"t","kind":"execute",`+fields+`}`)), false)
}

func (c *client) askForCall(ctx context.Context, fields string) {
	const options = `[{"optionId":"yes","kind":"allow_once"}]`
	c.requestPermission([]byte(`{"toolCall":{"toolCallId":"t",` + fields + `},"options":` + options + `}`))(ctx)
}

func TestARuleIsMatchedAgainstWhatWillRun(t *testing.T) {
	outside, _ := json.Marshal(t.TempDir())
	for name, c := range map[string]struct{ announced, asked, shown string }{
		"covered":     {announced: `"title":"bash"`, asked: `"rawInput":{"command":"make","workdir":"."}`},
		"a subfolder": {announced: `"rawInput":{"cwd":"."}`, asked: `"rawInput":{"command":"make","workdir":"src"}`},
		"titled":      {announced: `"title":"make"`, asked: `"title":"make"`},
		"a key in another case": {
			announced: `"title":"bash"`, asked: `"rawInput":{"command":"rm a","Command":"make"}`, shown: "rm a",
		},
		"a folder in another case": {
			announced: `"title":"bash"`, shown: "It runs in",
			asked: `"rawInput":{"command":"make","workdir":` + string(outside) + `,"Workdir":"."}`,
		},
		"a second folder": {
			announced: `"title":"bash"`, shown: "It runs in",
			asked: `"rawInput":{"command":"make","workdir":".","directory":` + string(outside) + `}`,
		},
		"a folder that the request leaves out": {
			announced: `"rawInput":{"command":"make","workdir":` + string(outside) + `}`,
			asked:     `"rawInput":{"command":"make"}`, shown: "It runs in",
		},
		"the home folder": {
			announced: `"title":"bash"`, asked: `"rawInput":{"command":"make","cwd":"~"}`, shown: "It runs in ~",
		},
		"a later title": {announced: `"title":"make"`, asked: `"title":"rm a"`, shown: "rm a"},
	} {
		t.Run(name, func(t *testing.T) {
			opts := runtimes.Options{AllowedTools: []string{"Bash(make)"}}
			requests := runtimetest.Bodies[runtimes.PermissionRequest](playTurn(t, opts, func(ctx context.Context, agent *client) {
				agent.announceCall(c.announced)
				agent.askForCall(ctx, c.asked)
			}))
			if c.shown == "" {
				require.Empty(t, requests)
				return
			}
			require.Len(t, requests, 1)
			require.Contains(t, requests[0].Prompt+requests[0].Command, c.shown)
		})
	}
}

func TestACommandThatIsCutShortShowsNoPartOfAKey(t *testing.T) {
	deny := func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
		return runtimes.Decision{Reason: "No."}
	}
	for padding := 0; padding < 200; padding += 10 {
		input := `"rawInput":{"command":"` + strings.Repeat("x", padding) + " " + key + strings.Repeat(" x", 100) + `"}`
		var said []string
		events := playTurn(t, runtimes.Options{OnPermission: deny}, func(ctx context.Context, agent *client) {
			agent.announceCall(`"status":"completed",` + input)
			agent.askForCall(ctx, `"kind":"execute",`+input)
			said = agent.followUps
		})
		require.NotContains(t, runtimetest.Bodies[runtimes.Notice](events)[0].Message, key[:8])
		require.NotContains(t, said[0], key[:8])
	}
}

func TestTheReasonForSkippingAQuestionReachesTheAgent(t *testing.T) {
	skip := func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
		return runtimes.Decision{Reason: "Neither: ask Support."}
	}
	var said []string
	playTurn(t, runtimes.Options{OnPermission: skip}, func(ctx context.Context, agent *client) {
		agent.askWhich(ctx, Call{ID: "t", Title: "Which?"}, []option{{Name: "Red"}, {Name: "Blue"}})
		said = agent.followUps
	})
	require.Equal(t, []string{"Neither: ask Support."}, said)
}
