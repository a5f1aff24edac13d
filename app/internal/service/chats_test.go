//go:build !windows

package service

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A face is Chats on the shell runtime, and the updates that it has sent.
type face struct {
	*testing.T
	*Chats
	dir     string
	mu      sync.Mutex
	updates []ChatUpdate
}

func openFace(t *testing.T, dir string) *face {
	t.Setenv("HOME", dir)
	t.Setenv("PADDOCK_HOME", filepath.Join(dir, "data"))
	services := Open(t.Context())
	require.NoError(t, services.StoreErr)
	f := &face{T: t, dir: dir}
	f.Chats = NewChats(services, func(update ChatUpdate) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.updates = append(f.updates, update)
	})
	t.Cleanup(func() { f.Close(); services.Close() })
	return f
}

func (f *face) say(id, command string) string {
	id, err := f.Send(f.Context(), id, ChatSettings{Runtime: "bash", Dir: f.dir}, runtimes.UserInput{Text: command})
	require.NoError(f, err)
	return id
}

func (f *face) look(id string) ChatSnapshot {
	snapshot, err := f.Snapshot(f.Context(), id)
	require.NoError(f, err)
	return snapshot
}

func (f *face) idle(id string) ChatSnapshot {
	require.Eventually(f, func() bool { return f.get(id).currentRun() == nil }, time.Minute, 5*time.Millisecond)
	return f.look(id)
}

func textOf(events []runtimes.Event) (text string) {
	for _, delta := range runtimetest.Bodies[runtimes.TextDelta](events) {
		text += delta.Text
	}
	return text
}

func TestAnySnapshotAndTheUpdatesAfterItAddUpToTheWhole(t *testing.T) {
	f := openFace(t, t.TempDir())
	id := f.say("", "for i in $(seq 30); do echo $i; sleep 0.005; done")
	f.say(id, "echo queued")
	snapshots := []ChatSnapshot{f.look(id)}
	for snapshots[len(snapshots)-1].State.Running {
		snapshots = append(snapshots, f.look(id))
	}
	whole := textOf(f.idle(id).Events)
	require.True(t, strings.HasSuffix(whole, "29\n30\nqueued\n"))
	for _, snapshot := range snapshots {
		for _, update := range f.updates[snapshot.Seq:] {
			if update.Event != nil {
				snapshot.Events = append(snapshot.Events, *update.Event)
			}
		}
		require.Equal(t, whole, textOf(snapshot.Events))
	}
}

func TestAStopHoldsTheQueueAndARestartKeepsIt(t *testing.T) {
	f := openFace(t, t.TempDir())
	id := f.say("", "sleep 60")
	f.say(id, "echo later")
	require.NoError(t, f.Stop(t.Context(), id))
	require.Empty(t, textOf(f.idle(id).Events))

	f = openFace(t, f.dir)
	queue := f.look(id).State.Queue
	require.Equal(t, "echo later", queue[0].Text)
	require.NoError(t, f.Unqueue(id, queue[0].ID))
	require.Empty(t, openFace(t, f.dir).look(id).State.Queue)
}

func TestAChatKeepsItsServerUntilItCloses(t *testing.T) {
	f := openFace(t, t.TempDir())
	id := f.say("", "while sleep 0.01; do echo log; touch alive; done &")
	f.idle(id)
	f.idle(f.say(id, "rm -f alive"))
	alive := func() bool { return os.Remove(filepath.Join(f.dir, "alive")) == nil }
	require.Eventually(t, alive, time.Minute, 10*time.Millisecond)
	live, err := f.services.Live.List(t.Context())
	require.NoError(t, err)
	require.Equal(t, id+":run1", live[0].ID)

	f.Close()
	alive()
	require.Never(t, alive, 100*time.Millisecond, 20*time.Millisecond)
}
