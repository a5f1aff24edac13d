package sandbox

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/internal/proc"
)

// roomy keeps a slow machine from meeting the time limit first.
var roomy = Limits{Time: 2 * time.Minute}

func open(t testing.TB) *Sandbox {
	s := New(Options{Worker: built.Worker(t), CacheDir: built.GuestCache()})
	t.Cleanup(s.Close)
	s.pool.stay = time.Minute // So that a slow machine still finds its worker.
	return s
}

func run(ctx context.Context, s *Sandbox, source string, limits Limits) (Result, error) {
	return s.Transform(ctx, Code{"mine", []byte(source)}, json.RawMessage(`{"n":1}`), json.RawMessage(`{"k":"v"}`), limits)
}

func value(t testing.TB, s *Sandbox, source string) string {
	result, err := run(t.Context(), s, source, roomy)
	require.NoError(t, err)
	return string(result.Value)
}

func failure(t testing.TB, err error) *Error {
	var failure *Error
	require.ErrorAs(t, err, &failure)
	return failure
}

const echo = `function run(state) { return state.n }`

func idlePID(t testing.TB, s *Sandbox) int {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	require.Len(t, s.pool.idle, 1)
	return s.pool.idle[0].process.PID()
}

func requireGone(t testing.TB, pid int) {
	require.Eventually(t, func() bool { return proc.Resident(pid) == 0 }, time.Minute, 10*time.Millisecond)
}

func TestCallsAtOnceGetTheirOwnAnswers(t *testing.T) {
	s := open(t)
	var all sync.WaitGroup
	for i := range 40 {
		all.Go(func() {
			result, err := run(t.Context(), s, "function run(s) { return s.n + "+strconv.Itoa(i)+" }", roomy)
			assert.NoError(t, err)
			assert.Equal(t, strconv.Itoa(i+1), string(result.Value))
		})
	}
	all.Wait()
	assert.LessOrEqual(t, len(s.pool.idle), cap(s.pool.slots))
}

func TestAnIdleWorkerExits(t *testing.T) {
	s := open(t)
	value(t, s, echo)
	pid := idlePID(t, s)
	s.pool.stay = time.Millisecond
	value(t, s, echo)
	requireGone(t, pid)
	assert.Equal(t, "1", value(t, s, echo))
	assert.Equal(t, time.Minute, s.pool.stay, "whoever comes back keeps the next one")
}

func TestAWorkerThatWasKilledWhileIdleIsReplaced(t *testing.T) {
	s := open(t)
	value(t, s, echo)
	process, err := os.FindProcess(idlePID(t, s))
	require.NoError(t, err)
	require.NoError(t, process.Kill())
	requireGone(t, process.Pid)
	assert.Equal(t, "1", value(t, s, echo))
}

func TestCancellingEndsTheWorker(t *testing.T) {
	s := open(t)
	value(t, s, echo)
	pid := idlePID(t, s)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := run(ctx, s, `function run() { for (;;); }`, roomy)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	requireGone(t, pid)
}

func TestADamagedCacheHealsItself(t *testing.T) {
	dir := t.TempDir()
	compiles := func() int32 {
		s := New(Options{Worker: built.Worker(t), CacheDir: dir})
		defer s.Close()
		var count atomic.Int32
		result, err := run(OnCompile(t.Context(), func() { count.Add(1) }), s, string(prints("7")), roomy)
		require.NoError(t, err)
		require.Equal(t, "7", string(result.Value))
		return count.Load()
	}
	require.EqualValues(t, 1, compiles())
	require.Zero(t, compiles())
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":          func([]byte) []byte { return nil },
		"cut short":        func(data []byte) []byte { return data[:len(data)/2] },
		"one byte changed": func(data []byte) []byte { data[len(data)/2]++; return data },
	} {
		files, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*"))
		require.Len(t, files, 1)
		data, err := os.ReadFile(files[0])
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(files[0], damage(data), 0o600))
		assert.EqualValues(t, 1, compiles(), name)
		assert.Zero(t, compiles(), name)
	}
	dir = filepath.Join(dir, "file")
	require.NoError(t, os.WriteFile(dir, nil, 0o600))
	assert.EqualValues(t, 1, compiles(), "a cache that can't be written")
}

func TestAfterWarmingNoCallCompiles(t *testing.T) {
	s := open(t)
	require.NoError(t, s.Warm(t.Context()))
	ctx := OnCompile(t.Context(), func() { t.Error("it compiled") })
	_, err := run(ctx, s, echo, roomy)
	require.NoError(t, err)
	_, err = s.Render(ctx, json.RawMessage(`"a"`), json.RawMessage(`{}`), roomy)
	require.NoError(t, err)
}

func TestWithoutAWorkerItSaysHowToGetOne(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := run(t.Context(), New(Options{CacheDir: built.GuestCache()}), echo, roomy)
	require.ErrorIs(t, err, ErrNoWorker)

	t.Setenv("PATH", filepath.Dir(built.Worker(t)))
	s := New(Options{CacheDir: built.GuestCache()})
	defer s.Close()
	assert.Equal(t, "1", value(t, s, echo))
}
