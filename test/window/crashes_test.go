//go:build linux

package window

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestADisplayThatCannotBeOpenedIsExplained(t *testing.T) {
	for display, want := range map[string]string{"": "there is no display", "gone": "can't open the display"} {
		cmd := machine.Bare(t).Command(program)
		cmd.Env = append(cmd.Env, "DISPLAY="+display)
		printed, _ := cmd.CombinedOutput()
		require.Contains(t, string(printed), want)
		require.Equal(t, 1, cmd.ProcessState.ExitCode(), "%s", printed)
	}
}

// The preloaded library ends the window if a request is freed on another thread.
func TestRequestsForFilesAreFreedOnTheMainThread(t *testing.T) {
	w := newNativeWindow(t, machine.Bare(t)).open().sees("Welcome")
	openFiles := func() int {
		files, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", w.pid()))
		return len(files)
	}
	before := openFiles()
	w.script(`window.left = arguments[0];
		const load = () => {
			const script = Object.assign(document.createElement("script"), { src: "/missing-" + Math.random() });
			script.onerror = () => { script.remove(); if (--left > 0) load(); };
			document.head.append(script);
		};
		for (let i = 0; i < 20; i++) load()`, built.Rounds(500, 5000)).holds("left <= 0")
	w.until("the requests to be freed", func() bool { return openFiles() < before+100 })
}

// It does without the driver, which would end the window with the page.
func TestThePageComesBackAfterItsProcessDies(t *testing.T) {
	w := newNativeWindow(t, machine.Bare(t))
	w.Program(t, "claude", `touch "$HOME/probed"`)
	w.Background(w, program)
	w.until("the page to check the agents", func() bool {
		_, err := os.Stat(filepath.Join(w.Home, "probed"))
		return err == nil
	})
	var page int
	for pid, args := range w.Processes() {
		if filepath.Base(args[0]) == "WebKitWebProcess" {
			page = pid
		}
	}
	require.NotZero(t, page)
	id := w.main()
	w.xdotool("set_window", "--name", "Without a page", id)
	require.NoError(t, syscall.Kill(page, syscall.SIGKILL))
	w.until("the log to tell of it", func() bool {
		log, _ := os.ReadFile(filepath.Join(w.dataDir(), "logs", "paddock.log"))
		return bytes.Contains(log, []byte("the page is loaded again"))
	})
	require.Equal(t, id, w.main(), "a page sets the title when it has started")
}

// A long prompt, or a busy machine, brings a run's first event after its state.
func TestAChatThatRunsButHasNoMessageYetIsShown(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	w.Run(t, "trust", "add", ".")
	w.open().sees("Welcome").script(`const real = go.desktop.Window.Call;
		go.desktop.Window.Call = async (name, params) => {
			const result = await real(name, params);
			return name === "openChat" ? JSON.stringify({ ...JSON.parse(result), events: [], seq: 1e9 }) : result;
		}`)
	w.shell("until [ -e go ]; do sleep 0.1; done").sees("Working…")
}
