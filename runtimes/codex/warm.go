package codex

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A server is an app-server process, which may serve several runs of one thread.
type server struct {
	conn *agentcli.Conn
	// settings stands for the program and the files that it was started with.
	settings string
	// rulesDir holds an untrusted folder's restricting rules, if it has any.
	rulesDir string
	greeted  bool

	thread  threadInfo
	inForce settings
	// totals has each thread's tokens so far. It belongs to the goroutine that reads.
	totals map[string]tokens

	// loaded is set while Codex has the thread in memory. Between runs a timer unloads it,
	// and then closes unloaded.
	loaded   bool
	unload   *time.Timer
	unloaded chan struct{}
}

// holdThread is how long a waiting process keeps its thread loaded. No other Codex can
// resume a thread that is loaded, as the user may want to in a terminal.
const holdThread = 10 * time.Second

// unloadAtOnce is the setting by which a thread is unloaded when nobody follows it.
const unloadAtOnce = "thread_unload_delay_secs=0"

// openServer takes the process that the last run kept, or starts one.
func openServer(ctx context.Context, turn *runtimes.Turn) (*server, error) {
	settings := agent.Stamp(ctx, turn, settingsFiles(turn.Request)...)
	if conn, kept := agentcli.Reuse[*server](ctx, turn, settings); conn != nil {
		if !kept.unload.Stop() {
			<-kept.unloaded
			kept.loaded = false
		}
		return kept, nil
	}

	s := &server{settings: settings, totals: map[string]tokens{}}
	rules, err := restrictions(turn.Request)
	if err != nil {
		return nil, err
	}
	if rules != "" {
		if s.rulesDir, err = writeRulesDir(turn.Setup, rules); err != nil {
			s.removeFiles()
			return nil, fmt.Errorf("copy the folder's rules: %w", err)
		}
	}
	setup := turn.Setup
	setup.Dir = cmp.Or(s.rulesDir, turn.Dir)
	launch := serverLaunch(turn.Request, s.rulesDir)
	if turn.WantsWarm() {
		launch.Args = append(launch.Args, "-c", unloadAtOnce)
	}
	if s.conn, err = agent.Start(ctx, setup, launch, turn.Emit); err != nil {
		s.removeFiles()
		return nil, err
	}
	return s, nil
}

// settingsFiles lists what Codex reads as it starts or loads a thread.
func settingsFiles(request runtimes.Request) []string {
	paths := []string{"/etc/codex"}
	add := func(dir string, names ...string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	home := configDir(request.Setup)
	add(home, layerFiles...)
	add(home, "auth.json", ".env", "agents", "AGENTS.md", "AGENTS.override.md", request.Profile+profileSuffix)
	for _, dir := range agentcli.UpToRoot(request.Dir) {
		add(dir, "AGENTS.md", "AGENTS.override.md", ".codex/agents")
		add(filepath.Join(dir, ".codex"), layerFiles...)
	}
	return paths
}

// keep leaves the process waiting for the next run, and reports whether that is possible.
func (s *server) keep(rpc *agentcli.RPC, turn *runtimes.Turn) bool {
	thread := s.thread.Thread
	unloaded := make(chan struct{})
	s.unloaded = unloaded
	s.unload = time.AfterFunc(holdThread, func() {
		defer close(unloaded)
		params := agentcli.Object{"threadId": thread.ID}
		s.conn.Send(agentcli.Object{"id": "unload", "method": "thread/unsubscribe", "params": params})
	})
	kept := rpc.Keep(turn, agentcli.Idle{
		Settings:   s.settings,
		State:      s,
		Transcript: func() string { return agentcli.FileStamp(thread.Path) },
		Busy:       func(line []byte) bool { return bytes.Contains(line, []byte(`"method":"turn/started"`)) },
		Cleanup: func() {
			s.unload.Stop()
			s.removeFiles()
		},
	})
	if !kept {
		s.unload.Stop()
	}
	return kept
}

func (s *server) removeFiles() {
	if s.rulesDir != "" {
		_ = os.RemoveAll(s.rulesDir)
	}
}
