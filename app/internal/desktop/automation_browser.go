//go:build e2e && production

package desktop

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"os"
	"sync"
	"testing/fstest"

	"github.com/wailsapp/wails/v2/pkg/options"

	"github.com/paddock-app/paddock/frontend"
)

// bridge stands in for what Wails gives the page.
const bridge = `
const events = new EventSource("/events");
const listening = new Promise((resolve) => (events.onopen = resolve));
window.runtime = { EventsOn(name, listener) {
	const heard = (event) => listener(JSON.parse(event.data));
	events.addEventListener(name, heard);
	return () => events.removeEventListener(name, heard);
} };
window.go = { desktop: { Window: { async Call(name, body) {
	await listening;
	const response = await fetch("/call/" + name, { method: "POST", body });
	if (!response.ok) throw (await response.text()).trimEnd();
	return response.text();
} } } };`

// instrument serves the pages at the address in PADDOCK_TEST_LISTEN, so that the
// tests can run them in Chromium, the engine of WebView2. The native window stays
// blank, and still provides the dialogs and the clipboard.
func instrument(app *options.App, w *Window) {
	address := os.Getenv("PADDOCK_TEST_LISTEN")
	if address == "" {
		return
	}
	app.AssetServer.Assets = fstest.MapFS{"index.html": {}}
	pages, _ := fs.Sub(frontend.Assets, "dist")
	index, _ := fs.ReadFile(pages, "index.html")
	index = bytes.Replace(index, []byte("default-src"), []byte("connect-src 'self'; default-src"), 1)
	index = bytes.Replace(index, []byte("<title>"), []byte(`<script src="/bridge.js"></script><title>`), 1)
	stream := &eventStream{}
	w.emit = stream.emit

	mux := http.NewServeMux()
	mux.Handle("/", http.FileServerFS(pages))
	mux.Handle("/bridge.js", http.FileServerFS(fstest.MapFS{"bridge.js": {Data: []byte(bridge)}}))
	mux.Handle("/events", stream)
	mux.HandleFunc("/{$}", func(out http.ResponseWriter, _ *http.Request) { _, _ = out.Write(index) })
	mux.HandleFunc("POST /call/{name}", func(out http.ResponseWriter, r *http.Request) {
		params, _ := io.ReadAll(r.Body)
		if result, err := w.Call(r.PathValue("name"), string(params)); err != nil {
			http.Error(out, err.Error(), http.StatusInternalServerError)
		} else {
			_ = json.NewEncoder(out).Encode(json.RawMessage(result))
		}
	})
	go func() { panic(http.ListenAndServe(address, mux)) }() //nolint:gosec // Only a test connects.
}

// An eventStream sends events to the page that connected last.
type eventStream struct {
	mu   sync.Mutex
	page http.ResponseWriter
}

func (s *eventStream) ServeHTTP(page http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.page = page
	page.Header().Set("Content-Type", "text/event-stream")
	_ = http.NewResponseController(page).Flush()
	s.mu.Unlock()

	<-r.Context().Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.page == page {
		s.page = nil
	}
}

func (s *eventStream) emit(name string, data any) {
	doc, _ := json.Marshal(data)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.page != nil {
		_, _ = io.WriteString(s.page, "event: "+name+"\ndata: "+string(doc)+"\n\n")
		_ = http.NewResponseController(s.page).Flush()
	}
}
