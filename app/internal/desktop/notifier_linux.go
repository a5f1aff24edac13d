//go:build production || dev || bindings

package desktop

import (
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
)

const notifications = "org.freedesktop.Notifications"

// A notifier shows one notification a session: a later one replaces the earlier.
type notifier struct {
	server dbus.BusObject
	err    error

	mu  sync.Mutex
	ids map[string]uint32
}

func newNotifier(clicked func(sessionID, token string)) *notifier {
	bus, signals, err := listenOnBus(dbus.WithMatchInterface(notifications))
	if err != nil {
		return &notifier{err: err}
	}
	n := &notifier{server: bus.Object(notifications, "/org/freedesktop/Notifications"), ids: map[string]uint32{}}
	go func() {
		var token string
		for signal := range signals {
			var id uint32
			var text string
			_ = dbus.Store(signal.Body, &id, &text)
			switch sessionID := n.sessionOf(id); {
			case sessionID == "": // Another program's.
			case signal.Name == notifications+".ActivationToken":
				token = text
			case signal.Name == notifications+".ActionInvoked":
				clicked(sessionID, token)
			}
		}
	}()
	return n
}

func (n *notifier) sessionOf(id uint32) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	for sessionID, shown := range n.ids {
		if shown == id {
			return sessionID
		}
	}
	return ""
}

var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (n *notifier) notify(heading, detail, sessionID string) error {
	if n.err != nil {
		return n.err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	var can []string
	if err := n.server.Call(notifications+".GetCapabilities", 0).Store(&can); err != nil {
		return err
	}
	if slices.Contains(can, "body-markup") {
		detail = markup.Replace(detail)
	}
	const defaultTimeout = int32(-1)
	id, hints := n.ids[sessionID], map[string]dbus.Variant{"desktop-entry": dbus.MakeVariant(appID)}
	err := n.server.Call(notifications+".Notify", 0, title, id, appID, heading, detail, []string{"default", "Open"}, hints, defaultTimeout).Store(&id)
	if err == nil {
		n.ids[sessionID] = id
	}
	return err
}
