//go:build production || dev || bindings

package desktop

/*
#cgo pkg-config: gtk+-3.0
#include <gtk/gtk.h>
#include <stdint.h>

void schedule(uintptr_t job);
GtkWindow *main_window(const char *title);
void show_dialog(GtkWindow *parent, const char *heading, const char *detail,
	const char *offer, const char *other, const char *decline, uintptr_t answer);
void prefer_dark(gboolean dark);
void trim_heap(void);
*/
import "C"

import (
	"cmp"
	"context"
	_ "embed"
	"image"
	"log/slog"
	"os"
	"runtime/cgo"
	"runtime/debug"
	"unsafe"

	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/linux"

	"github.com/paddock-app/paddock/app/internal/notify"
)

//go:embed icon.png
var icon []byte

// activationToken is the launcher's leave to take the focus.
func activationToken() string {
	return cmp.Or(os.Getenv("XDG_ACTIVATION_TOKEN"), os.Getenv("DESKTOP_STARTUP_ID"))
}

func freeMemory() {
	debug.FreeOSMemory()
	C.trim_heap()
}

func configure(app *options.App, p placement) {
	app.DragAndDrop = &options.DragAndDrop{EnableFileDrop: true} // WebKitGTK hides dropped files from the page.
	app.Linux = &linux.Options{ProgramName: notify.AppID, Icon: icon, WebviewGpuPolicy: linux.WebviewGpuPolicyOnDemand}
	if p.Maximised {
		app.WindowStartState = options.Maximised
	}

	const workaround = "WEBKIT_DISABLE_DMABUF_RENDERER"
	if value, chosen := os.LookupEnv(workaround); chosen {
		slog.Info("drawing", "graphics", workaround+"="+value)
		return
	}
	found := graphicsOf(os.DirFS("/"))
	slog.Info("drawing", "graphics", found)
	if found != accelerated {
		app.Linux.WebviewGpuPolicy = linux.WebviewGpuPolicyNever
	}
	if found == nvidia {
		_ = os.Setenv(workaround, "1")
	}
}

// gtk is the window as GTK has it.
type gtk struct {
	window   *C.GtkWindow
	notifier *notify.Notifier
}

func attach(_ context.Context, clicked func(sessionID, token string)) native {
	g := gtk{notifier: notify.New(clicked)}
	onMainThread(func() { g.window = C.main_window(cString(title)) })
	g.reloadAfterCrashes()
	followSystemTheme(func(dark bool) {
		var preference C.gboolean
		if dark {
			preference = C.TRUE
		}
		onMainThread(func() { C.prefer_dark(preference) })
	})
	return g
}

// Wayland does not let a window know or choose its place, so there only the size returns.
func (g gtk) place(p placement) {
	onMainThread(func() {
		display := C.gdk_display_get_default()
		for i := range C.gdk_display_get_n_monitors(display) {
			var area C.GdkRectangle
			C.gdk_monitor_get_workarea(C.gdk_display_get_monitor(display, i), &area)
			screen := image.Rect(int(area.x), int(area.y), int(area.x+area.width), int(area.y+area.height))
			if titleBar := image.Pt(p.X+p.Width/2, p.Y+10); p.Placed && titleBar.In(screen) {
				C.gtk_window_move(g.window, C.gint(p.X), C.gint(p.Y))
			}
		}
	})
}

func (g gtk) locate(p placement) placement {
	onMainThread(func() {
		p.Maximised = C.gtk_window_is_maximized(g.window) != 0
		if !p.Maximised {
			var x, y, width, height C.gint
			C.gtk_window_get_position(g.window, &x, &y)
			C.gtk_window_get_size(g.window, &width, &height)
			p = placement{Width: int(width), Height: int(height), X: int(x), Y: int(y), Placed: true}
		}
	})
	return p
}

func (g gtk) present(token string) {
	onMainThread(func() {
		if token != "" {
			C.gtk_window_set_startup_id(g.window, cString(token))
		}
		C.gtk_window_present(g.window)
	})
}

func (g gtk) focused() (focused bool) {
	onMainThread(func() { focused = C.gtk_window_is_active(g.window) != 0 })
	return focused
}

func (g gtk) notify(message notify.Message) error { return g.notifier.Show(message) }

func (g gtk) ask(q question) choice {
	answer := make(chan choice, 1)
	handle := cgo.NewHandle(answer)
	defer handle.Delete()
	onMainThread(func() {
		C.show_dialog(g.window, cString(q.heading), cString(q.detail),
			cString(q.offer), cString(q.other), cString(q.decline), C.uintptr_t(handle))
	})
	return <-answer
}

//export answered
func answered(answer C.uintptr_t, chosen C.int) {
	cgo.Handle(answer).Value().(chan choice) <- choice(chosen)
}

// onMainThread runs a job where GTK may be called, and waits for it.
func onMainThread(job func()) {
	done := make(chan struct{})
	handle := cgo.NewHandle(func() { job(); close(done) })
	defer handle.Delete()
	C.schedule(C.uintptr_t(handle))
	<-done
}

//export runJob
func runJob(job C.uintptr_t) { cgo.Handle(job).Value().(func())() }

// cString is for one call to C, which must not keep it.
func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }
