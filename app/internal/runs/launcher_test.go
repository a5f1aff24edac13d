package runs

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/bash"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/store"
)

func TestMain(m *testing.M) {
	if playPart(os.Args[1:]) {
		return
	}
	goleak.VerifyTestMain(m,
		goleak.IgnoreAnyFunction("github.com/Microsoft/go-winio.ioCompletionProcessor"),       // One for all pipes.
		goleak.IgnoreAnyFunction("github.com/paddock-app/paddock/internal/proc.launch.func1"), // A keeper's exit can be slow.
	)
}

// An actor is a runtime that does what the words of its prompt say.
type actor struct {
	id    string
	modes []runtimes.PermissionMode
}

func (a actor) Describe() runtimes.Descriptor { return runtimes.Descriptor{ID: a.id, Name: a.id} }

func (a actor) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities {
	return runtimes.Capabilities{
		Streaming: true, HistorySeed: true, ModelSelection: true, Workspace: true, Permissions: true,
		MidRunInput: true, CostBudget: true, PermissionModes: a.modes,
	}
}

func (a actor) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	say := func(text string) { turn.Emit(runtimes.TextDelta{Text: text, PartID: "text"}) }
	verb, rest, _ := strings.Cut(turn.Input.Text, " ")
	switch verb {
	case "count":
		n, _ := strconv.Atoi(rest)
		for i := range n {
			say(fmt.Sprint(i, "\n"))
			if i%50 == 0 {
				time.Sleep(time.Millisecond)
			}
		}
	case "ask":
		decision := turn.Ask(ctx, runtimes.PermissionRequest{ToolName: "Deploy", Input: json.RawMessage("{}"), Plan: rest})
		say(string(decision.Kind) + " " + decision.Reason)
	case "linger":
		return runtimes.Outcome{}, startPart(ctx, turn, verb)
	case "approve":
		go func() { _ = startPart(ctx, turn, verb) }()
		turn.Ask(ctx, runtimes.PermissionRequest{ToolName: "Deploy", Input: json.RawMessage("{}")})
	case "listen":
		heard := make(chan runtimes.Input, 1)
		turn.AcceptInput(func(input runtimes.Input) bool { heard <- input; return true })
		select {
		case input := <-heard:
			turn.InputRead(input.ID)
			say("heard " + input.Text)
		case <-ctx.Done():
		}
	case "spend", "ask-and-spend":
		if verb != "spend" {
			turn.Ask(ctx, runtimes.PermissionRequest{ToolName: "Deploy", Input: json.RawMessage("{}")})
		}
		wait, _ := time.ParseDuration(rest)
		failure := &runtimes.Error{Code: runtimes.CodeRateLimit, Message: "Spent.", QuotaSpent: true}
		failure.ResetsAt = new(time.Now().Add(wait - afterReset))
		if turn.BudgetUSD > 0 {
			turn.Emit(runtimes.Usage{InputTokens: 10, CostUSD: new(0.25), CostSource: runtimes.CostReported})
		}
		return runtimes.Outcome{}, failure
	default:
		if turn.BudgetUSD > 0 {
			say(fmt.Sprint("budget=", turn.BudgetUSD, " "))
		}
		say(fmt.Sprintf("%s mode=%s expand=%t earlier=%d", a.id, turn.PermissionMode, turn.Input.Expand, len(turn.History)))
	}
	return runtimes.Outcome{}, nil
}

// A user has a store of their own. Each of their faces is in this process, and reaches
// the others' keepers by their sockets.
type user struct {
	testing.TB
	Launcher
	things saved.Things
	home   string
}

func testLauncher(db *store.Store) (Launcher, saved.Things) {
	registry, err := runtimes.NewRegistry(db.Host(), bash.New(),
		actor{id: "actor", modes: byWidth},
		actor{id: "cautious", modes: []runtimes.PermissionMode{runtimes.ModePlan, runtimes.ModeBypass}},
		actor{id: "reckless", modes: []runtimes.PermissionMode{runtimes.ModeBypass}})
	if err != nil {
		panic(err)
	}
	things := saved.New(db, registry, saved.NewTransforms(db, nil))
	return NewLauncher(Program{Version: "v1"}, db, registry, things, health.NewDoctor(db, registry, things)), things
}

func newUser(t testing.TB) *user {
	db, home := servicetest.Store(t)
	launcher, things := testLauncher(db)
	return &user{TB: t, Launcher: launcher, things: things, home: home}
}

func (u *user) live() Live { return Live{Launcher: u.Launcher} }

// run starts a foreground run, as the command does.
func (u *user) run(spec Spec, prompt string) *Watch {
	if spec.Target == "" {
		spec.Target = "actor"
	}
	spec.Options.Dir = u.home
	watch, err := u.Start(u.Context(), spec, runtimes.UserInput{Text: prompt})
	require.NoError(u, err)
	u.Cleanup(watch.Close)
	return watch
}

type watched struct {
	events   []runtimes.Event
	endings  []Ending
	problems []string
}

func (u *user) read(watch *Watch) (w watched) {
	for step := range watch.Steps(u.Context()) {
		switch {
		case step.Event != nil:
			w.events = append(w.events, *step.Event)
		case step.Ending != nil:
			w.endings = append(w.endings, *step.Ending)
		default:
			w.problems = append(w.problems, step.Problem)
		}
	}
	return w
}

func (u *user) eventually(condition func() bool) {
	u.Helper()
	require.Eventually(u, condition, time.Minute, 2*time.Millisecond)
}

func textOf(events []runtimes.Event) string {
	var text strings.Builder
	for _, delta := range runtimetest.Bodies[runtimes.TextDelta](events) {
		text.WriteString(delta.Text)
	}
	return text.String()
}

func counted(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprint(&text, i, "\n")
	}
	return text.String()
}

// A face is Chats, and the updates that it has sent.
type face struct {
	*user
	*Chats
	settings Settings
	mu       sync.Mutex
	updates  []Update
}

func (u *user) openFace(runtime string) *face {
	f := &face{user: u, settings: Settings{Runtime: runtime, Dir: u.home}}
	f.Chats = NewChats(u.Launcher, func(update Update) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.updates = append(f.updates, update)
	})
	f.Follow()
	u.Cleanup(f.Close)
	return f
}

func (f *face) say(id, text string) string {
	id, err := f.Send(f.Context(), id, f.settings, runtimes.UserInput{Text: text})
	require.NoError(f, err)
	return id
}

func (f *face) look(id string) Snapshot {
	snapshot, err := f.Snapshot(f.Context(), id)
	require.NoError(f, err)
	return snapshot
}

func (f *face) awaitIdle(id string) Snapshot {
	f.eventually(func() bool { return f.get(id).busyLink() == nil && !f.look(id).State.Busy() })
	return f.look(id)
}

func (f *face) after(seq int64) (updates []Update) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, update := range f.updates {
		if update.Seq > seq {
			updates = append(updates, update)
		}
	}
	return updates
}
