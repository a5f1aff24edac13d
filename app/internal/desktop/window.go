//go:build production || dev || bindings

package desktop

import (
	"context"
	"fmt"
	"os"
	goruntime "runtime"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/frontend"
)

// Available is true in a build with the window.
const Available = true

// A Window is the one value that is bound to the frontend.
type Window struct {
	api *API
	// ctx is Wails's, from the time that started is closed.
	ctx     context.Context
	started chan struct{}
}

// Main opens the window, and returns the exit status once it is closed.
func Main(version string) int {
	if !service.HasDisplay() {
		fmt.Fprintln(os.Stderr, `paddock: there is no display for the window. The command works without one: see "paddock --help".`)
		return 1
	}
	service.AdoptLoginEnvironment(context.Background())
	w := &Window{started: make(chan struct{})}
	updates := &batcher[service.ChatUpdate]{send: func(batch []service.ChatUpdate) { runtime.EventsEmit(w.ctx, "chats", batch) }}
	w.api = &API{version: version, system: w, notify: updates.add}
	defer w.api.close()

	err := wails.Run(&options.App{
		Title: "Paddock", Width: 1180, Height: 780, MinWidth: 720, MinHeight: 480,
		AssetServer: &assetserver.Options{Assets: frontend.Assets},
		OnStartup:   w.start,
		Bind:        []any{w},
		// WebKitGTK hides dropped files from the page.
		DragAndDrop: &options.DragAndDrop{EnableFileDrop: goruntime.GOOS == "linux"},
		Linux:       &linux.Options{ProgramName: "paddock", WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, "paddock:", err)
		return 1
	}
	return 0
}

func (w *Window) start(ctx context.Context) {
	w.ctx = ctx
	close(w.started)
	followSystemTheme()
	runtime.OnFileDrop(ctx, func(_, _ int, paths []string) { runtime.EventsEmit(ctx, "dropped", readDropped(paths)) })
}

// Call runs a method of the API. Its parameters and its result are JSON.
func (w *Window) Call(name, params string) (string, error) {
	<-w.started
	runtime.ResetSignalHandlers() // WebKit replaces them, and a nil dereference would then be fatal.
	return call(w.ctx, w.api, name, params)
}

func (w *Window) chooseFolder(start string) (string, error) {
	if _, err := os.Stat(start); err != nil {
		start, _ = os.UserHomeDir()
	}
	return runtime.OpenDirectoryDialog(w.ctx, runtime.OpenDialogOptions{Title: "Choose a folder", DefaultDirectory: start})
}

func (w *Window) chooseFile(name string) (string, error) {
	home, _ := os.UserHomeDir()
	if name != "" {
		return runtime.SaveFileDialog(w.ctx, runtime.SaveDialogOptions{Title: "Export as .json or .yaml", DefaultDirectory: home, DefaultFilename: name})
	}
	return runtime.OpenFileDialog(w.ctx, runtime.OpenDialogOptions{Title: "Choose a file", DefaultDirectory: home, ShowHiddenFiles: true})
}

func (w *Window) openLink(url string)    { runtime.BrowserOpenURL(w.ctx, url) }
func (w *Window) copy(text string) error { return runtime.ClipboardSetText(w.ctx, text) }
