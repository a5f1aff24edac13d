package runs

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// playPart lets the test's own program stand in for Paddock, and for an agent. These
// tests therefore also run under Wine.
func playPart(args []string) bool {
	if proc.EndTrees(args) {
		return true
	}
	if len(args) < 2 || !slices.Contains([]string{KeeperCommand, "linger", "approve"}, args[0]) {
		return false
	}
	if args[0] == "linger" {
		fmt.Println(os.Getpid())
		time.Sleep(5 * time.Minute)
		return true
	}
	note := filepath.Join(os.Getenv("HOME"), fmt.Sprint(args[0], "-", os.Getpid()))
	_ = os.WriteFile(note, []byte(proc.Self()), 0o600)
	// Under Wine, a process that has shown a notification hangs in its exit.
	defer func() { _ = os.WriteFile(note, nil, 0o600) }()
	ctx := context.Background()
	db, err := store.Open(ctx, os.Getenv("PADDOCK_HOME"))
	if err != nil {
		panic(err)
	}
	defer db.Close()
	self, _ := os.Executable()
	defer proc.Guard(self)()
	launcher, _ := testLauncher(db)
	if args[0] == KeeperCommand {
		err = launcher.Keep(ctx, args[2], os.Stdout)
	} else {
		_, err = Live{Launcher: launcher}.Answer(ctx, args[1], "", allow)
	}
	if err != nil {
		fmt.Println(err)
	}
	return true
}

func allow(runtimes.PermissionRequest) (runtimes.Decision, error) {
	return runtimes.Decision{Kind: runtimes.AllowOnce}, nil
}

// startPart is a turn that starts such a process, and says its first line.
func startPart(ctx context.Context, turn *runtimes.Turn, part string) error {
	self, _ := os.Executable()
	child, err := proc.Start(ctx, proc.Spec{Path: self, Args: []string{part, turn.SessionID}, Env: turn.Environ})
	if err != nil {
		return err
	}
	line := make([]byte, 500)
	n, _ := child.Stdout.Read(line)
	turn.Emit(runtimes.TextDelta{Text: fmt.Sprint(os.Getpid(), " ", string(line[:n])), PartID: "text"})
	child.Wait()
	return nil
}

func withProcesses(t *testing.T) *user {
	u := newUser(t)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	u.program.Command, _ = os.Executable()
	// Every keeper must end by itself, once its faces have gone.
	t.Cleanup(func() {
		notes, _ := filepath.Glob(filepath.Join(u.home, "keeper-*"))
		for _, note := range notes {
			u.eventually(func() bool {
				owner, _ := os.ReadFile(note)
				return !proc.Owner(owner).Alive()
			})
		}
	})
	return u
}

func (u *user) detach(prompt string) string {
	spec := Spec{Target: "actor", OnPermission: Ask, Options: runtimes.Options{Dir: u.home}}
	receipt, err := u.Detach(u.Context(), spec, runtimes.UserInput{Text: prompt})
	require.NoError(u, err)
	return receipt.SessionID
}

func (u *user) attach(id string) watched {
	watch, err := u.live().Attach(u.Context(), id)
	require.NoError(u, err)
	defer watch.Close()
	return u.read(watch)
}

func TestARunOutlivesTheFaceThatStartedIt(t *testing.T) {
	u := withProcesses(t)
	first := u.openFace("actor")
	id := first.say("", "ask")
	u.awaitWaiting()
	require.Equal(t, 1, first.Busy())
	first.Leave()

	second := u.openFace("actor")
	u.eventually(func() bool { return second.Busy() == 1 })
	pending := second.look(id).State.Pending
	require.NoError(t, second.Answer(id, pending[0].ID, runtimes.Decision{Kind: runtimes.AllowOnce}))
	require.Equal(t, "allow_once ", textOf(second.awaitIdle(id).Events))

	second.say(id, "ask")
	u.awaitWaiting()
	second.Close()
	require.Equal(t, runtimes.StatusCancelled, u.attach(id).endings[0].Result.Status)
}

func TestAnAgentCannotApproveItsOwnRequest(t *testing.T) {
	u := withProcesses(t)
	id := u.detach("approve")
	u.eventually(func() bool {
		messages, _ := u.store.Conversation(t.Context(), id)
		return len(messages) > 1 && strings.Contains(messages[len(messages)-1].Text, errInsideRun.Error())
	})
	_, err := u.live().Answer(t.Context(), id, "", allow)
	require.NoError(t, err, "the request was still waiting")
}

func TestAKilledKeeperTakesItsProcessesAlongAndItsWatchersAreTold(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 5))
	u := withProcesses(t)
	window := u.openFace("actor")
	for range 3 {
		id := u.detach("linger")
		watch, err := u.live().Attach(t.Context(), id)
		require.NoError(t, err)
		window.look(id)
		var agent proc.Owner
		var last Ending
		for step := range watch.Steps(t.Context()) {
			if step.Ending != nil {
				last = *step.Ending
			}
			if step.Event == nil || step.Event.Type() != "text_delta" {
				continue
			}
			pids := strings.Fields(step.Event.Body.(runtimes.TextDelta).Text)
			keeperPID, _ := strconv.Atoi(pids[0])
			agentPID, _ := strconv.Atoi(pids[1])
			agent = proc.OwnerOf(agentPID)
			require.True(t, agent.Alive())
			time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond)
			keeper, err := os.FindProcess(keeperPID)
			require.NoError(t, err)
			require.NoError(t, keeper.Kill())
		}
		watch.Close()
		require.Equal(t, &interruption, last.Error)
		u.eventually(func() bool { return !agent.Alive() })
		require.Equal(t, store.StatusInterrupted, window.awaitIdle(id).Session.Status)
		require.Contains(t, textOf(window.awaitIdle(window.say(id, "back")).Events), "actor mode=")
	}
}
