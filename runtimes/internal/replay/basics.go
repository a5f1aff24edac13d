package replay

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

// Basics are three runs that must look the same whichever agent was recorded:
//
//	shell      `touch a; echo okapi; exit 3`, which is allowed
//	edit       a new note.txt that says "hello", which is denied
//	rejected   a key that the provider answers with 401
type Basics struct {
	Runtime runtimes.Runtime
	// Folder is that of the recordings below testdata, if any.
	Folder string
	Config runtimes.Config
	// Model is the agent's name for the scripted model.
	Model string
	// Estimates is set for an agent that reports no cost, which then comes from the model's price.
	Estimates bool
}

// Check plays each recording as a subtest.
func (b Basics) Check(t *testing.T) {
	t.Run("a command asks, and shows its output, status and usage", b.checkShell)
	t.Run("an edit asks with its diff, and a denial is no failure", b.checkEdit)
	t.Run("a rejected key fails the run", b.checkRejected)
}

func (b Basics) play(t *testing.T, name string, kind runtimes.OptionKind) ([]runtimes.Event, runtimes.Result, string) {
	decide := func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
		return runtimes.Decision{Kind: kind}
	}
	opts := runtimes.Options{Config: b.Config, OnPermission: decide}
	session := Open(t, b.Runtime, filepath.Join(b.Folder, name), opts)
	events, result := Run(t, session, runtimes.Input{Text: "Hello"}, nil)
	return events, result, Outline(events)
}

func (b Basics) checkShell(t *testing.T) {
	events, result, outline := b.play(t, "shell", runtimes.AllowOnce)
	require.Equal(t, "Tool finished.", result.Output, result.Errors)
	require.Contains(t, outline+"\n", "text_delta: Running a tool.\n")
	require.Empty(t, runtimetest.Bodies[runtimes.Notice](events))

	started := runtimetest.Bodies[runtimes.SessionStarted](events)[0]
	require.Equal(t, b.Model, started.Model)
	require.NotEmpty(t, started.NativeID)

	requests := runtimetest.Bodies[runtimes.PermissionRequest](events)
	require.Len(t, requests, 1, outline)
	require.Equal(t, "Bash", requests[0].ToolName)
	require.Equal(t, "touch a; echo okapi; exit 3", requests[0].Command)
	finished := runtimetest.Bodies[runtimes.ToolFinished](events)[0]
	require.True(t, finished.Error)
	require.Contains(t, finished.Output, "okapi\n")

	usage := result.Usage
	require.Equal(t, []int64{300, 170, 25}, []int64{usage.InputTokens, usage.CacheReadTokens, usage.OutputTokens})
	require.Equal(t, b.Model, usage.Model)
	if b.Estimates {
		require.Equal(t, runtimes.CostEstimated, usage.CostSource)
		require.InDelta(t, (300+170*0.5+25*2)/1e6, *usage.CostUSD, 1e-12)
	}
}

func (b Basics) checkEdit(t *testing.T) {
	events, result, outline := b.play(t, "edit", runtimes.RejectOnce)
	require.True(t, result.Success, result.Errors)
	require.Empty(t, result.FilesChanged)
	require.Len(t, runtimetest.Bodies[runtimes.PermissionDenied](events), 1, outline)

	request := runtimetest.Bodies[runtimes.PermissionRequest](events)[0]
	require.Equal(t, "Edit", request.ToolName)
	require.Contains(t, request.Diff, "+hello\n")
	require.Len(t, request.Paths, 1)
	require.Equal(t, "note.txt", filepath.Base(request.Paths[0]))
	require.NoFileExists(t, request.Paths[0])
}

func (b Basics) checkRejected(t *testing.T) {
	events, result, outline := b.play(t, "rejected", runtimes.RejectOnce)
	require.NotNil(t, result.Error, outline)
	require.Equal(t, runtimes.CodeAuth, result.Error.Code, result.Errors)
	require.NotEmpty(t, result.Error.Fix)
	require.Empty(t, runtimetest.Bodies[runtimes.TextDelta](events))
	require.LessOrEqual(t, len(runtimetest.Bodies[runtimes.Notice](events)), 1, outline)
}
