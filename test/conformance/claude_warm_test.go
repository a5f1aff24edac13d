package conformance

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/mcp"
)

func TestAWarmClaudeHasEachTurnsToolsAndRules(t *testing.T) {
	c := newClaudeChat(t)
	starts := c.countStarts()
	c.opts.OnPermission = func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
		return runtimes.Decision{Kind: runtimes.AllowAlways}
	}
	for _, name := range []string{"first", "second"} {
		run := func(context.Context, *tools.Call) (any, error) { return name, nil }
		catalog, err := tools.New(tools.Options{}, tools.Tool{Name: "change", InputSchema: []byte(`{"type":"object"}`), Run: run})
		require.NoError(t, err)
		c.opts.Tools = mcp.Toolbox(catalog, "")
		events, _ := c.typed(`[[tool mcp__paddock__change {"a":1}]]`)
		require.Contains(t, runtimetest.Bodies[runtimes.ToolFinished](events)[0].Output, name)
		require.Len(t, runtimetest.Bodies[runtimes.PermissionRequest](events), 1, "the rule was the last session's")
	}
	require.Equal(t, 1, starts())

	// Told of its background command's end, an idle Claude Code would call the model by itself.
	c.opts.KeepProcesses = true
	c.typed(`[[tool Bash {"command":"until [ -e go ]; do sleep 0.05; done; touch went","run_in_background":true}]]`)
	require.False(t, c.opts.Warm.Holds())
	calls := len(c.Model.Requests())
	require.NoError(t, os.WriteFile(filepath.Join(c.Dir, "go"), nil, 0o600))
	require.Eventually(t, func() bool { return os.Remove(filepath.Join(c.Dir, "went")) == nil }, time.Minute, 20*time.Millisecond)
	require.Len(t, c.Model.Requests(), calls)
}
