package store

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
	"github.com/paddock-app/paddock/store/transfer"
	"github.com/paddock-app/paddock/store/usage"
)

// A wire leads to another home's store, through JSON.
type wire struct {
	far *home
	// tamper may change a reply, or cut the connection.
	tamper func([]transfer.Excerpt) error

	mu             sync.Mutex
	fetches, bytes int
	largest        int
}

func throughJSON[T any](w *wire, sent T) (received T) {
	doc := must(json.Marshal(sent))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.bytes += len(doc)
	w.largest = max(w.largest, len(doc))
	require.NoError(w.far, json.Unmarshal(doc, &received))
	return received
}

func (w *wire) List(ctx context.Context, request transfer.ListRequest) (transfer.Listing, error) {
	listing, err := w.far.ListForTransfer(ctx, request, w.far.from.Others)
	return throughJSON(w, listing), err
}

func (w *wire) Fetch(ctx context.Context, wants []transfer.Want) ([]transfer.Excerpt, error) {
	w.mu.Lock()
	w.fetches++
	w.mu.Unlock()
	excerpts, err := w.far.Excerpts(ctx, wants)
	if err == nil && w.tamper != nil {
		err = w.tamper(excerpts)
	}
	return throughJSON(w, excerpts), err
}

func (h *home) intake(machine string) Intake {
	return Intake{Machine: machine, AddedHomes: h.from.Others, ExcludedFolders: h.from.Excluded}
}

// take syncs another home, and then takes it in under a name.
func (h *home) take(machine string, far *home) *wire {
	far.sync()
	w := &wire{far: far}
	received, err := h.Receive(h.Context(), w, h.intake(machine))
	require.NoError(h, errors.Join(err, received.Refusal))
	require.NoError(h, h.Index(h.Context(), nil))
	return w
}

// history is contents without settings and saved things.
func (h *home) history() map[string]string {
	all := h.contents()
	delete(all, "settings")
	delete(all, "saved")
	return all
}

func (h *home) machines() map[string]string {
	machines := map[string]string{}
	for _, session := range h.list() {
		machines[session.ID] = session.Machine
	}
	return machines
}

// globalID returns an id that is long enough to be the same on every machine.
func globalID(n int) string { return fmt.Sprintf("0199aaaa-0000-7000-8000-%012d", n) }

// laterHome's lines are none of newHome's.
func laterHome(t *testing.T) *home {
	h := newHome(t)
	h.clock = h.clock.Add(24 * time.Hour)
	return h
}

func (h *home) runIn(sessionID, text string, bodies ...runtimes.Body) {
	time.Sleep(2 * time.Millisecond) // Runs of one process are told apart by their start.
	record(h.T, h.Store, runtimes.RunStart{SessionID: sessionID, Dir: "/work/shop", Input: runtimes.Input{Text: text}},
		append(bodies, runtimes.Usage{InputTokens: 100, Model: "m"})...)
}

func TestAMachinesHistoryComesWholeAndOnce(t *testing.T) {
	far, near := newHome(t), newHome(t)
	parent := far.prompt("needle") + far.answer("one")
	far.put(claudeFile(globalID(1)), parent)
	far.put(claudeFile(globalID(2)), parent+far.prompt("fork")+far.answer("two"))
	image := runtimes.Image{MediaType: "image/png", Data: []byte("pixels")}
	record(t, far.Store, runtimes.RunStart{SessionID: globalID(3), Input: runtimes.Input{Text: "needle run", Images: []runtimes.Image{image}}},
		runtimes.ToolStarted{ID: "c", Name: "Bash", Input: []byte(`{"command":"ls"}`)}, runtimes.ToolFinished{ID: "c", Output: "a.go"},
		runtimes.Plan{Items: []runtimes.PlanItem{{Text: "step"}}}, runtimes.Usage{InputTokens: 100, Model: "m"})
	require.NoError(t, far.SaveResult(t.Context(), globalID(3)+":run1", runtimes.Result{Output: "done"}))
	require.NoError(t, far.SetPicks(t.Context(), globalID(3), Picks{Agent: "theirs"}))
	require.NoError(t, far.SetSetting(t.Context(), "default.timeout", "5m"))

	near.take("box", far)
	require.Equal(t, far.history(), near.history())
	require.Len(t, near.find(Search{Text: "needle", Role: runtimes.RoleUser, Filter: Filter{Machine: "BOX"}}), 2)
	require.Empty(t, near.find(Search{Text: "needle", Filter: Filter{Machine: ThisMachine}}))
	require.Equal(t, "box", near.report(by(usage.ByMachine)).Rows[0].Key)
	require.Equal(t, "done", must(near.Result(t.Context(), globalID(3)+":run1")).Output)
	require.Empty(t, must(near.Picks(t.Context(), globalID(3))).Agent)
	require.Empty(t, must(near.Settings(t.Context(), "default.")))
	require.Empty(t, must(near.Check(t.Context())))
	require.Empty(t, must(near.Coverage(t.Context())))
	require.Zero(t, near.take("box", far).fetches)

	require.Empty(t, must(near.Continuable(t.Context(), Filter{Root: "/work/shop"})))
	require.Empty(t, must(near.Folders(t.Context())))
	_, err := near.Begin(t.Context(), runtimes.RunStart{SessionID: globalID(3), RuntimeID: "agent"})
	require.ErrorContains(t, err, "on the machine box")

	third := newHome(t)
	third.take("laptop", near)
	require.Empty(t, third.list(), "a machine sends only its own sessions")
	third.restore(near.backup())
	third.take("box", far)
	require.Equal(t, far.history(), third.history())
	require.Equal(t, near.machines(), third.machines())
}

var errCut = errors.New("the connection was cut")

func TestSyncsThatAreCutOffComeToTheSameAsOne(t *testing.T) {
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		far, near := newHome(t), newHome(t)
		files := make([]string, 2)
		for range 12 {
			i := random.IntN(len(files))
			switch random.IntN(6) {
			case 0:
				far.runIn(globalID(9), "yes", runtimes.TextDelta{Text: "ok", PartID: "1"})
			case 1: // The agent drops the start, and an old line is changed.
				files[i] = strings.Replace(files[i][strings.IndexByte(files[i], '\n')+1:], `"yes"`, `"yes, do"`, 1)
			default:
				files[i] += far.prompt("yes") + far.answer(noise(random.Uint64(), random.IntN(50_000)))
			}
			far.put(claudeFile(globalID(i)), files[i])
			far.sync()
			_, err := near.Receive(t.Context(), &wire{far: far, tamper: func([]transfer.Excerpt) error {
				if random.IntN(3) == 0 {
					return errCut
				}
				return nil
			}}, near.intake("box"))
			require.True(t, err == nil || errors.Is(err, errCut), err)
		}
		near.take("box", far)
		require.Equal(t, far.history(), near.history(), "seed %d", seed)
	}
}

func TestALongSessionTravelsInPiecesAndThenOnlyItsEnd(t *testing.T) {
	far, near := newHome(t), newHome(t)
	var lines strings.Builder
	var parts []runtimes.Body
	for i := range 100 {
		text := strings.Repeat(fmt.Sprintf("word %d ", i), 9000)
		lines.WriteString(far.prompt("yes") + far.answer(text))
		parts = append(parts, runtimes.TextDelta{Text: text, PartID: fmt.Sprint(i)})
	}
	far.put(claudeFile(globalID(1)), lines.String())
	far.runIn(globalID(2), "long", parts...)
	far.sync()
	cuts := 0
	for err := errCut; err != nil; cuts++ { // Each connection lasts for one reply.
		w := &wire{far: far}
		w.tamper = func([]transfer.Excerpt) error {
			if w.fetches > 1 {
				return errCut
			}
			return nil
		}
		_, err = near.Receive(t.Context(), w, near.intake("box"))
		require.Less(t, w.largest, 2*transfer.ReplyBytes)
		require.Less(t, cuts, 10, err)
		require.NoError(t, near.Index(t.Context(), nil))
	}
	require.Greater(t, cuts, 3)

	far.put(claudeFile(globalID(1)), lines.String()+far.prompt("yes"))
	far.runIn(globalID(2), "short")
	require.Less(t, near.take("box", far).bytes, 20_000)
	require.Equal(t, far.history(), near.history())
	require.Len(t, near.find(Search{Text: `"word 99 word"`}), 2)
}

func TestTwoNamesAndSyncsAtOnceCountOnce(t *testing.T) {
	far, near := newHome(t), newHome(t)
	far.put(claudeFile(globalID(1)), far.prompt("Go")+far.answer("one"))
	far.runIn(globalID(2), "run")
	far.sync()
	save := func(name string, value *string) {
		require.NoError(t, ChangeSaved(t.Context(), near.Store, MachineKind, name,
			func(*string) (*string, error) { return value, nil }))
	}
	names := []string{"lan", "vpn", "lan", "vpn"}
	errs := make([]error, len(names))
	var syncs sync.WaitGroup
	for i, name := range names {
		save(name, new("address"))
		syncs.Go(func() { _, errs[i] = near.Receive(t.Context(), &wire{far: far}, near.intake(name)) })
	}
	syncs.Wait()
	require.NoError(t, errors.Join(errs...))
	require.Equal(t, far.history(), near.history())
	require.Len(t, near.report(by(usage.ByMachine)).Rows, 1)
	for _, name := range names[:2] {
		require.Equal(t, 2, must(near.Count(t.Context(), Filter{Machine: name})))
		save(name, nil)
	}

	require.Zero(t, near.take("renamed", far).fetches)
	require.Equal(t, map[string]string{"claude:" + globalID(1): "renamed", globalID(2): "renamed"}, near.machines())

	received, err := far.Receive(t.Context(), &wire{far: far}, far.intake("self"))
	require.NoError(t, err)
	require.Equal(t, Received{IsThisMachine: true}, received)
}

func TestAnAddedHomeAndItsMachineAreOneHistory(t *testing.T) {
	for _, homeIsFirst := range []bool{true, false} {
		far, near := newHome(t), newHome(t)
		log := must(far.Begin(t.Context(), runtimes.RunStart{
			SessionID: globalID(9), RuntimeID: "claude", NativeID: globalID(1), Input: runtimes.Input{Text: "Go"},
		}))
		far.clock = time.Now().Add(-time.Second)
		lines := far.prompt("Go")
		require.NoError(t, log.Close())
		far.clock = far.clock.Add(time.Minute)
		far.put(claudeFile("short"), far.prompt("a counter names me")+far.answer("ok"))
		near.from.Others = []string{far.dir}
		for round := range 4 {
			lines += far.prompt("yes") + far.answer("ok")
			far.put(claudeFile(globalID(1)), lines)
			if homeIsFirst == (round%2 == 0) {
				near.sync()
			}
			near.take("wsl", far)
			near.sync()
		}
		require.Equal(t, far.said(globalID(9)), near.said(globalID(9)))
		require.Equal(t, "wsl", near.machines()[globalID(9)])
		require.True(t, must(near.Session(t.Context(), globalID(9))).Resumable)
		require.Equal(t, far.spent(), near.spent())
		require.Len(t, near.find(Search{Text: "counter", Role: runtimes.RoleUser}), 1)
		require.Len(t, near.list(), 2)
	}
}

func TestACopiedFolderShowsOnceAndGoesOnAsAFork(t *testing.T) {
	for _, copyIsFirst := range []bool{false, true} {
		near, far := newHome(t), laterHome(t)
		id := "claude:" + globalID(1)
		shared := near.prompt("Go") + near.answer("one")
		near.put(claudeFile(globalID(1)), shared)
		far.put(claudeFile(globalID(1)), shared)
		near.runIn(globalID(2), "run")
		far.restore(near.backup())
		if copyIsFirst {
			near.take("box", far)
		}
		near.sync()
		near.take("box", far)
		require.Equal(t, map[string]string{id: "", globalID(2): ""}, near.machines())
		require.Equal(t, "/work/shop", must(near.Session(t.Context(), id)).Dir)

		far.put(claudeFile(globalID(1)), shared+far.prompt("there")+far.answer("two"))
		near.take("box", far)
		require.Equal(t, []string{"user: Go", "assistant: one"}, near.said(id))
		require.Equal(t, far.said(id), near.said(id+"@box"))
		require.Equal(t, Location{Machine: "box", SessionID: id}, must(near.MachineOf(t.Context(), id+"@box")))
		require.EqualValues(t, 122, near.spent().Tokens())

		require.NoError(t, near.Delete(t.Context(), id+"@box"))
		near.put(claudeFile(globalID(1)), shared+near.prompt("here"))
		near.sync()
		near.take("box", far)
		require.Len(t, near.list(), 2)
		require.Len(t, near.said(id), 3)
	}
}

func TestShortIDsOfTwoMachinesStayApart(t *testing.T) {
	near, far := newHome(t), laterHome(t)
	far.put(claudeFile("20260301_1"), far.prompt("there")+far.answer("ok"))
	near.take("box", far)
	near.put(claudeFile("20260301_1"), near.prompt("here")+near.answer("ok"))
	near.sync()
	require.Equal(t, map[string]string{"claude:20260301_1": "", "claude:20260301_1@box": "box"}, near.machines())
	require.EqualValues(t, 22, near.spent().Tokens())
}

func TestWhatWasDeletedOrExcludedHereStaysAway(t *testing.T) {
	far, near := newHome(t), newHome(t)
	lines := far.prompt("private")
	far.put(claudeFile(globalID(1)), lines)
	far.runIn(globalID(2), "private")
	far.runIn(globalID(3), "kept")
	near.take("box", far)
	require.NoError(t, near.Delete(t.Context(), "claude:"+globalID(1), globalID(2)))
	near.from.Excluded = []string{"/work"}
	require.NoError(t, near.Forget(t.Context(), globalID(3)))
	far.put(claudeFile(globalID(1)), lines+far.prompt("private too"))
	far.runIn(globalID(2), "private too")
	require.Zero(t, near.take("box", far).fetches)

	near.from.Excluded = nil
	require.NoError(t, near.Reconsider(t.Context()))
	near.take("renamed", far)
	require.Equal(t, map[string]string{globalID(3): "renamed"}, near.machines())
	require.NotContains(t, near.bytes(), "private")
}

func TestWhatAMachineHasLostStaysHere(t *testing.T) {
	far, near := newHome(t), newHome(t)
	first, second := far.prompt("one")+far.answer("1"), far.prompt("two")+far.answer("2")
	far.put(claudeFile(globalID(1)), first+second)
	far.runIn(globalID(2), "run")
	near.take("box", far)
	before := near.history()

	reinstalled := homeAt(t, far.dir)
	reinstalled.put(claudeFile(globalID(1)), second)
	near.take("box", reinstalled)
	require.Equal(t, before, near.history())
}

func TestThisMachinesSecretsAreTakenOutOfWhatComes(t *testing.T) {
	far, near := newHome(t), newHome(t)
	const secret = "known-only-on-the-near-side"
	require.NoError(t, near.Known().LearnKey(t.Context(), "KEY", time.Now(), secret))
	text := strings.Repeat("x", 60) + " " + secret // The title ends inside it.
	far.put(claudeFile(globalID(1)), far.prompt(text))
	far.runIn(globalID(2), text, runtimes.ToolStarted{ID: "c", Name: "Bash", Input: must(json.Marshal(object{"command": text}))})
	require.NoError(t, far.SaveResult(t.Context(), globalID(2)+":run1", runtimes.Result{Output: text}))
	near.take("box", far)
	far.runIn(globalID(2), "more")
	near.take("box", far)
	require.Len(t, near.find(Search{Text: "[redacted]", Role: runtimes.RoleUser}), 2)
	require.NotContains(t, near.bytes(), secret[:12])
}

func TestABrokenSenderHarmsNothingElse(t *testing.T) {
	block := func(m transcript.Message) []byte { return pack.Blocks([]transcript.Message{m})[0].Data }
	own := globalID(7)
	for name, c := range map[string]struct {
		tamper  func(*transfer.Excerpt)
		refused bool
	}{
		"another id":      {func(e *transfer.Excerpt) { e.Session.ID = own }, true},
		"a live run":      {func(e *transfer.Excerpt) { e.Runs[0].Status = StatusRunning }, true},
		"a bad detail":    {func(e *transfer.Excerpt) { e.Runs[0].Messages[0].Detail = []byte(`[1]`) }, true},
		"a bad result":    {func(e *transfer.Excerpt) { e.Runs[0].Result = []byte(`{`) }, true},
		"a huge block":    {func(e *transfer.Excerpt) { e.Sources[0].Blocks[0].Data = binary.AppendVarint(nil, 1<<40) }, true},
		"an unknown kind": {func(e *transfer.Excerpt) { e.Sources[0].Blocks[0].Data = block(transcript.Message{Kind: 15}) }, true},
		"a far future": {func(e *transfer.Excerpt) {
			e.Session.UpdatedAt = math.MaxInt64
			e.Sources[0].Blocks[0].Data = block(transcript.Message{At: math.MaxInt64, Input: []byte("{"), Key: 1})
		}, false},
		"huge usage": {func(e *transfer.Excerpt) {
			e.Runs[0].Usage[0].Input = math.MaxInt64
			e.Runs[0].Usage = append(e.Runs[0].Usage, e.Runs[0].Usage[0])
			e.Sources[0].Requests = pack.Requests([]transcript.Usage{{Key: 1, Input: 1, CostUSD: new(math.NaN())}})
		}, false},
		"a link here":     {func(e *transfer.Excerpt) { e.Session.Parent, e.Session.LinkKind = own, "fork" }, false},
		"a native id":     {func(e *transfer.Excerpt) { e.Session.NativeID = own }, false},
		"a source's name": {func(e *transfer.Excerpt) { e.Sources[0].Name = own }, false},
		"a run's id":      {func(e *transfer.Excerpt) { e.Runs[0].ID = own + ":run1" }, false},
		"a chat's file":   {func(e *transfer.Excerpt) { e.Session.NativeID = "chat" }, false},
	} {
		t.Run(name, func(t *testing.T) {
			near, far := newHome(t), laterHome(t)
			near.put(claudeFile(own), near.prompt("mine")+near.answer("ok"))
			near.runIn(own, "mine")
			near.sync()
			chat := filepath.Join(filepath.Dir(near.path), "claude", "chat.md")
			require.NoError(t, errors.Join(os.Mkdir(filepath.Dir(chat), 0o700), os.WriteFile(chat, nil, 0o600)))
			before := near.history()
			log := must(far.Begin(t.Context(), runtimes.RunStart{SessionID: globalID(9), RuntimeID: "claude", NativeID: globalID(1)}))
			log.Record(runtimes.Event{Body: runtimes.Usage{InputTokens: 1}})
			require.NoError(t, log.Close())
			far.put(claudeFile(globalID(1)), far.prompt("theirs"))
			far.runIn(globalID(2), "sound")
			far.sync()

			received, err := near.Receive(t.Context(), &wire{far: far, tamper: func(e []transfer.Excerpt) error {
				c.tamper(&e[0])
				return nil
			}}, near.intake("box"))
			require.NoError(t, err)
			require.Equal(t, c.refused, received.Refused == 1, received.Refusal)
			require.Equal(t, "box", near.machines()[globalID(2)])
			require.Subset(t, near.history(), before)
			require.Empty(t, must(near.Check(t.Context())))
			for _, session := range near.list() {
				_, err := json.Marshal([]any{
					session, near.spent(), must(near.Runs(t.Context(), session.ID)), must(near.Conversation(t.Context(), session.ID)),
				})
				require.NoError(t, err)
				if session.Machine != "" {
					require.NoError(t, near.Delete(t.Context(), session.ID))
				}
			}
			require.Equal(t, before, near.history())
			require.FileExists(t, chat)
		})
	}
}
