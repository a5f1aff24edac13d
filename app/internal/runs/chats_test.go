package runs

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
)

func TestAnySnapshotAndTheUpdatesAfterItAddUpToTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 2))
	u := newUser(t)
	f := u.openFace("actor")
	for round := range 6 {
		var id string
		want := counted(1500)
		if round%2 == 0 {
			id = f.say("", "count 1500")
			f.settings.Model += "m" // So that the next is queued.
			f.say(id, "count 3")
			want += counted(3)
		} else {
			id = u.run(Spec{}, "count 1500").SessionID
		}
		// A page takes a new snapshot when it opens a chat again, and when it is told to.
		snapshot := f.look(id)
		for snapshot.State.Running && random.IntN(5) > 0 {
			time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
			if random.IntN(2) == 0 {
				f.Forget(id)
			}
			snapshot = f.look(id)
		}
		f.eventually(func() bool {
			events := slices.Clone(snapshot.Events)
			for _, update := range f.after(snapshot.Seq) {
				if update.SessionID == id && update.Reset {
					snapshot = f.look(id)
					return false
				}
				if update.SessionID == id && update.Event != nil {
					events = append(events, *update.Event)
				}
			}
			text := textOf(events)
			assert.Equal(t, want[:min(len(text), len(want))], text, "round %d", round)
			return len(text) >= len(want) || t.Failed()
		})
		require.Equal(t, want, textOf(f.awaitIdle(id).Events))
	}
}

func TestTurnsStayInOrderWhileALinkIsBehind(t *testing.T) {
	f := newUser(t).openFace("actor")
	id := f.say("", "count 5")
	firstTurn := f.awaitIdle(id).Events
	f.say(id, "count 2")
	f.awaitIdle(id)

	chat := f.get(id)
	chat.mu.Lock()
	chat.live = firstTurn[:1] // All that the link has passed on so far.
	chat.mu.Unlock()
	require.Equal(t, counted(5)+counted(2), textOf(f.look(id).Events))
}

func TestAStopHoldsTheQueueAndARestartKeepsIt(t *testing.T) {
	u := newUser(t)
	f := u.openFace("actor")
	id := f.say("", "listen")
	f.settings.Model = "other"
	f.say(id, "count 1")
	f.say(id, "count 9")
	require.NoError(t, f.Stop(t.Context(), id))
	require.Empty(t, textOf(f.awaitIdle(id).Events))

	f = u.openFace("actor")
	queue := f.look(id).State.Queue
	require.Equal(t, "count 1", queue[0].Text)
	require.Equal(t, counted(2), textOf(f.awaitIdle(f.say(id, "count 2")).Events), "a held message stays held")
	require.Equal(t, queue, f.look(id).State.Queue)

	_, err := f.SendHeld(t.Context(), id, queue[0].ID, f.settings)
	require.NoError(t, err)
	require.Equal(t, counted(2)+counted(1), textOf(f.awaitIdle(id).Events))
	require.ErrorIs(t, f.Unqueue(id, queue[0].ID), errSentAlready)
	require.NoError(t, f.Unqueue(id, queue[1].ID))
	require.Empty(t, u.openFace("actor").look(id).State.Queue)
}

func TestAChatKeepsItsServerUntilItIsLeft(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are sh's")
	}
	u := newUser(t)
	f := u.openFace("bash")
	id := f.say("", "while sleep 0.01; do echo log; touch alive; done &")
	f.awaitIdle(id)
	f.awaitIdle(f.say(id, "rm -f alive"))
	alive := func() bool { return os.Remove(filepath.Join(u.home, "alive")) == nil }
	u.eventually(alive)
	live, err := u.live().List(t.Context())
	require.NoError(t, err)
	require.Equal(t, id+":run1", live[0].ID)

	f.Leave()
	alive()
	require.Never(t, alive, 100*time.Millisecond, 20*time.Millisecond)
}

// lockedKeyring answers only when its caller gives up.
type lockedKeyring struct {
	runtimes.Secrets
	asked chan struct{}
}

func (k lockedKeyring) Secret(ctx context.Context, _ string) (string, error) {
	k.asked <- struct{}{}
	<-ctx.Done()
	return "", ctx.Err()
}

func TestStopDoesNotWaitForAKeyring(t *testing.T) {
	u := newUser(t)
	f := u.openFace("actor")
	started := f.say("", "hello")
	f.awaitIdle(started)
	project := saved.Project{Name: "shop", Dir: u.home, Keys: []string{"SHOP_KEY"}}
	require.NoError(t, u.things.Projects.Save(t.Context(), project, saved.SaveOptions{}))
	keyring := lockedKeyring{asked: make(chan struct{})}
	var err error
	u.registry, err = runtimes.NewRegistry(runtimes.Host{Secrets: keyring}, actor{id: "actor"})
	require.NoError(t, err)
	f = u.openFace("actor")
	for _, id := range []string{started, ""} {
		stopped := make(chan error)
		go func() {
			<-keyring.asked
			stopped <- f.Stop(t.Context(), id)
		}()
		_, err := f.Send(t.Context(), id, f.settings, runtimes.UserInput{Text: "hello"})
		require.ErrorIs(t, err, ErrStopped)
		require.NoError(t, <-stopped)
	}
}

func TestAnAcceptedPlanSetsTheModeOfLaterTurns(t *testing.T) {
	u := newUser(t)
	f := u.openFace("actor")
	f.settings.PermissionMode = runtimes.ModePlan
	id := f.say("", "ask the plan")
	u.eventually(func() bool { return len(f.look(id).State.Pending) == 1 })
	accept := runtimes.Decision{Kind: runtimes.AllowOnce, Mode: runtimes.ModeAcceptEdits}
	require.NoError(t, f.Answer(id, f.look(id).State.Pending[0].ID, accept))
	require.Equal(t, runtimes.ModeAcceptEdits, f.awaitIdle(id).Settings.PermissionMode)
	require.Equal(t, runtimes.ModeAcceptEdits, u.openFace("actor").look(id).Settings.PermissionMode)
}

func TestAForkHasOnlyTheTurnsBeforeIt(t *testing.T) {
	f := newUser(t).openFace("actor")
	id := f.say("", "count 1")
	for _, prompt := range []string{"count 2", "count 3"} {
		f.awaitIdle(id)
		time.Sleep(2 * time.Millisecond)
		f.say(id, prompt)
	}
	f.awaitIdle(id)
	fork := func(from, turn string) (string, string) {
		forked, err := f.Fork(t.Context(), from, turn, f.settings, runtimes.UserInput{Text: "tell"})
		require.NoError(t, err)
		return forked, textOf(f.awaitIdle(forked).Events)
	}
	const told = "actor mode= expand=true earlier="
	third, text := fork(id, id+":run3")
	require.Equal(t, counted(1)+counted(2)+told+"4", text)
	again, text := fork(third, id+":run2")
	require.Equal(t, "count 1 (fork 2)", f.look(again).Session.Title)
	require.Equal(t, counted(1)+told+"2", text, "a turn that a fork has inherited")
	_, text = fork(id, id+":run1")
	require.Equal(t, told+"0", text)
	_, text = fork(id, "")
	require.Equal(t, counted(1)+counted(2)+counted(3)+told+"6", text)
}

func TestOnlyWhatAPersonTypedIsExpanded(t *testing.T) {
	f := withProcesses(t).openFace("actor")
	from := f.say("", "hello")
	f.awaitIdle(from)
	id, err := f.HandOver(t.Context(), from, f.settings, "see @secret.txt")
	require.NoError(t, err)
	require.Contains(t, textOf(f.awaitIdle(id).Events), "expand=false")
	require.Contains(t, textOf(f.awaitIdle(f.say(id, "typed @a.txt")).Events), "expand=true")

	retry := func(turn, text string) string {
		forked, err := f.Fork(t.Context(), id, id+turn, f.settings, runtimes.UserInput{Text: text})
		require.NoError(t, err)
		told := strings.Split(textOf(f.awaitIdle(forked).Events), "actor ")
		return told[len(told)-1]
	}
	require.Contains(t, retry(":run1", "see @secret.txt"), "expand=false")
	require.Contains(t, retry(":run2", "typed @a.txt"), "expand=true")

	waiting := f.say("", "ask")
	f.awaitWaiting()
	f.settings.Model = "so that the next is queued"
	require.NoError(t, f.Configure(t.Context(), waiting, f.settings))
	_, err = f.live().Send(t.Context(), waiting, runtimes.UserInput{Text: "from a script @a.txt"})
	require.NoError(t, err)
	_, err = f.live().Answer(t.Context(), waiting, "", allow)
	require.NoError(t, err)
	require.Contains(t, textOf(f.awaitIdle(waiting).Events), "expand=false")
}

func TestAHeldMessageIsExpandedOnlyIfAPersonTypedIt(t *testing.T) {
	u := withProcesses(t)
	f := u.openFace("actor")
	id := f.say("", "ask")
	u.awaitWaiting()
	f.settings.Model = "so that the next are queued"
	f.say(id, "typed @a.txt")
	_, err := u.live().Send(t.Context(), id, runtimes.UserInput{Text: "from a script @a.txt"})
	require.NoError(t, err)
	require.NoError(t, f.Stop(t.Context(), id))
	f.awaitIdle(id)

	f = u.openFace("actor")
	queue := f.look(id).State.Queue
	require.Len(t, queue, 2)
	for i, want := range []string{"expand=true", "expand=false"} {
		_, err := f.SendHeld(t.Context(), id, queue[i].ID, f.settings)
		require.NoError(t, err)
		told := strings.Split(textOf(f.awaitIdle(id).Events), "actor ")
		require.Contains(t, told[len(told)-1], want)
	}
}

// Such a keeper ends at once, and the news of that races with its reply.
func TestAMessageThatIsRefusedGetsItsOwnError(t *testing.T) {
	f := newUser(t).openFace("actor")
	f.settings.Effort = "high"
	for range 100 {
		_, err := f.Send(t.Context(), "", f.settings, runtimes.UserInput{Text: "hello"})
		require.ErrorIs(t, err, runtimes.ErrInvalid)
	}
}
