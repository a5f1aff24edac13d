package acpclient

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// script is an agent that uses a tool, and then waits to be ended.
const script = `#!/bin/sh
read -r _; echo '{"id":1,"result":{"protocolVersion":1}}'
read -r _; echo '{"id":2,"result":{"sessionId":"s"}}'
read -r _; echo '{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"tool_call"}}}'
exec sleep 600
`

func TestAPanicOffTheRunsGoroutineFailsThatRunAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the agent is a shell script")
	}
	dir := t.TempDir()
	program := filepath.Join(dir, "agent")
	require.NoError(t, os.WriteFile(program, []byte(script), 0o700))
	host := runtimes.Host{Environ: func() []string { return []string{"PATH=/usr/bin:/bin", "HOME=" + dir} }}

	for name, dialect := range map[string]Dialect{
		"a handler": {Tool: func(*Call) { panic("okapi") }},
		"an answer": {Watch: func(ctx context.Context, session Session) (func(error) error, error) {
			requests := &agentcli.Requests{Guard: session.Guard}
			requests.Answer(ctx, "r", func(context.Context) { panic("okapi") })
			return func(err error) error {
				requests.Wait()
				return err
			}, nil
		}},
	} {
		options := runtimes.Options{Dir: dir, Config: runtimes.Config{"binary_path": program}}
		registry, err := runtimes.NewRegistry(host, Runtime{
			ID: "test", Agent: agentcli.Agent{Name: "the agent", Command: "agent"},
			Prepare: func(_ context.Context, _ runtimes.Request, d *Dialect) error {
				*d = dialect
				return nil
			},
		})
		require.NoError(t, err)
		session, err := registry.Open(t.Context(), "test", options)
		require.NoError(t, err)
		run, err := session.Run(t.Context(), runtimes.Input{Text: "hello"})
		require.NoError(t, err)
		want := &runtimes.Error{Code: runtimes.CodeProcessError, Message: "The adapter for the agent crashed: okapi"}
		require.Equal(t, want, run.Wait().Error, name)
	}
}
