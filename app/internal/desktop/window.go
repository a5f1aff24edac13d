//go:build production || dev || bindings

package desktop

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/instance"
	"github.com/paddock-app/paddock/app/internal/logfile"
	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/frontend"
	"github.com/paddock-app/paddock/internal/datadir"
)

// Available is true in a build with the window.
const Available = true

// pause is how long the window must be left alone to count as resting.
const pause = 5 * time.Second

// A Window is the one value that is bound to the frontend.
type Window struct {
	api       *API
	native    native
	placement placement
	// emit sends an event to the page.
	emit func(name string, data any)

	// ctx is Wails's, from the time that shown is closed. It ends with the window.
	ctx    context.Context
	cancel context.CancelFunc
	shown  chan struct{}
	// ready is closed once the store is open.
	ready chan struct{}
	// calls is held for reading by each call of the frontend.
	calls sync.RWMutex
	// rest frees memory once the work has paused. An idle program would keep it for minutes.
	rest *time.Timer

	// signals has the requests to end, from before the window is shown.
	signals chan os.Signal
	// logCrash logs the previous window's crash.
	logCrash func(*slog.Logger)

	asking, leaving, quitting atomic.Bool
	// choosing is held while a file dialog is open, so that a double click opens only one.
	choosing sync.Mutex
	// stopsRuns is set if the user chose to stop the live runs at quitting.
	stopsRuns atomic.Bool
}

// Main opens the window, and returns the exit status once it is closed.
func Main(program runs.Program) int {
	if !instance.HasDisplay() {
		fmt.Fprintln(os.Stderr, "paddock: there is no display for the window. "+
			`The command works without one: see "paddock --help".`)
		return 1
	}
	token := activationToken()
	adoptLoginEnvironment(context.Background())
	slog.SetDefault(logfile.New(os.Environ()))

	w := newWindow(program)
	release, err := w.claim(token)
	if errors.Is(err, instance.ErrRunning) {
		return 0
	} else if err != nil {
		slog.Warn("a second launch will open a second window", "error", err)
	}
	w.logCrash, _ = logfile.CatchCrashes(os.Environ()) // Then there is no log to say so in.
	slog.Info("starting", "version", program.Version, "system", goruntime.GOOS+"/"+goruntime.GOARCH)

	signal.Notify(w.signals, endSignals...)
	err = runWails(w.options())
	release()
	w.finish()
	if err != nil {
		slog.Error("the window did not open", "error", err)
		fmt.Fprintln(os.Stderr, "paddock:", err)
		return 1
	}
	slog.Info("stopped")
	return 0
}

func newWindow(program runs.Program) *Window {
	w := &Window{
		placement: recallPlacement(), rest: time.AfterFunc(pause, freeMemory),
		shown: make(chan struct{}), ready: make(chan struct{}), signals: make(chan os.Signal, 1),
	}
	w.emit = func(name string, data any) { runtime.EventsEmit(w.ctx, name, data) }
	var seen watcher
	updates := &batcher[runs.Update]{send: func(batch []runs.Update) {
		w.rest.Reset(pause)
		w.emit("chats", batch)
		for _, news := range seen.newsIn(batch) {
			go w.announce(news)
		}
	}}
	syncs := &batcher[history.SyncState]{send: func(batch []history.SyncState) {
		w.rest.Reset(pause)
		w.emit("synced", batch[len(batch)-1])
	}}
	lists := &batcher[[]machines.Info]{send: func(batch [][]machines.Info) { w.emit("machines", batch[len(batch)-1]) }}
	w.api = &API{program: program, system: w, notify: updates.add, synced: syncs.add, machinesChanged: lists.add}
	return w
}

// claim makes this the one window of its data folder. Release is never nil.
func (w *Window) claim(token string) (release func(), err error) {
	dir, err := datadir.Create(os.Environ())
	if err == nil {
		release, err = instance.Claim(dir, token, func(token string) { go w.comeForward(token) })
	}
	if err != nil {
		return func() {}, err
	}
	return release, nil
}

func (w *Window) comeForward(token string) {
	<-w.shown
	w.native.present(token)
}

func (w *Window) options() *options.App {
	app := &options.App{
		Title: title, Width: w.placement.Width, Height: w.placement.Height, MinWidth: minWidth, MinHeight: minHeight,
		MaxWidth: maxSide, MaxHeight: maxSide, // Else the limit is the monitor on which it first appears.
		AssetServer:   &assetserver.Options{Assets: frontend.Assets},
		OnStartup:     w.start,
		OnBeforeClose: func(context.Context) (stay bool) { return !w.mayClose() },
		Bind:          []any{w},
		Logger:        wailsLog{},
	}
	configure(app, w.placement)
	instrument(app, w)
	return app
}

// Call runs a method of the API. Its parameters and its result are JSON.
func (w *Window) Call(name, params string) (string, error) {
	<-w.ready
	w.calls.RLock()
	defer w.calls.RUnlock()
	defer w.rest.Reset(pause)
	runtime.ResetSignalHandlers() // WebKit replaces them, and a nil dereference would then be fatal.
	return w.api.dispatch(w.ctx, name, params)
}

func (w *Window) chooseFolder(start string) (string, error) {
	if !w.choosing.TryLock() {
		return "", nil
	}
	defer w.choosing.Unlock()
	if _, err := os.Stat(start); err != nil {
		start, _ = os.UserHomeDir()
	}
	dialog := runtime.OpenDialogOptions{Title: "Choose a folder", DefaultDirectory: start}
	return runtime.OpenDirectoryDialog(w.ctx, dialog)
}

func (w *Window) chooseFile(name string) (string, error) {
	if !w.choosing.TryLock() {
		return "", nil
	}
	defer w.choosing.Unlock()
	home, _ := os.UserHomeDir()
	if name != "" {
		kinds := strings.Replace(filepath.Ext(name), ".yaml", ".json or .yaml", 1)
		dialog := runtime.SaveDialogOptions{Title: "Export as " + kinds, DefaultDirectory: home, DefaultFilename: name}
		return runtime.SaveFileDialog(w.ctx, dialog)
	}
	dialog := runtime.OpenDialogOptions{Title: "Choose a file", DefaultDirectory: home, ShowHiddenFiles: true}
	return runtime.OpenFileDialog(w.ctx, dialog)
}

func (w *Window) openLink(url string)    { runtime.BrowserOpenURL(w.ctx, url) }
func (w *Window) copy(text string) error { return runtime.ClipboardSetText(w.ctx, text) }
