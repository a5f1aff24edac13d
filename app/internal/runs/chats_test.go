//go:build !windows

package runs

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A face is Chats on the shell runtime, and the updates that it has sent.
type face struct {
	*testing.T
	*Chats
	dir     string
	mu      sync.Mutex
	updates []Update
}

func openFace(t *testing.T, dir string) *face {
	f := &face{T: t, dir: dir}
	f.Chats = NewChats(openLauncher(t, dir), func(update Update) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.updates = append(f.updates, update)
	})
	t.Cleanup(f.Close)
	return f
}

func (f *face) say(id, command string) string {
	id, err := f.Send(f.Context(), id, Settings{Runtime: "bash", Dir: f.dir}, runtimes.UserInput{Text: command})
	require.NoError(f, err)
	return id
}

func (f *face) look(id string) Snapshot {
	snapshot, err := f.Snapshot(f.Context(), id)
	require.NoError(f, err)
	return snapshot
}

func (f *face) idle(id string) Snapshot {
	require.Eventually(f, func() bool { return !f.look(id).State.Running }, time.Minute, 5*time.Millisecond)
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
	snapshots := []Snapshot{f.look(id)}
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
	f.say(id, "echo never")
	require.NoError(t, f.Stop(t.Context(), id))
	require.Empty(t, textOf(f.idle(id).Events))

	f = openFace(t, f.dir)
	queue := f.look(id).State.Queue
	require.Equal(t, "echo later", queue[0].Text)
	require.Equal(t, "new\n", textOf(f.idle(f.say(id, "echo new")).Events), "a held message stays held")
	require.Equal(t, queue, f.look(id).State.Queue)

	_, err := f.SendHeld(t.Context(), id, queue[0].ID, Settings{Runtime: "bash", Dir: f.dir})
	require.NoError(t, err)
	require.Equal(t, "new\nlater\n", textOf(f.idle(id).Events))
	require.ErrorIs(t, f.Unqueue(id, queue[0].ID), errSentAlready)
	require.NoError(t, f.Unqueue(id, queue[1].ID))
	require.Empty(t, openFace(t, f.dir).look(id).State.Queue)
}

func TestAChatKeepsItsServerUntilItCloses(t *testing.T) {
	f := openFace(t, t.TempDir())
	id := f.say("", "while sleep 0.01; do echo log; touch alive; done &")
	f.idle(id)
	f.idle(f.say(id, "rm -f alive"))
	alive := func() bool { return os.Remove(filepath.Join(f.dir, "alive")) == nil }
	require.Eventually(t, alive, time.Minute, 10*time.Millisecond)
	live, err := NewLive(f.launcher.store).List(t.Context())
	require.NoError(t, err)
	require.Equal(t, id+":run1", live[0].ID)

	f.Close()
	alive()
	require.Never(t, alive, 100*time.Millisecond, 20*time.Millisecond)
}

// lockedKeyring answers only when its caller gives up.
type lockedKeyring struct {
	runtimes.Secrets
	asked chan struct{}
}

func (k lockedKeyring) Secret(ctx context.Context, _ string) (string, error) {
	close(k.asked)
	<-ctx.Done()
	return "", ctx.Err()
}

func TestStopDoesNotWaitForAKeyring(t *testing.T) {
	f := openFace(t, t.TempDir())
	started := f.say("", "true")
	f.idle(started)
	project := saved.Project{Name: "shop", Dir: f.dir, Keys: []string{"SHOP_KEY"}}
	require.NoError(t, f.launcher.projects.Save(t.Context(), project, saved.SaveOptions{}))
	for _, id := range []string{started, ""} {
		keyring := lockedKeyring{asked: make(chan struct{})}
		f.launcher.registry = builtin.Registry(runtimes.Host{Secrets: keyring})
		go func() {
			<-keyring.asked
			assert.NoError(t, f.Stop(t.Context(), id))
		}()
		_, err := f.Send(t.Context(), id, Settings{Runtime: "bash", Dir: f.dir}, runtimes.UserInput{Text: "true"})
		require.ErrorIs(t, err, ErrStopped)
	}
}
