//go:build production || dev || bindings

package desktop

import (
	"github.com/godbus/dbus/v5"

	"github.com/paddock-app/paddock/app/internal/sessionbus"
)

// followSystemTheme reports the desktop's choice of light or dark. GTK 3 doesn't
// read it, and WebKit takes it from GTK.
func followSystemTheme(apply func(dark bool)) {
	const settings = "org.freedesktop.portal.Settings"
	const namespace, key = "org.freedesktop.appearance", "color-scheme"
	bus, changes, err := sessionbus.Listen([]dbus.MatchOption{
		dbus.WithMatchInterface(settings), dbus.WithMatchMember("SettingChanged"),
		dbus.WithMatchArg(0, namespace), dbus.WithMatchArg(1, key),
	})
	if err != nil {
		return
	}
	go func() {
		const prefersDark = 1
		portal := bus.Object("org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop")
		for wasDark, open := false, true; open; _, open = <-changes {
			var scheme uint32
			_ = portal.Call(settings+".Read", 0, namespace, key).Store(&scheme)
			// With no preference, GTK's own setting stands.
			if dark := scheme == prefersDark; dark != wasDark {
				wasDark = dark
				apply(dark)
			}
		}
	}()
}
