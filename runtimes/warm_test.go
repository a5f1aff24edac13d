package runtimes_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/runtimes"
)

type fakeProcess struct {
	gone   chan struct{}
	closed atomic.Int32
	tools  MCPServer
}

func (p *fakeProcess) Gone() <-chan struct{} { return p.gone }
func (p *fakeProcess) Close()                { p.closed.Add(1) }

// warmFake keeps a process after every turn, even one that then fails.
type warmFake struct {
	t       *testing.T
	opts    Options
	process *fakeProcess
	during  func()
}

func newWarmFake(t *testing.T) *warmFake {
	w := &warmFake{t: t, opts: Options{Dir: t.TempDir(), Warm: &Warm{}}}
	t.Cleanup(w.opts.Warm.Close)
	return w
}

// turn reports whether the last process was reused.
func (w *warmFake) turn(prompt string) (reused bool) {
	can := Capabilities{
		SessionResume: true, SessionFork: true, ModelSelection: true, Reasoning: true, MCPServers: true,
		SystemPrompt: true, MaxTurns: true, Permissions: true, PermissionModes: []PermissionMode{ModeAsk},
	}
	session := fake{can: can, turn: func(_ context.Context, turn *Turn) error {
		w.process, reused = turn.TakeWarm().(*fakeProcess)
		if !reused {
			w.process = &fakeProcess{gone: make(chan struct{}), tools: turn.MCPServers["paddock"]}
		}
		turn.Emit(SessionStarted{NativeID: "native", Model: "usual"})
		if w.during != nil {
			w.during()
		}
		turn.KeepWarm(func(context.Context) WarmAgent { return w.process })
		if prompt == "fail" {
			return errors.New("failed")
		}
		return nil
	}}.open(w.t, w.opts)
	collect(w.t, start(w.t, session, prompt))
	session.Close()
	w.opts.NativeID, w.opts.Fork = session.NativeID(), false
	return reused
}

func TestOnlyTheSameRequestGetsAWarmProcess(t *testing.T) {
	w := newWarmFake(t)
	require.False(t, w.turn("first"))
	w.opts.Label, w.opts.Timeout, w.opts.Model = "other", time.Hour, "usual"
	require.True(t, w.turn("second"))

	for name, change := range map[string]func(){
		"model": func() { w.opts.Model = "other" }, "effort": func() { w.opts.Effort = "low" },
		"variable": func() { w.opts.Env = Env{"A": new("other")} }, "trust": func() { w.opts.Trusted = true },
		"config": func() { w.opts.Config = Config{"model_id": "m"} }, "mode": func() { w.opts.PermissionMode = ModeAsk },
		"prompt": func() { w.opts.SystemPrompt = "Be brief." }, "turns": func() { w.opts.MaxTurns = 2 },
		"session": func() { w.opts.NativeID = "other" }, "fork": func() { w.opts.Fork = true },
		"folder": func() { w.opts.Dir = t.TempDir() },
		"replaced folder": func() {
			require.NoError(t, errors.Join(os.Rename(w.opts.Dir, w.opts.Dir+".old"), os.Mkdir(w.opts.Dir, 0o700)))
		},
		"failure": func() { require.True(t, w.turn("fail")) },
		"death": func() {
			close(w.process.gone)
			require.Eventually(t, func() bool { return !w.opts.Warm.Holds() }, time.Minute, time.Millisecond)
		},
	} {
		old := w.process
		change()
		require.False(t, w.turn("changed"), name)
		require.EqualValues(t, 1, old.closed.Load(), name)
		require.True(t, w.turn("same"), name)
		require.Zero(t, w.process.closed.Load(), name)
	}
}

// namedToolbox has one tool, which says the toolbox's name.
type namedToolbox struct{ name, tool string }

func (b namedToolbox) Tools(context.Context) []Tool                     { return []Tool{{Name: b.tool, ReadOnly: true}} }
func (namedToolbox) Secrets(context.Context) (map[string]string, error) { return nil, nil }
func (b namedToolbox) Call(context.Context, string, json.RawMessage) (string, bool) {
	return b.name, true
}

func (b namedToolbox) MCP(_ context.Context, call ToolFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		output, _ := call(r.Context(), b.tool, nil)
		_, _ = io.Copy(w, strings.NewReader(output))
	})
}

func TestAWarmProcessReachesOnlyTheToolsOfALiveRun(t *testing.T) {
	w := newWarmFake(t)
	call := func(server MCPServer) string {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, nil)
		request.Header.Set("Authorization", server.Headers["Authorization"])
		response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			return "closed"
		}
		defer response.Body.Close()
		output, _ := io.ReadAll(response.Body)
		return string(output)
	}
	var answered string
	w.during = func() { answered = call(w.process.tools) }
	for i, name := range []string{"first", "second"} {
		w.opts.Tools = namedToolbox{name: name, tool: "look"}
		require.Equal(t, i > 0, w.turn("go"))
		require.Equal(t, name, answered)
		require.Contains(t, call(w.process.tools), "No run is going on.")
	}
	w.opts.Tools = namedToolbox{name: "third", tool: "another"}
	require.False(t, w.turn("go"))
	w.opts.Warm.Close()
	require.Equal(t, "closed", call(w.process.tools))
}
