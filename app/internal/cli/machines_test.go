package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/link"
	"github.com/paddock-app/paddock/app/internal/machines/machinetest"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/runs/spool"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/store"
)

func TestAFarSideCanNeitherControlTheTerminalNorReadUnasked(t *testing.T) {
	servicetest.Store(t)
	s := service.Open(t.Context(), runs.Program{})
	defer s.Close()
	var events bytes.Buffer
	for _, n := range []commandEvent{
		{Out: []byte("\x1b]52;c;eA==\a")}, {Out: []byte("\x1b")}, {Out: []byte("[2J")}, {Err: []byte("ok\r\x1b[8m")},
		{WantsCodes: true}, {Exit: new(exitStatus(77))},
	} {
		require.NoError(t, json.NewEncoder(&events).Encode(n))
	}
	far := machinetest.Add(t, s.Machines, "box", machines.Methods{
		methodStart: func(commandRequest) string { return events.String() },
	})
	var out, errOut bytes.Buffer
	c := &cli{
		services: s, machine: far.Machine,
		out: traits{Terminal: true}.screen(&out, ""), err: traits{}.screen(&errOut, ""),
	}
	remote := c.newRemoteCommand(nil)
	require.Equal(t, exitFailed, remote.run(t.Context()))
	require.Equal(t, "␛]52;c;eA==␇␛[2J", out.String())
	require.Equal(t, "ok␍␛[8m", errOut.String())
	asksNow := false
	remote.askCodes.Do(func() { asksNow = true })
	require.True(t, asksNow, "only a sign-in reads codes from stdin")
}

func TestALineAnswersOnlyTheQuestionThatItWasTypedFor(t *testing.T) {
	cmd := &servedCommand{events: spool.New(t.TempDir())}
	cmd.ask()
	second := cmd.ask()
	cmd.takeLine(1, "y", true)
	require.Empty(t, second)
	cmd.takeLine(2, "n", true)
	require.Equal(t, "n", <-second)
}

func TestAMachineThatHangsHoldsUpOnlyTheFirstCommand(t *testing.T) {
	db, _ := servicetest.Store(t)
	ctx := t.Context()
	save := func(*link.Address) (*link.Address, error) { return &link.Address{SSH: "box"}, nil }
	require.NoError(t, store.ChangeSaved(ctx, db, store.MachineKind, "box", save))
	s := service.Open(ctx, runs.Program{})
	defer s.Close()
	s.Machines.Dial = func(context.Context, link.Address, link.Options) (io.ReadWriteCloser, error) {
		return nil, context.DeadlineExceeded
	}
	machine, err := s.Machines.Get(ctx, "box")
	require.NoError(t, err)

	require.ErrorContains(t, connectQuietly(ctx, s, machine), "did not answer in 10s")
	require.ErrorContains(t, connectQuietly(ctx, s, machine), "did not answer in 2s")
	require.NoError(t, s.Memory.Keep(ctx, silentPrefix+"box", time.Now().Add(-silenceLasts)))
	require.ErrorContains(t, connectQuietly(ctx, s, machine), "did not answer in 10s")

	for pace, want := range map[time.Duration]string{time.Millisecond: "3s", 600 * time.Millisecond: "6s", time.Hour: "10s"} {
		forgetPace(ctx, s, "box")
		require.NoError(t, s.Memory.Keep(ctx, pacePrefix+"box", pace))
		require.ErrorContains(t, connectQuietly(ctx, s, machine), "did not answer in "+want)
	}
}

func TestRemovingAMachineNamesItsLiveRuns(t *testing.T) {
	servicetest.Store(t)
	s := service.Open(t.Context(), runs.Program{})
	defer s.Close()
	machinetest.Add(t, s.Machines, "box", machines.Methods{
		machines.LiveRunsMethod: func() []runs.LiveRun { return []runs.LiveRun{{Title: "Port the parser"}} },
	})
	var printed bytes.Buffer
	c := &cli{services: s, out: traits{}.screen(&printed, ""), err: traits{}.screen(&printed, "")}
	remove := c.machinesRemove()
	remove.SetArgs([]string{"box", "--yes"})
	require.NoError(t, remove.ExecuteContext(t.Context()))
	require.Contains(t, printed.String(), `the live run "Port the parser"`)
	require.Contains(t, printed.String(), "Its runs go on.")
}

func TestAdviceFromAnotherMachineNamesIt(t *testing.T) {
	const advice = `Run "paddock login claude", paddock worktrees rm w, or paddock attach 3f2a.`
	require.Equal(t, advice, traits{}.screen(nil, "").advice(advice))
	require.Equal(t,
		`Run "paddock login --machine box claude", paddock worktrees rm --machine box w, or paddock attach 3f2a.`,
		traits{}.screen(nil, "box").advice(advice))
}

func TestAdviceAboutAWorktreeKeepsTheFolderThatWasGiven(t *testing.T) {
	s := traits{}.screen(nil, "box")
	s.folder = "my $1 shop"
	require.Equal(t, `paddock worktrees rm --machine box --cwd 'my $1 shop' w, or paddock ps --machine box`,
		s.advice("paddock worktrees rm w, or paddock ps"))
}

func TestAnUndoOnAnotherMachineNamesIt(t *testing.T) {
	var printed strings.Builder
	c := &cli{out: traits{}.screen(&printed, "box")}
	c.showPreview("Undo", changes.Preview{Label: "the file changes of run 1", Root: "/srv/shop"})
	require.Contains(t, printed.String(), "Undo the file changes of run 1, in /srv/shop on box:")
}
