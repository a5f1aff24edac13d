package proc

import (
	"bufio"
	"context"
	"io"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// startObeying starts a shell, and returns a function that has it run a line.
func startObeying(ctx context.Context, t *testing.T) (*Process, func(line string)) {
	p, err := Start(ctx, Spec{Path: "/bin/sh", Env: []string{"PATH=/usr/bin:/bin"}})
	require.NoError(t, err)
	output := bufio.NewReader(p.Stdout)
	return p, func(line string) {
		_, err := io.WriteString(p.Stdin, line+"\necho\n")
		require.NoError(t, err)
		_, err = output.ReadString('\n')
		require.NoError(t, err)
	}
}

func TestAMovedChildBelongsToItsNewContextAndScope(t *testing.T) {
	var moved, removed Tree
	first := &Scope{}
	second := &Scope{Moved: func(tree Tree) { moved = tree }, Removed: func(tree Tree) { removed = tree }}
	firstCtx, cancelFirst := context.WithCancel(first.Context(t.Context()))
	secondCtx, cancelSecond := context.WithCancel(second.Context(t.Context()))
	p, run := startObeying(firstCtx, t)

	require.True(t, p.Move(secondCtx))
	cancelFirst()
	first.Close()
	run("true")
	require.Len(t, moved.PIDs(), 1)

	cancelSecond()
	require.False(t, p.Move(t.Context()))
	p.Wait()
	require.Equal(t, moved, removed)
	require.True(t, second.Empty())
}

func TestAHelperIsNoJob(t *testing.T) {
	for _, job := range []string{"(sleep 60 &)", "setsid sleep 60 &"} {
		ctx, cancel := context.WithCancel(t.Context())
		p, run := startObeying(ctx, t)
		run("sleep 60 &")
		require.False(t, p.HasJobs())
		run(job)
		require.Eventually(t, p.HasJobs, time.Minute, time.Millisecond, job)
		cancel()
		p.Wait()
	}
}

func TestAJobThatExitsGivesBackItsDescriptors(t *testing.T) {
	open := func() int {
		entries, _ := os.ReadDir("/proc/self/fd")
		return len(entries)
	}
	scope := &Scope{Keep: true}
	defer scope.Close()
	p, run := startObeying(scope.Context(t.Context()), t)
	run("sleep 60 &")
	require.NoError(t, p.Stdin.Close())
	p.Wait()
	require.False(t, scope.Empty())

	before := open()
	p.tree.name.End()
	require.Eventually(t, scope.Empty, time.Minute, 10*time.Millisecond)
	require.LessOrEqual(t, open(), before-2)
}

func TestAServerThatWasNotedIsNoJob(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p, run := startObeying(ctx, t)
	defer p.Wait()
	defer cancel()
	run("setsid sleep 60 &")
	require.Eventually(t, p.HasJobs, time.Minute, time.Millisecond)
	p.NoteHelpers()
	require.False(t, p.HasJobs())
	run("setsid sleep 60 &")
	require.Eventually(t, p.HasJobs, time.Minute, time.Millisecond)
}
