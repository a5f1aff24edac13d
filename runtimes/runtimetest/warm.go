package runtimetest

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
)

// useWarm gives the trial's sessions a Warm, or skips the behaviour.
func (c *trial) useWarm() *runtimes.Warm {
	c.needs(c.Recall != "" && c.open().Capabilities().Warm)
	warm := &runtimes.Warm{}
	c.Cleanup(warm.Close)
	c.options.Warm = warm
	return warm
}

// nextTurn runs a prompt in a new session of the conversation, as a chat does. It also
// returns the tree that then waits, or "".
func (c *trial) nextTurn(prompt string) ([]runtimes.Event, runtimes.Result, proc.Tree) {
	session := c.open()
	events, result := c.complete(session, prompt)
	c.options.NativeID = session.NativeID()
	if !c.options.KeepProcesses {
		session.Close()
	}
	return events, result, c.ledger.warmTree()
}

func staysWarm(c *trial) {
	warm := c.useWarm()
	c.options.OnPermission = deciding(runtimes.AllowOnce)
	_, first, tree := c.nextTurn(c.Say("kumquat"))
	require.True(c, warm.Holds())
	require.NotEmpty(c, tree.PIDs(), "the waiting process must be in the ledger")

	events, second, reused := c.nextTurn(c.Recall)
	require.Equal(c, tree, reused)
	require.Equal(c, "kumquat", second.Output)
	require.Len(c, Bodies[runtimes.TextDelta](events), 1, "earlier turns must not be replayed")
	require.Equal(c, first.TokensUsed, second.TokensUsed, "usage must be the run's own")
	if first.CostUSD != nil {
		require.InDelta(c, *first.CostUSD, *second.CostUSD, 1e-9, "cost must be the run's own")
	}
	if c.Shell != nil && c.open().Capabilities().Permissions {
		events, _, reused = c.nextTurn(c.Shell("touch asked"))
		require.Len(c, Bodies[runtimes.PermissionRequest](events), 1, "a request must reach the run that is going on")
		require.FileExists(c, filepath.Join(c.options.Dir, "asked"))
		require.Equal(c, tree, reused)
	}

	session := c.open()
	run := c.start(session, c.Hang)
	_, result := c.finish(run, func(body runtimes.Body) {
		if underWay(session, body) {
			run.Cancel()
		}
	})
	require.Equal(c, runtimes.StatusCancelled, result.Status)
	require.False(c, warm.Holds(), "a cancelled turn must not leave its process")
	require.Empty(c, c.ledger.listed())
}

func replacesWarm(c *trial) {
	warm := c.useWarm()
	_, _, tree := c.nextTurn(c.Say("kumquat"))
	requireNewProcess := func(why string) {
		_, result, next := c.nextTurn(c.Recall)
		require.Equal(c, "kumquat", result.Output, why)
		require.NotEqual(c, tree, next, why)
		require.Equal(c, []proc.Tree{next}, c.ledger.listed(), why)
		tree = next
	}

	c.options.Env = runtimes.Env{"CHANGED": new("1")}
	requireNewProcess("after a change to the environment")

	for _, pid := range tree.PIDs() {
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Kill() // It may have followed its parent.
		}
	}
	requireNewProcess("after the process has died")

	warm.Close()
	require.False(c, warm.Holds())
	require.Empty(c, tree.PIDs())
	require.Empty(c, c.ledger.listed())
}

func noticesOthers(c *trial) {
	c.needs(!c.LocksSession)
	warm := c.useWarm()
	_, _, tree := c.nextTurn(c.Say("kumquat"))
	c.options.Warm = nil
	c.nextTurn(c.Say("from elsewhere"))
	c.options.Warm = warm
	_, result, next := c.nextTurn(c.Recall)
	require.Equal(c, "kumquat", result.Output)
	require.NotEqual(c, tree, next, "the process does not know the other turn")
}

func sparesJobs(c *trial) {
	c.needs(c.Shell != nil)
	warm := c.useWarm()
	c.options.KeepProcesses = true
	c.options.OnPermission = deciding(runtimes.AllowOnce)
	// An agent may kill a command's process group when it ends, so it waits for the job to leave that.
	c.nextTurn(c.Shell(`setsid -f sh -c 'until [ -e stop ]; do touch up; sleep 0.05; done' >/dev/null 2>&1; ` +
		`until [ -e up ]; do sleep 0.05; done`))
	jobs := c.ledger.listed()
	require.Len(c, jobs, 1)

	_, result, tree := c.nextTurn(c.Say("again"))
	require.Equal(c, "again", strings.TrimSpace(result.Output))
	require.NotEmpty(c, tree, "a job must not keep later turns cold")
	warm.Close()
	up := filepath.Join(c.options.Dir, "up")
	for range 2 {
		require.Eventually(c, func() bool { return os.Remove(up) == nil }, patience, 10*time.Millisecond)
	}
	require.Equal(c, jobs, c.ledger.listed())

	require.NoError(c, os.WriteFile(filepath.Join(c.options.Dir, "stop"), nil, 0o600))
	require.Eventually(c, func() bool { return len(c.ledger.listed()) == 0 }, patience, 50*time.Millisecond,
		"a job that has exited must leave the ledger before its session is closed")
}
