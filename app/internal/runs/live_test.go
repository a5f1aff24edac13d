package runs

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/channel"
	"github.com/creachadair/jrpc2/handler"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

func (u *user) awaitWaiting() LiveRun {
	var listed []LiveRun
	u.eventually(func() bool {
		var err error
		listed, err = u.live().liveRuns(u.Context())
		return assert.NoError(u, err) && len(listed) == 1 && listed[0].Status == StatusWaiting
	})
	return listed[0]
}

func TestOfAnswersFromSeveralFacesTheFirstWins(t *testing.T) {
	u := newUser(t)
	window := u.openFace("actor")
	watch := u.run(Spec{OnPermission: Ask}, "ask")
	id := watch.SessionID
	waiting := u.awaitWaiting()
	require.Equal(t, "ask", waiting.Title)
	request := waiting.Pending[0].ID
	u.eventually(func() bool { return len(window.look(id).State.Pending) == 1 })
	require.True(t, window.look(id).State.Foreground)
	require.Zero(t, window.Busy(), "quitting the window leaves a command's run alone")

	deny := func(reason string) runtimes.Decision {
		return runtimes.Decision{Kind: runtimes.RejectOnce, Reason: reason}
	}
	winners := make(chan string, 3)
	var answering sync.WaitGroup
	for name, answer := range map[string]func() error{
		"terminal": func() error { return watch.Answer(request, deny("terminal")) },
		"window":   func() error { return window.Answer(id, request, deny("window")) },
		"command": func() error {
			_, err := u.live().Answer(t.Context(), id[:8], "", func(runtimes.PermissionRequest) (runtimes.Decision, error) {
				return deny("command"), nil
			})
			return err
		},
	} {
		answering.Go(func() {
			if answer() == nil {
				winners <- name
			}
		})
	}
	answering.Wait()
	events := u.read(watch).events
	require.Len(t, runtimetest.Bodies[runtimes.PermissionResolved](events), 1)
	require.Len(t, winners, 1)
	require.Equal(t, "reject_once "+<-winners, textOf(events))
}

func TestAnotherFaceSteersAndStopsARun(t *testing.T) {
	u := newUser(t)
	window := u.openFace("actor")
	watch := u.run(Spec{}, "listen")
	window.settings = window.look(watch.SessionID).Settings
	window.say(watch.SessionID, "the window")
	require.Equal(t, "heard the window", textOf(u.read(watch).events))

	watch = u.run(Spec{}, "listen")
	receipt, err := u.live().Send(t.Context(), watch.SessionID, runtimes.UserInput{Text: "a command"})
	require.NoError(t, err)
	require.Equal(t, Sending, receipt.Status)
	require.Equal(t, "heard a command", textOf(u.read(watch).events))

	watch = u.run(Spec{}, "listen")
	window.look(watch.SessionID)
	window.settings.Model = "another"
	window.say(watch.SessionID, "for later")
	require.NoError(t, window.Stop(t.Context(), watch.SessionID))
	require.Equal(t, runtimes.StatusCancelled, u.read(watch).endings[0].Result.Status)
	require.Equal(t, Held, window.awaitIdle(watch.SessionID).State.Queue[0].Status)
}

func TestAWatcherThatReconnectsMissesAndRepeatsNothing(t *testing.T) {
	const lines = 20_000
	random := rand.New(rand.NewPCG(17, 3))
	u := newUser(t)
	// The run's own watch is never read, and must not hold it up.
	own := u.run(Spec{}, "count 20000")
	watch, err := u.live().Attach(t.Context(), own.SessionID)
	require.NoError(t, err)
	defer watch.Close()
	cuts := 0
	var events []runtimes.Event
	for step := range watch.Steps(t.Context()) {
		if step.Event != nil {
			events = append(events, *step.Event)
		}
		if remote, ok := watch.control.(*remoteKeeper); ok && len(events) < lines/4 && random.IntN(300) == 0 {
			cuts++
			_ = remote.current().conn.Close()
		}
	}
	require.Positive(t, cuts)
	require.Equal(t, counted(lines), textOf(events))
	require.Equal(t, u.read(own).events, events)
}

func TestAttachShowsARunThatHasEndedAsItWas(t *testing.T) {
	u := newUser(t)
	own := u.run(Spec{}, "count 5")
	want := u.read(own)
	own.Close()
	watch, err := u.live().Attach(t.Context(), own.RunID)
	require.NoError(t, err)
	got := u.read(watch)
	wanted, _ := json.Marshal(want.endings[0].Result)
	stored, _ := json.Marshal(got.endings[0].Result)
	require.JSONEq(t, string(wanted), string(stored))
	require.Equal(t, "session_started", got.events[0].Type())
	require.Equal(t, counted(5), textOf(got.events))
	require.Equal(t, want.events[len(want.events)-1], got.events[len(got.events)-1])
}

func TestAKeeperOfAnotherProtocolIsNamed(t *testing.T) {
	u := newUser(t)
	for protocol, method := range map[int]string{protocolVersion + 1: methodStop, protocolVersion: "added-later"} {
		near, far := net.Pipe()
		hello := func(context.Context, greeting) greeting { return greeting{Protocol: protocol, Version: "v9"} }
		server := jrpc2.NewServer(handler.Map{methodHello: handler.New(hello)}, nil).Start(channel.Line(far, far))
		c, err := u.greet(t.Context(), near, greeting{})
		if err == nil {
			err = c.call(t.Context(), method, nil, nil)
			c.close()
		}
		require.ErrorContains(t, err, "Paddock v9 runs this session, and this is v1")
		_ = server.Wait()
	}
}

func TestEntriesOfALaterVersionArePassedOver(t *testing.T) {
	log := `{"novelty":1}` + "\n" + `{"status":{"revision":"x"}}` + "\n" +
		`{"event":{"type":"text_delta","runId":"r","text":"kept","partId":"p","added":true}}` + "\n"
	var events []runtimes.Event
	for e := range entriesOf([]byte(log)) {
		if e.Event != nil {
			events = append(events, *e.Event)
		}
	}
	require.Equal(t, "kept", textOf(events))
}

func TestAKeeperWhoseSocketIsRemovedListensAgain(t *testing.T) {
	u := newUser(t)
	watch := u.run(Spec{}, "listen")
	k := watch.control.(*keeper)
	require.NoError(t, k.listener.Close())
	k.tidy()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := u.live().Send(ctx, watch.SessionID, runtimes.UserInput{Text: "again"})
	require.NoError(t, err)
	require.Equal(t, "heard again", textOf(u.read(watch).events))
}

func TestAScriptsBypassDoesNotBecomeTheChats(t *testing.T) {
	u := newUser(t)
	window := u.openFace("actor")
	watch := u.run(Spec{Options: runtimes.Options{PermissionMode: runtimes.ModeBypass}}, "listen")
	id := watch.SessionID
	window.settings = window.look(id).Settings
	require.Equal(t, runtimes.ModeBypass, window.settings.PermissionMode)
	window.say(id, "steering")
	require.Empty(t, window.awaitIdle(id).Settings.PermissionMode)

	window.say(id, "chosen here")
	require.Equal(t, runtimes.ModeBypass, window.awaitIdle(id).Settings.PermissionMode)
}

func TestAFixedAllowAcceptsNoPlan(t *testing.T) {
	u := newUser(t)
	require.Equal(t, "allow_once ", textOf(u.read(u.run(Spec{OnPermission: Allow}, "ask")).events))
	require.Contains(t, textOf(u.read(u.run(Spec{OnPermission: Allow}, "ask a plan")).events), "reject_once")
}
