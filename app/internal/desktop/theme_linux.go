//go:build production || dev || bindings

package desktop

/*
#cgo pkg-config: gtk+-3.0
#include <gtk/gtk.h>

static gboolean apply(gpointer dark) {
	g_object_set(gtk_settings_get_default(), "gtk-application-prefer-dark-theme", GPOINTER_TO_INT(dark), NULL);
	return G_SOURCE_REMOVE;
}

static void prefer_dark(int dark) { g_idle_add(apply, GINT_TO_POINTER(dark)); }
*/
import "C"

import (
	"github.com/godbus/dbus/v5"
)

// followSystemTheme passes the desktop's choice of light or dark on to GTK 3,
// which doesn't read it, and from which WebKit takes it.
func followSystemTheme() {
	const settings, namespace, key = "org.freedesktop.portal.Settings", "org.freedesktop.appearance", "color-scheme"
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return
	}
	if bus.Auth(nil) != nil || bus.Hello() != nil {
		_ = bus.Close()
		return
	}
	changes := make(chan *dbus.Signal, 4)
	bus.Signal(changes)
	_ = bus.AddMatchSignal(dbus.WithMatchInterface(settings), dbus.WithMatchMember("SettingChanged"), dbus.WithMatchArg(0, namespace), dbus.WithMatchArg(1, key))
	go func() {
		const prefersDark = 1
		portal := bus.Object("org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop")
		for wasDark, open := false, true; open; _, open = <-changes {
			var scheme uint32
			_ = portal.Call(settings+".Read", 0, namespace, key).Store(&scheme)
			// With no preference, GTK's own setting stands.
			if dark := scheme == prefersDark; dark != wasDark {
				wasDark = dark
				C.prefer_dark(map[bool]C.int{true: 1}[dark])
			}
		}
	}()
}
