//go:build production || dev || bindings

package desktop

/*
#cgo webkit2_41 pkg-config: webkit2gtk-4.1
#cgo !webkit2_41 pkg-config: webkit2gtk-4.0
#cgo LDFLAGS: -Wl,--wrap=webkit_web_context_register_uri_scheme
#include <gtk/gtk.h>

void reload_after_crashes(GtkWidget *widget, gpointer unused);
*/
import "C"

import (
	"log/slog"
	"unsafe"
)

// reloadAfterCrashes keeps the window from going blank when WebKit's process for the page dies.
// The route and the drafts are in the store, so the page comes back as it was.
func (g gtk) reloadAfterCrashes() {
	onMainThread(func() { C.reload_after_crashes((*C.GtkWidget)(unsafe.Pointer(g.window)), nil) })
}

//export pageCrashed
func pageCrashed() { slog.Error("the page's process ended, so the page is loaded again") }
