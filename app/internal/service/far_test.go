package service

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/link"
	"github.com/paddock-app/paddock/app/internal/machines/machinetest"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/runtimes"
)

func openNear(t testing.TB) (near *Services, home string) {
	_, home = servicetest.Store(t)
	near = Open(t.Context(), runs.Program{})
	require.NoError(t, near.StoreErr)
	t.Cleanup(near.Close)
	return near, home
}

func TestAFarSideCannotSpeakForOtherSessionsOrHaveAFileOrKeyBrought(t *testing.T) {
	near, home := openNear(t)
	ctx := t.Context()
	const theirs = "a-session-of-another-machine"
	t.Setenv("UNLINKED", "a-value-that-must-stay-here")
	require.NoError(t, near.Keys.Link(ctx, "UNLINKED", "bash", true))
	require.NoError(t, near.History.NoteMachine(ctx, theirs, "other"))
	file := servicetest.WriteFile(t, filepath.Join(home, "agent.json"), `{"runtime_id": "bash"}`)

	var feed machines.Feed[runs.Update]
	feed.Put(runs.Update{SessionID: "\x1b[2J", Reset: true})
	feed.Put(runs.Update{SessionID: theirs, Settings: &runs.Settings{Machine: "other"}})
	brought := make(chan *saved.Brought, 1)
	far := machinetest.Add(t, near.Machines, "box", machines.Methods{
		"chats.updates": func(ctx context.Context, from machines.Cursor, _ bool) (any, error) {
			return feed.Read(ctx, from)
		},
		"chats.with": func(ctx context.Context, _, _, _ any) string {
			brought <- saved.BroughtIn(ctx)
			return theirs
		},
	})
	updates := make(chan runs.Update, 2)
	chats := far.Chats(func(update runs.Update) { updates <- update })
	defer chats.Leave()
	chats.Follow()
	require.Equal(t, runs.Update{SessionID: theirs + "@box", Settings: &runs.Settings{Machine: "box"}}, <-updates)

	// A snapshot's settings are the far side's word, and come back with the next message.
	for _, settings := range []runs.Settings{{Runtime: "bash"}, {Runtime: "bash", Agent: file}} {
		id, err := chats.Send(ctx, "", settings, runtimes.UserInput{Text: "true"})
		require.NoError(t, err)
		require.Equal(t, theirs+"@box", id)
		require.Equal(t, &saved.Brought{}, <-brought)
	}
}

func TestAFarSideCannotTakeTheShortFormOfASessionsID(t *testing.T) {
	near, _ := openNear(t)
	far := machinetest.Add(t, near.Machines, "box", machines.Methods{})
	for _, typed := range []string{"3f2a", "3f2a9c1e", "claude:3f2a9c1e"} {
		id, err := far.NoteSession(t.Context(), typed)
		require.NoError(t, err)
		require.Equal(t, typed+"@box", id)
		for ref, machine := range map[string]string{typed: "", id: "box"} {
			location, err := near.History.MachineOf(t.Context(), ref)
			require.NoError(t, err)
			require.Equal(t, machine, location.Machine, ref)
			require.Equal(t, typed, location.SessionID)
		}
	}
}

// BenchmarkRemoteTurn times a chat's turn here and over a slow connection that is open.
func BenchmarkRemoteTurn(b *testing.B) {
	const roundTrip = 200 * time.Millisecond
	servicetest.Store(b)
	methods, closeFar, err := OpenFar(b.Context(), &machines.Resident{})
	require.NoError(b, err)
	defer closeFar()
	near, home := openNear(b)
	far := machinetest.Add(b, near.Machines, "box", methods)
	dial := near.Machines.Dial
	near.Machines.Dial = func(ctx context.Context, a link.Address, o link.Options) (io.ReadWriteCloser, error) {
		stream, err := dial(ctx, a, o)
		return delayed(stream, roundTrip), err
	}
	far.Cut()

	ended := make(chan struct{}, 1)
	notify := func(update runs.Update) {
		if update.Event != nil && update.Event.Type() == "done" {
			ended <- struct{}{}
		}
	}
	turn := func(chats runs.Conversations) time.Duration {
		time.Sleep(2 * roundTrip) // The last turn's news has passed.
		start := time.Now()
		_, err := chats.Send(b.Context(), "", runs.Settings{Runtime: "bash", Dir: home}, runtimes.UserInput{Text: "true"})
		require.NoError(b, err)
		<-ended
		return time.Since(start)
	}
	here, there := runs.NewChats(near.Launcher, notify), far.Chats(notify)
	defer here.Leave()
	defer there.Leave()
	there.Follow()
	turn(there)
	var added []time.Duration
	for b.Loop() {
		added = append(added, turn(there)-turn(here))
	}
	slices.Sort(added)
	b.ReportMetric(float64(added[len(added)/2])/float64(roundTrip), "added-round-trips")
}

// A slowStream puts all of a round trip's time on the way out.
type slowStream struct {
	io.ReadCloser
	delay  time.Duration
	writes chan func()
}

func delayed(stream io.ReadWriteCloser, delay time.Duration) io.ReadWriteCloser {
	s := slowStream{ReadCloser: stream, delay: delay, writes: make(chan func(), 1000)}
	go func() {
		for write := range s.writes {
			write()
		}
	}()
	return s
}

func (s slowStream) Write(p []byte) (int, error) {
	due, data := time.Now().Add(s.delay), slices.Clone(p)
	s.writes <- func() {
		time.Sleep(time.Until(due))
		_, _ = s.ReadCloser.(io.Writer).Write(data)
	}
	return len(p), nil
}
