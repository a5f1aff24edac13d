//go:build linux

// Package window drives the real window, through WebKitWebDriver on a display of
// its own. "make test" builds the program that it needs; without that it is skipped.
// "make test-chromium" runs the same journeys with the pages in Chromium.
package window

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

var (
	program     = filepath.Join(machine.Checkout(), "build", "bin", "paddock-desktop-e2e")
	automation  = filepath.Join(machine.Checkout(), "build", "bin", "automation.so")
	screenshots = filepath.Join(machine.Checkout(), "build", "screenshots")
)

func TestMain(m *testing.M) {
	if installed := os.Getenv("PADDOCK_TEST_COMMAND"); installed != "" {
		program = installed + "-desktop"
	}
	if os.Getenv("PADDOCK_TEST_ALL") != "" {
		machine.Paddock = program // With arguments, it is the command.
		m.Run()
	}
}

// A window is Paddock, open on a machine.
type window struct {
	testing.TB
	*machine.Machine
	page *webdriver.Session
}

// newWindow prepares the machine and its display. Call open next.
func newWindow(t testing.TB, m *machine.Machine, screen ...string) *window {
	w := &window{TB: t, Machine: m}
	// Without -noreset, the display drops a program that is connecting when its last one leaves.
	display := w.Background(w, "Xvfb", "-displayfd", "1", "-screen", "0", append(screen, "1180x780")[0]+"x24", "-nolisten", "tcp", "-noreset", "-fbdir", m.Home)
	m.Env = append(m.Env, "DISPLAY=:"+w.firstLine(display), "NO_AT_BRIDGE=1", "GTK_A11Y=none", "GIO_USE_VFS=local")
	m.Files(t, map[string]string{machine.StoryFile: machine.StoryText})
	return w.only("claude", "codex")
}

func (w *window) firstLine(process *proc.Process) string {
	line, err := bufio.NewReader(process.Stdout).ReadString('\n')
	require.NoError(w, err)
	return strings.TrimSpace(line)
}

func (w *window) freePort() int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(w, err)
	require.NoError(w, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

func (w *window) open() *window {
	// The launcher notes the pid, so that a test can signal the window.
	launcher := w.Program(w, "launch", `echo $$ > "$HOME/pid"; exec env LD_PRELOAD=`+automation+` "$@" `+program+` 2>>"$HOME/stderr"`)
	if inChromium {
		return w.openInChromium(launcher)
	}
	port := w.freePort()
	w.Background(w, "WebKitWebDriver", fmt.Sprint("--port=", port))
	w.until("the window to open", func() bool {
		var err error
		w.page, err = webdriver.Open(fmt.Sprint("http://127.0.0.1:", port), launcher)
		return err == nil
	})
	return w
}

// restart ends the window with a signal, and opens it again.
func (w *window) restart(signal syscall.Signal) *window {
	w.saved()
	require.NoError(w, syscall.Kill(w.pid(), signal))
	return w.ends().open()
}

// reload returns once the page is a new one.
func (w *window) reload() *window {
	w.Helper()
	return w.saved().script("window.stale = true; location.reload()").holds("!window.stale")
}

func (w *window) pid() (pid int) {
	text, _ := os.ReadFile(filepath.Join(w.Home, "pid"))
	_, err := fmt.Sscan(string(text), &pid)
	require.NoError(w, err)
	return pid
}

func (w *window) ends() *window {
	w.Helper()
	w.until("the window to close", func() bool { return !alive(w.pid()) })
	return w
}

func alive(pid int) bool {
	command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return len(command) > 0
}

func (w *window) until(what string, condition func() bool) {
	w.Helper()
	for deadline := time.Now().Add(45 * time.Second); !condition(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.screenshot("failed-" + filepath.Base(w.Name()))
			printed, _ := os.ReadFile(filepath.Join(w.Home, "stderr"))
			log, _ := os.ReadFile(filepath.Join(w.dataDir(), "logs", "paddock.log"))
			w.Fatalf("still waiting for %s; the window says:\n%s\nIts last input:\n%s\nIt printed:\n%.4000s\nIts log ends:\n%s",
				what, w.text(), w.lastInput(), printed, log[max(0, len(log)-2000):])
		}
	}
}

func (w *window) text() (text string) {
	if w.page != nil {
		_ = w.page.Script(&text, `return document.body.innerText`)
	}
	return text
}

func (w *window) sees(texts ...string) *window {
	w.Helper()
	for _, text := range texts {
		w.until(text, func() bool { return strings.Contains(w.text(), text) })
	}
	return w
}

// holds waits until an expression is true in the page.
func (w *window) holds(expression string) *window {
	w.Helper()
	w.until(expression, func() bool {
		var result bool
		return w.page.Script(&result, "return !!("+expression+")") == nil && result
	})
	return w
}

func (w *window) shows(selector string) *window {
	w.Helper()
	return w.holds(fmt.Sprintf("document.querySelector(%q)", selector))
}

func (w *window) lacks(selector string) *window {
	w.Helper()
	return w.holds(fmt.Sprintf("!document.querySelector(%q)", selector))
}

func (w *window) idle() *window {
	w.Helper()
	return w.lacks(`[aria-label="Stop"]`)
}

func (w *window) script(body string, args ...any) *window {
	w.Helper()
	require.NoError(w, w.page.Script(nil, body, args...))
	return w
}

// screenshot asks the display, since the driver's own call hangs.
func (w *window) screenshot(name string) *window {
	time.Sleep(300 * time.Millisecond) // For the paint.
	require.NoError(w, os.MkdirAll(screenshots, 0o755))
	require.NoError(w, w.Command("import", "-window", "root", filepath.Join(screenshots, name+".png")).Run())
	return w
}

// trusting opens a window whose project folder is trusted already.
func trusting(t *testing.T) *window {
	w := newWindow(t, machine.New(t, machine.Story))
	w.Run(t, "trust", "add", ".")
	return w.open().click("New chat")
}
