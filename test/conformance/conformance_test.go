// Package conformance holds every adapter to the suite, and to what is particular
// to its agent, with the real CLIs.
package conformance

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/acp"
	"github.com/paddock-app/paddock/runtimes/aider"
	"github.com/paddock-app/paddock/runtimes/bash"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/runtimes/claude"
	"github.com/paddock-app/paddock/runtimes/codex"
	"github.com/paddock-app/paddock/runtimes/gemini"
	"github.com/paddock-app/paddock/runtimes/opencode"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestMain(m *testing.M) {
	switch append(os.Args, "")[1] {
	case "mcp":
		serveMCP()
	case "acp":
		serveACP()
	case "aider":
		standInForAider(os.Args[2:])
	default:
		goleak.VerifyTestMain(m)
	}
}

var viaExec = runtimes.Config{"extra_args": []string{"--sandbox", "workspace-write"}}

func agentSubject(runtime runtimes.Runtime, config runtimes.Config) runtimetest.Subject {
	return runtimetest.Subject{
		Runtime: runtime,
		Setup: func(t *testing.T) ([]string, runtimes.Options) {
			m := machine.New(t)
			return m.Env, runtimes.Options{Dir: m.Dir, Config: config}
		},
		Say:  func(text string) string { return "[[say " + text + "]]" },
		Hang: "[[slow 1000]]", Fail: "[[status 400]]", Recall: "[[recall]]", Think: "[[think]]", Unauthorized: "[[status 401]]",
		Shell: func(command string) string { return "[[escalate " + command + "]]" },
	}
}

// slowToStart is for an agent that takes seconds to start. What the core or the ACP client does
// alike for every agent is tried on it only for a release: the other subjects cover that.
func slowToStart(subject runtimetest.Subject) runtimetest.Subject {
	shared := regexp.MustCompile(`/(times_out|closes|redacts|takes_earlier|remembers|cancels_while|leaves_no_daemon|` +
		`replaces_a_warm_process_that|keeps_background|keeps_its_process)`)
	setup := subject.Setup
	subject.Setup = func(t *testing.T) ([]string, runtimes.Options) {
		if shared.MatchString(t.Name()) {
			built.ReleaseOnly(t)
		}
		return setup(t)
	}
	return subject
}

func TestConformance(t *testing.T) {
	serverSubject := agentSubject(codex.New(), nil)
	serverSubject.LocksSession = true
	execSubject := agentSubject(codex.New(), viaExec)
	execSubject.Shell = func(command string) string { return "[[sh " + command + "]]" }
	aiderSubject := agentSubject(aider.New(), nil)
	aiderSubject.Shell = nil
	aiderSubject.Setup = func(t *testing.T) ([]string, runtimes.Options) {
		b := aiderBench(t)
		return b.Env, runtimes.Options{Dir: b.Dir, PermissionMode: runtimes.ModeBypass}
	}
	for name, subject := range map[string]runtimetest.Subject{
		"claude":     agentSubject(claude.New(), nil),
		"codex":      serverSubject,
		"codex exec": execSubject,
		"gemini":     slowToStart(agentSubject(gemini.New(), nil)),
		"opencode":   slowToStart(agentSubject(opencode.New(), nil)),
		"aider":      aiderSubject,
		"acp":        agentSubject(acp.New(), fakeAgent.config),
		"bash": {
			Runtime: bash.New(),
			Setup: func(t *testing.T) ([]string, runtimes.Options) {
				m := machine.Bare(t)
				return m.Env, runtimes.Options{Dir: m.Dir}
			},
			Say:  func(text string) string { return "<command>echo '" + text + "'</command>" },
			Hang: "echo working; sleep 100", Fail: "exit 3",
			Shell: func(command string) string { return command },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runtimetest.Run(t, subject)
		})
	}
}

// A driver is one way to run an agent.
type driver struct {
	name, id string
	config   runtimes.Config
}

var (
	claudeCode  = driver{"claude", "claude", nil}
	codexServer = driver{"codex", "codex", nil}
	codexExec   = driver{"codex exec", "codex", viaExec}
	allDrivers  = []driver{claudeCode, codexServer, codexExec}
)

// A bench is a driver on a machine of its own.
type bench struct {
	*testing.T
	*machine.Machine
	driver
}

func each(t *testing.T, drivers []driver, test func(b bench)) {
	t.Parallel()
	for _, d := range drivers {
		t.Run(d.name, func(t *testing.T) {
			if d.id == opencodeCLI.id && len(drivers) > 1 { // It takes ten times as long to start as the others.
				built.ReleaseOnly(t)
			}
			test(bench{t, machine.New(t), d})
		})
	}
}

func (b bench) open(opts runtimes.Options) *runtimes.Session {
	if opts.Config == nil {
		opts.Config = b.config
	}
	if opts.Dir == "" {
		opts.Dir = b.Dir
	}
	session, err := builtin.Registry(runtimes.Host{Environ: b.Environ}).Open(b.Context(), b.id, opts)
	require.NoError(b, err)
	b.Cleanup(session.Close)
	return session
}

func (b bench) try(session *runtimes.Session, input runtimes.Input) ([]runtimes.Event, runtimes.Result) {
	run, err := session.Run(b.Context(), input)
	require.NoError(b, err)
	var events []runtimes.Event
	for event := range run.Events() {
		events = append(events, event)
	}
	require.NoError(b, runtimetest.CheckEvents(events))
	return events, run.Wait()
}

// run runs a prompt that must succeed, in a session of its own.
func (b bench) run(opts runtimes.Options, prompt string) ([]runtimes.Event, runtimes.Result) {
	events, result := b.try(b.open(opts), runtimes.Input{Text: prompt})
	require.True(b, result.Success, result.Errors)
	return events, result
}

func allow(context.Context, runtimes.PermissionRequest) runtimes.Decision {
	return runtimes.Decision{Kind: runtimes.AllowOnce}
}

func noticeCodes(events []runtimes.Event) (codes []string) {
	for _, notice := range runtimetest.Bodies[runtimes.Notice](events) {
		codes = append(codes, notice.Code)
	}
	return codes
}

func quote(v any) string {
	doc, _ := json.Marshal(v)
	return string(doc)
}

// serveMCP is an MCP server whose one tool returns the variable GREETING.
func serveMCP() {
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		if json.Unmarshal(in.Bytes(), &request) != nil || request.ID == nil {
			continue
		}
		result := map[string]string{
			"initialize": `"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"demo","version":"1"}`,
			"tools/list": `"tools":[{"name":"greet","description":"Greets.","inputSchema":{"type":"object"}}]`,
			"tools/call": `"content":[{"type":"text","text":` + quote(os.Getenv("GREETING")) + `}]`,
		}[request.Method]
		_, _ = os.Stdout.WriteString(`{"jsonrpc":"2.0","id":` + string(request.ID) + `,"result":{` + result + "}}\n")
	}
}
