package store

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/paddock-app/paddock/runtimes"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t *testing.T, dir string) *Store {
	s, err := Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func begin(t *testing.T, s *Store, start runtimes.RunStart, bodies ...runtimes.Body) runtimes.RunLog {
	start.RuntimeID = "agent"
	log, err := s.Begin(t.Context(), start)
	require.NoError(t, err)
	for _, body := range bodies {
		log.Record(runtimes.Event{Body: body})
	}
	return log
}

func record(t *testing.T, s *Store, start runtimes.RunStart, bodies ...runtimes.Body) {
	require.NoError(t, begin(t, s, start, append(bodies, runtimes.Done{Status: runtimes.StatusCompleted})...).Close())
}

func TestARunComesBackWhole(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "dätä #1 100%")
	image := runtimes.Image{MediaType: "image/png", Data: []byte{0, 1}}
	record(t, open(t, dir), runtimes.RunStart{SessionID: "s", Label: "job-7", Input: runtimes.Input{Text: "'; DROP\n TABLE", Images: []runtimes.Image{image}}},
		runtimes.ReasoningDelta{Text: "hm", PartID: "1"},
		runtimes.ToolStarted{ID: "t", Name: "Bash", Input: []byte(`{}`), Preview: runtimes.Preview{Command: "ls"}},
		runtimes.PermissionDenied{ID: "t", ToolName: "Bash", Reason: "no"},
		runtimes.ToolFinished{ID: "t", Output: "a\x00[redacted]", Error: true},
		runtimes.TextDelta{Text: "你", PartID: "2"}, runtimes.Usage{InputTokens: 1, CacheReadTokens: 2, Model: "m"},
		runtimes.TextDelta{Text: "好", PartID: "2"}, runtimes.Usage{InputTokens: 4, CostUSD: new(0.5), CostSource: runtimes.CostReported},
	)

	s := open(t, dir)
	messages, err := s.Messages(t.Context(), "s", Page{})
	require.NoError(t, err)
	var got []string
	for _, m := range messages {
		got = append(got, strings.Join([]string{string(m.Role), string(m.Kind), m.ToolName, m.Text}, "|"))
	}
	require.Equal(t, []string{
		"user|text||'; DROP\n TABLE", "reasoning|text||hm", "tool|tool_call|Bash|ls",
		"system|denial|Bash|no", "tool|tool_result|Bash|a\x00[redacted]", "assistant|text||你好",
	}, got)
	require.True(t, messages[4].Failed)

	images, err := s.Images(t.Context(), messages[0].ID)
	require.NoError(t, err)
	require.Equal(t, []runtimes.Image{image}, images)
	last, err := s.Messages(t.Context(), "s", Page{Limit: 2})
	require.NoError(t, err)
	require.Equal(t, messages[4:], last)
	runs, err := s.Runs(t.Context(), "s")
	require.NoError(t, err)
	require.Equal(t, "job-7", runs[0].Label)
	require.Equal(t, runtimes.Usage{InputTokens: 5, CacheReadTokens: 2, CacheTokens: 2, CostUSD: new(0.5), CostSource: "reported", Model: "m"}, runs[0].Usage)
}

func TestStreamedTextIsTheSameWhereverBatchesFall(t *testing.T) {
	s, random := open(t, t.TempDir()), rand.New(rand.NewPCG(5, 6))
	for i := range 30 {
		log, want := begin(t, s, runtimes.RunStart{SessionID: strconv.Itoa(i)}), [2]string{}
		for n := range 60 {
			part := random.IntN(2)
			if n < 2 {
				part = n
			}
			delta := runtimes.TextDelta{Text: strconv.Itoa(n), PartID: strconv.Itoa(part), Replace: random.IntN(15) == 0}
			if delta.Replace {
				want[part] = ""
			}
			want[part] += delta.Text
			if log.Record(runtimes.Event{Body: delta}); random.IntN(8) == 0 {
				log.Save(log.State())
			}
		}
		require.NoError(t, log.Close())
		messages, err := s.Messages(t.Context(), strconv.Itoa(i), Page{})
		require.NoError(t, err)
		require.Equal(t, want, [2]string{messages[1].Text, messages[2].Text})
	}
}

func TestASessionHasOneRunAcrossStoresAndKeepsItsState(t *testing.T) {
	dir := t.TempDir()
	first, second := open(t, dir), open(t, dir)
	cancelled := make(chan struct{})
	log := begin(t, first, runtimes.RunStart{SessionID: "s", Input: runtimes.Input{Text: "one"}, Cancel: sync.OnceFunc(func() { close(cancelled) })})
	state := runtimes.SessionState{Runs: 1, NativeID: "n", Standing: map[string]runtimes.OptionKind{"Bash": runtimes.AllowAlways}}
	log.Save(state)

	_, err := second.Begin(t.Context(), runtimes.RunStart{SessionID: "s", RuntimeID: "agent"})
	require.ErrorIs(t, err, runtimes.ErrBusy)
	require.NoError(t, second.RequestStop(t.Context(), "s:run1"))
	<-cancelled
	require.NoError(t, log.Close())

	log = begin(t, second, runtimes.RunStart{SessionID: "s", Input: runtimes.Input{Text: "two"}})
	state.Runs = 2
	require.Equal(t, state, log.State())
	earlier, err := log.Earlier(t.Context())
	require.NoError(t, err)
	require.Equal(t, []runtimes.Message{{Role: runtimes.RoleUser, Text: "one"}}, earlier)
	require.NoError(t, log.Close())
}

func TestManyOpenAFreshStoreAtOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	errs := make([]error, 16)
	var all sync.WaitGroup
	for i := range errs {
		all.Go(func() {
			s, err := Open(t.Context(), dir)
			if errs[i] = err; err == nil {
				errs[i] = errors.Join(s.SetSetting(t.Context(), strconv.Itoa(i), "x"), s.Close())
			}
		})
	}
	all.Wait()
	require.NoError(t, errors.Join(errs...))

	settings, err := open(t, dir).Settings(t.Context(), "")
	require.NoError(t, err)
	require.Len(t, settings, len(errs))
	for _, name := range []string{"", "paddock.db", "paddock.db-wal", "paddock.db-shm"} {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		require.True(t, runtime.GOOS == "windows" || info.Mode().Perm()&0o077 == 0, "%s is %s", name, info.Mode())
	}
}

func TestANewerDatabaseIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	_, err := s.db.Exec("PRAGMA journal_mode = DELETE; PRAGMA user_version = 999")
	require.NoError(t, errors.Join(err, s.Close()))
	before, _ := os.ReadFile(s.Path())

	_, err = Open(t.Context(), dir)
	require.ErrorIs(t, err, ErrNewer)
	after, _ := os.ReadFile(s.Path())
	require.Equal(t, before, after)
}

func TestFindingSessions(t *testing.T) {
	s := open(t, t.TempDir())
	record(t, s, runtimes.RunStart{SessionID: "abc1", NativeID: "n-1", Dir: filepath.FromSlash("/src/app")})
	record(t, s, runtimes.RunStart{SessionID: "abc2", NativeID: "n-2", Dir: filepath.FromSlash("/src/apple")})

	for ref, want := range map[string]string{"abc1": "abc1", "agent:n-2": "abc2", "n-1": "abc1", "abc": "", "%": "", "": "", "agent:": ""} {
		session, err := s.Session(t.Context(), ref)
		require.Equal(t, want, session.ID, ref)
		require.Equal(t, want == "", errors.Is(err, ErrNotFound), ref)
	}
	for filter, want := range map[*Filter]int{
		{}: 2, {Limit: 1}: 1, {Runtime: "other"}: 0, {Project: "app"}: 1,
		{Project: filepath.FromSlash("/src/app")}: 1, {Project: filepath.FromSlash("/src")}: 2,
		{Since: time.Now().Add(time.Hour)}: 0, {Until: time.Now().Add(-time.Hour)}: 0,
	} {
		sessions, err := s.Sessions(t.Context(), *filter)
		require.NoError(t, err)
		require.Len(t, sessions, want, *filter)
	}
}
