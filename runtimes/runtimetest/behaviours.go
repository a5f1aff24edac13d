package runtimetest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

var behaviours = []struct {
	name  string
	check func(*trial)
}{
	{"answers with text unchanged", answers},
	{"reports a failure", fails},
	{"refuses a second run and cancels the first only when told", cancels},
	{"times out", timesOut},
	{"closes in silence", closes},
	{"redacts a secret", redacts},
	{"keeps reasoning apart", reasons},
	{"gives up on a rejected key", givesUp},
	{"resumes, also after a restart", resumes},
	{"takes earlier messages", seeds},
	{"takes input mid-run", steers},
	{"obeys a denial", denies},
	{"remembers an always", allowsAlways},
	{"cancels while it asks", cancelsAsking},
	{"leaves no daemon behind", endsDaemons},
	{"keeps its process warm until a turn is cancelled", staysWarm},
	{"replaces a warm process that is outdated or dead", replacesWarm},
	{"replaces a warm process once its session has gone on elsewhere", noticesOthers},
	{"keeps background jobs apart from a warm process", sparesJobs},
}

func answers(c *trial) {
	const text = `你好 🌍 zażółć "<b>" $HOME`
	session := c.open()
	events, result := c.complete(session, c.Say(text))
	require.Equal(c, text, strings.TrimSpace(result.Output))
	require.Equal(c, session.ID()+":run1", events[0].RunID)
	if session.Capabilities().SessionResume {
		require.NotEmpty(c, session.NativeID())
	}
}

func fails(c *trial) {
	_, result := c.finish(c.start(c.open(), c.Fail), nil)
	require.Equal(c, runtimes.StatusFailed, result.Status)
	require.NotEmpty(c, result.Error.Code)
	require.NotEmpty(c, result.Error.Message)
}

func cancels(c *trial) {
	session := c.open()
	run := c.start(session, c.Hang)
	cancelled := false
	_, result := c.finish(run, func(body runtimes.Body) {
		if underWay(session, body) && !cancelled {
			_, err := session.Run(c.ctx, runtimes.Input{Text: c.Say("second")})
			require.ErrorIs(c, err, runtimes.ErrBusy)
			run.Cancel()
			cancelled = true
		}
	})
	require.Equal(c, runtimes.StatusCancelled, result.Status)

	events, result := c.complete(session, c.Say("again"))
	require.Equal(c, "again", strings.TrimSpace(result.Output))
	require.Equal(c, session.ID()+":run2", events[0].RunID)
}

func timesOut(c *trial) {
	c.options.Timeout = time.Second
	_, result := c.finish(c.start(c.open(), c.Hang), nil)
	require.Equal(c, runtimes.StatusTimeout, result.Status)
	require.Equal(c, runtimes.CodeTimeout, result.Error.Code)
}

func closes(c *trial) {
	session := c.open()
	closed := false
	for event := range c.start(session, c.Hang).Events() {
		require.False(c, closed, "%s came after Close", event.Type())
		closed = underWay(session, event.Body)
		if closed {
			session.Close()
		}
	}
	require.True(c, closed)
	c.requireNoProcess()
	_, err := session.Run(c.ctx, runtimes.Input{Text: c.Say("late")})
	require.ErrorIs(c, err, runtimes.ErrClosed)
}

func redacts(c *trial) {
	const secret = "planted-0123456789"
	c.environ = append(c.environ, "PLANTED_API_KEY="+secret)
	_, result := c.complete(c.open(), c.Say("a "+secret+" b"))
	require.Equal(c, "a [redacted] b", strings.TrimSpace(result.Output))
}

func reasons(c *trial) {
	c.needs(c.Think != "")
	events, result := c.complete(c.open(), c.Think)
	var reasoning string
	for _, delta := range Bodies[runtimes.ReasoningDelta](events) {
		reasoning += delta.Text
	}
	require.NotEmpty(c, reasoning)
	require.NotEmpty(c, result.Output)
	require.NotContains(c, result.Output, reasoning)
}

func givesUp(c *trial) {
	c.needs(c.Unauthorized != "")
	events, result := c.finish(c.start(c.open(), c.Unauthorized), nil)
	require.Equal(c, runtimes.CodeAuth, result.Error.Code, result.Error.Message)
	require.NotEmpty(c, result.Error.Fix)
	require.LessOrEqual(c, len(Bodies[runtimes.Notice](events)), 1, "it must not sit through the agent's retries")
}

func resumes(c *trial) {
	session := c.open()
	c.needs(c.Recall != "" && session.Capabilities().SessionResume)
	_, first := c.complete(session, c.Say("kumquat"))
	_, second := c.complete(session, c.Recall)
	require.Equal(c, "kumquat", second.Output)

	c.options.NativeID = session.NativeID()
	events, third := c.complete(c.open(), c.Recall)
	require.Equal(c, "kumquat", third.Output)
	require.Len(c, Bodies[runtimes.TextDelta](events), 1, "earlier turns must not be replayed")
	require.Equal(c, first.TokensUsed, third.TokensUsed, "usage must be the run's own")
}

func seeds(c *trial) {
	c.needs(c.Recall != "" && c.open().Capabilities().HistorySeed)
	c.options.History = []runtimes.Message{
		{Role: runtimes.RoleUser, Text: c.Say("quince")},
		{Role: runtimes.RoleAssistant, Text: "quince"},
	}
	_, result := c.complete(c.open(), c.Recall)
	require.Equal(c, "quince", result.Output)
}

func steers(c *trial) {
	c.options.OnPermission = runtimes.AwaitAnswer
	session := c.open()
	c.needs(c.Shell != nil && session.Capabilities().MidRunInput && session.Capabilities().Permissions)
	run := c.start(session, c.Shell("touch steered"))
	events, result := c.finish(run, func(body runtimes.Body) {
		if request, ok := body.(runtimes.PermissionRequest); ok {
			require.NoError(c, run.Send(c.ctx, runtimes.Input{Text: c.Say("changed course")}))
			require.NoError(c, run.Answer(request.ID, runtimes.Decision{Kind: runtimes.AllowOnce}))
		}
	})
	require.Equal(c, "changed course", result.Output, result.Errors)
	require.Len(c, Bodies[runtimes.UserInput](events), 1)
	require.ErrorIs(c, run.Send(c.ctx, runtimes.Input{Text: "late"}), runtimes.ErrTooLate)
}

func deciding(kind runtimes.OptionKind) runtimes.PermissionFunc {
	return func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
		return runtimes.Decision{Kind: kind}
	}
}

func (c *trial) openDeciding(kind runtimes.OptionKind) *runtimes.Session {
	c.options.OnPermission = deciding(kind)
	return c.open()
}

func denies(c *trial) {
	session := c.openDeciding(runtimes.RejectOnce)
	c.needs(c.Shell != nil && session.Capabilities().Permissions)
	events, _ := c.complete(session, c.Shell("touch denied"))
	requests := Bodies[runtimes.PermissionRequest](events)
	denials := Bodies[runtimes.PermissionDenied](events)
	require.Len(c, requests, 1)
	require.Contains(c, requests[0].Command, "touch denied")
	require.Len(c, denials, 1)
	require.Equal(c, requests[0].ID, denials[0].ID)
	require.True(c, Bodies[runtimes.ToolFinished](events)[0].Error)
	require.NoFileExists(c, filepath.Join(c.options.Dir, "denied"))
}

func allowsAlways(c *trial) {
	session := c.openDeciding(runtimes.AllowAlways)
	c.needs(c.Shell != nil && session.Capabilities().Permissions)
	for file, asks := range []int{1, 0} {
		name := string(rune('a' + file))
		events, _ := c.complete(session, c.Shell("touch "+name+" && echo made"))
		require.Len(c, Bodies[runtimes.PermissionRequest](events), asks)
		require.Contains(c, Bodies[runtimes.ToolFinished](events)[0].Output, "made")
		require.FileExists(c, filepath.Join(c.options.Dir, name))
	}
	events, _ := c.complete(session, c.Shell("touch c && rm a"))
	requests := Bodies[runtimes.PermissionRequest](events)
	require.Len(c, requests, 1)
	require.Equal(c, "Bash(rm a)", requests[0].Rule())
}

func cancelsAsking(c *trial) {
	c.options.OnPermission = runtimes.AwaitAnswer
	session := c.open()
	c.needs(c.Shell != nil && session.Capabilities().Permissions)
	run := c.start(session, c.Shell("touch unanswered"))
	_, result := c.finish(run, func(body runtimes.Body) {
		if _, ok := body.(runtimes.PermissionRequest); ok {
			run.Cancel()
		}
	})
	require.Equal(c, runtimes.StatusCancelled, result.Status)
	require.NoFileExists(c, filepath.Join(c.options.Dir, "unanswered"))
}

func endsDaemons(c *trial) {
	c.needs(c.Shell != nil)
	run := c.start(c.openDeciding(runtimes.AllowOnce),
		c.Shell(`setsid sh -c 'trap "" TERM; touch up; while sleep 0.05; do touch up; done' & sleep 60`))
	up := filepath.Join(c.options.Dir, "up")
	require.Eventually(c, func() bool { return os.Remove(up) == nil }, patience, 10*time.Millisecond)
	run.Cancel()
	_, result := c.finish(run, nil)
	require.Equal(c, runtimes.StatusCancelled, result.Status)

	_ = os.Remove(up)
	require.Never(c, func() bool { return os.Remove(up) == nil }, 300*time.Millisecond, 50*time.Millisecond)
	left, _ := os.ReadDir(c.options.Dir)
	require.Empty(c, left, "the agent left something in the user's folder")
}
