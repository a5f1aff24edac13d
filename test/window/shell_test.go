//go:build linux

package window

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

func TestAnAgentsTextStaysText(t *testing.T) {
	var fetched atomic.Int32
	host := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
	defer host.Close()
	answer := "## Findings\n\nSee [the manual](" + host.URL + "/manual) and [this](javascript:alert(1)). 你好 🌍\n\n" +
		"| File | Lines |\n|---|---|\n| `a.go` | 12 |\n\n1. First\n2. Second\n\n```go\nfunc main() { println(\"hi\", 1) } // ok\n```\n\n" +
		"![chart](" + host.URL + "/chart.png)\n\n<img id=raw src=" + host.URL + "/raw.png>"
	w := newWindow(t, machine.New(t, map[string][]modelserver.Reply{"Report": {{Text: modelserver.Words(answer)}}}))
	w.Program(t, "xdg-open", `echo "$1" > "$HOME/opened"`)
	w.open().click("New chat").say("Report").sees("<img id=raw", "Image: chart").idle()
	w.shows(".hljs-keyword").shows(".markdown table").lacks("[role=log] :is(img, [href])").screenshot("markdown")

	w.click("the manual").until("the browser", func() bool {
		opened, _ := os.ReadFile(filepath.Join(w.Home, "opened"))
		return string(opened) == host.URL+"/manual\n"
	})
	w.click("Copy the code").until("the clipboard", func() bool {
		return w.clipboard() == "func main() { println(\"hi\", 1) } // ok\n"
	})

	// The policy holds even if markup did get into the page.
	w.script(`window.blocked = new Set();
		document.addEventListener("securitypolicyviolation", (e) => blocked.add(e.effectiveDirective));
		document.body.insertAdjacentHTML("beforeend", '<img src="' + arguments[0] + '" onerror="window.ran = true">');
		fetch(arguments[0]).catch(() => {});`, host.URL)
	w.holds("blocked.size === 3 && !window.ran")
	require.Zero(t, fetched.Load())
}

func TestAPanicInGoIsAnErrorOnScreen(t *testing.T) {
	w := newWindow(t, machine.Bare(t)).open().click("History").sees("Start a chat").screenshot("history-empty")
	w.script(`window.go.desktop.Window.Call("crash", "null").catch((e) => (window.failure = String(e)))`).holds(`/a bug in Paddock/.test(window.failure)`)
	w.click("Doctor").sees("Welcome to Paddock")

	log := filepath.Join(w.dataDir(), "logs", "paddock.log")
	require.Contains(t, w.Run(t, "doctor", "paddock", "--json"), `"`+log+`"`)
	text, _ := os.ReadFile(log)
	require.Regexp(t, `(?s)msg=starting version=.*msg="a call panicked".*\(\*API\)\.Crash`, string(text))
}

// A portal is the desktop's side of the setting for light or dark.
type portal struct{ scheme atomic.Uint32 }

func (p *portal) Read(_, _ string) (dbus.Variant, *dbus.Error) {
	return dbus.MakeVariant(dbus.MakeVariant(p.scheme.Load())), nil
}

// startPortal returns a function that changes the desktop's setting, and waits for the window to follow.
func (w *window) startPortal(startsDark bool) func(dark bool) {
	const settings, path = "org.freedesktop.portal.Settings", "/org/freedesktop/portal/desktop"
	bus, desktop, schemes := w.StartBus(w), &portal{}, map[bool]uint32{true: 1}
	desktop.scheme.Store(schemes[startsDark])
	require.NoError(w, bus.Export(desktop, path, settings))
	_, err := bus.RequestName("org.freedesktop.portal.Desktop", 0)
	require.NoError(w, err)
	return func(dark bool) {
		desktop.scheme.Store(schemes[dark])
		require.NoError(w, bus.Emit(path, settings+".SettingChanged", "org.freedesktop.appearance", "color-scheme", dbus.MakeVariant(schemes[dark])))
		w.holds(fmt.Sprint(`matchMedia("(prefers-color-scheme: dark)").matches === `, dark))
	}
}

func TestTheThemeFollowsTheDesktop(t *testing.T) {
	w := newNativeWindow(t, machine.New(t, machine.Story))
	setDark := w.startPortal(true)
	w.open().holds(`matchMedia("(prefers-color-scheme: dark)").matches`)
	w.click("New chat").say(machine.StoryFix).click("Allow once").sees("Allow Bash?").screenshot("chat-dark")
	w.click("Doctor").sees("ANTHROPIC_API_KEY").screenshot("doctor-dark")
	setDark(false)
}
