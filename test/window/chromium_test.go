//go:build linux

package window

import (
	"fmt"
	"net"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

// Windows draws the pages with WebView2, which Wine can't run. Chromium has the same engine.
var inChromium = os.Getenv("PADDOCK_TEST_BROWSER") == "chromium"

// newNativeWindow is newWindow for a test of the shell around the pages.
func newNativeWindow(t *testing.T, m *machine.Machine, screen ...string) *window {
	if inChromium {
		t.Skip("it tests the GTK window")
	}
	return newWindow(t, m, screen...)
}

func (w *window) openInChromium(launcher string) *window {
	address := fmt.Sprint("127.0.0.1:", w.freePort())
	// A program's window stays on the display for a moment after it has ended.
	w.until("the last window to go", func() bool { return len(w.search(mainTitle)) == 0 })
	// The shell stays, as WebKit's driver does. A process's tree ends with its root, and the
	// window's keepers must outlive the window.
	w.Background(w, "sh", "-c", `"$@"; exec sleep infinity`, "sh", launcher, "PADDOCK_TEST_LISTEN="+address)
	// The blank native window must not cover the browser.
	w.xdotool("windowmove", w.main(), "1179", "779")
	w.listens(address)
	if w.page != nil {
		require.NoError(w, w.page.Visit("http://"+address))
		return w
	}
	port := w.freePort()
	w.Background(w, "chromedriver", fmt.Sprint("--port=", port))
	w.listens(fmt.Sprint("127.0.0.1:", port))
	var err error
	w.page, err = webdriver.OpenChromium(fmt.Sprint("http://127.0.0.1:", port), "http://"+address, "--kiosk", "--window-position=0,0", "--window-size=1180,780")
	require.NoError(w, err)
	return w
}

// showingPages returns the id of the window that the pages are in.
func (w *window) showingPages() string {
	if inChromium {
		return w.find(".* - Chromium")
	}
	return w.main()
}

func (w *window) listens(address string) {
	w.until(address, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}
