//go:build linux

package window

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func (w *window) dataDir() string { return filepath.Join(w.Home, ".local", "share", "paddock") }

func (w *window) xdotool(args ...string) string {
	w.Helper()
	out, err := w.Command("xdotool", args...).CombinedOutput()
	require.NoError(w, err, "xdotool %v: %s", args, out)
	return strings.TrimSpace(string(out))
}

// search returns the ids of the visible windows with a title.
func (w *window) search(title string) []string {
	out, _ := w.Command("xdotool", "search", "--onlyvisible", "--name", "^"+title+"$").Output()
	return strings.Fields(string(out))
}

func (w *window) find(title string) (id string) {
	w.Helper()
	w.until("one window called "+title, func() bool {
		ids := w.search(title)
		id = strings.Join(ids, "")
		return len(ids) == 1
	})
	return id
}

// mainTitle may start with a count.
const mainTitle = `(\([0-9]+\) )?Paddock`

// main returns the id of Paddock's own window.
func (w *window) main() string { return w.find(mainTitle) }

// answers presses keys in a native dialog, whose default is to decline.
func (w *window) answers(title string, keys ...string) *window {
	w.Helper()
	w.xdotool(append([]string{"windowactivate", "--sync", w.find(title), "sleep", "0.5", "key", "--window", "0"}, keys...)...)
	return w
}

// close is the button in the title bar.
func (w *window) close() *window {
	w.saved()
	require.NoError(w, w.Command("wmctrl", "-i", "-c", w.main()).Run())
	return w
}

// onADesktop adds a window manager, for focus, title bars and maximising.
func onADesktop(t *testing.T) *window {
	w := newNativeWindow(t, machine.Bare(t))
	w.Run(t, "trust", "add", ".")
	w.Background(w, "openbox")
	w.until("the window manager", func() bool { return w.Command("wmctrl", "-m").Run() == nil })
	return w
}

func (w *window) shell(command string) *window {
	return w.click("New chat").click("Agent:").click("Shell").say(command)
}

func TestASecondLaunchBringsTheFirstForward(t *testing.T) {
	w := onADesktop(t).open()
	first := w.main()
	w.xdotool("windowminimize", "--sync", first)
	require.NoError(t, w.Command(program).Run())
	require.Equal(t, first, w.main())
	w.holds("document.hasFocus()")
}

func TestTheWindowReturnsToItsSizeAndPlace(t *testing.T) {
	w := onADesktop(t)
	geometry := func() string {
		_, all, _ := strings.Cut(w.xdotool("getwindowgeometry", w.main()), "\n")
		return all
	}
	comesTo := func(want string) { w.until(want, func() bool { return geometry() == want }) }
	maximise := func(change string) {
		require.NoError(t, w.Command("wmctrl", "-i", "-r", w.main(), "-b", change+",maximized_vert,maximized_horz").Run())
	}
	w.Files(t, map[string]string{".local/share/paddock/window.json": `{"width":800,"height":500,"x":9000,"y":9000,"placed":true}`})
	w.open().sees("Welcome").holds("innerWidth === 800")
	require.Regexp(t, `Position: \d{1,3},\d{1,3} `, geometry(), "the monitor that it was on is gone")

	id := w.main()
	w.xdotool("windowmove", "--sync", id, "60", "90", "windowsize", "--sync", id, "900", "600")
	placed := geometry()
	w.holds("innerWidth === 900").close().ends().open()
	comesTo(placed)

	maximise("add")
	w.holds("innerWidth === 1180").restart(syscall.SIGTERM).holds("innerWidth === 1180")
	maximise("remove")
	w.holds("innerWidth === 900")
}

func TestQuittingOffersToLeaveOrStopTheRuns(t *testing.T) {
	const question = "A run is still going"
	w := onADesktop(t).open().shell("setsid sleep 600 & echo $! > child; echo $((6 * 7)); wait").sees("42")
	text, _ := os.ReadFile(filepath.Join(w.Dir, "child"))
	var child int
	_, err := fmt.Sscan(string(text), &child)
	require.NoError(t, err)

	w.close().find(question)
	w.screenshot("quit").answers(question, "Return").until("the question to go", func() bool { return len(w.search(question)) == 0 })
	require.True(t, alive(child))

	w.close().answers(question, "Tab", "Return").ends()
	require.False(t, alive(child))
	require.Contains(t, w.Run(t, "history", "list", "--json"), `"cancelled"`)

	// A logout does not wait for an answer, and the next start shows the run where it is.
	w.open().say("echo $((7 * 7)); until [ -e go ]; do sleep 0.1; done; echo $((8 * 8))").sees("49").close().find(question)
	w.restart(syscall.SIGTERM).sees("49").shows(`[aria-label="Stop"]`)

	shown := w.serveNotifications(t)
	w.close().answers(question, "Tab", "Tab", "Return").ends()
	w.Files(t, map[string]string{"project/go": ""})
	w.until("a notification", func() bool { return len(shown) > 0 })
	require.Contains(t, <-shown, "Paddock: Shell has finished")
	w.until("the keeper to end", func() bool { return len(w.Keepers()) == 0 })
	w.open().sees("49", "64").idle()
}

func (w *window) serveNotifications(t *testing.T) notifier {
	shown := make(notifier, 10)
	bus := w.StartBus(t)
	require.NoError(t, bus.Export(shown, "/org/freedesktop/Notifications", "org.freedesktop.Notifications"))
	_, err := bus.RequestName("org.freedesktop.Notifications", 0)
	require.NoError(t, err)
	return shown
}

// A notifier is the desktop's side of notifications.
type notifier chan string

func (notifier) GetCapabilities() ([]string, *dbus.Error) { return []string{"body-markup"}, nil }

func (n notifier) Notify(app string, _ uint32, _, heading, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	n <- app + ": " + heading + ": " + body
	return 7, nil
}

func TestOnlyARunInTheBackgroundNotifies(t *testing.T) {
	const name, path = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
	w, shown := onADesktop(t), make(notifier, 10)
	require.NoError(t, w.InstallAgents())
	bus := w.only("claude").StartBus(t)
	require.NoError(t, bus.Export(shown, path, name))
	_, err := bus.RequestName(name, 0)
	require.NoError(t, err)
	next := func() string {
		w.until("a notification", func() bool { return len(shown) > 0 })
		return <-shown
	}

	w.open().click("New chat").say("[[say watched]]").sees("tokens").idle()
	w.click("New chat").write("Message", "[[sh touch asked]]").shows(`[aria-label="Send"]:enabled`)
	w.xdotool("windowminimize", "--sync", w.main())
	w.script(`document.querySelector('[aria-label="Send"]').click()`)
	require.Equal(t, "Paddock: Claude Code needs permission: [[sh touch asked]]", next())

	w.script(`[...document.querySelectorAll("button, a")].find((e) => e.innerText.trim() === "History").click()`).lacks(`[aria-label="Message"]`)
	require.NoError(t, bus.Emit(path, name+".ActionInvoked", uint32(7), "default"))
	w.holds("document.hasFocus()").click("Allow once").idle()

	w.shell("until [ -e go ]; do sleep 0.1; done; : '<b>' && false").shows(`[aria-label="Stop"]`).click("Doctor").sees("Check again").saved()
	w.Files(t, map[string]string{"project/go": ""})
	require.Equal(t, "Paddock: Shell has failed: until [ -e go ]; do sleep 0.1; done; : '&lt;b&gt;' &amp;&amp; false", next())
}
