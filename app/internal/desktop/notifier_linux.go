package desktop

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/godbus/dbus/v5"
)

const (
	notifications     = "org.freedesktop.Notifications"
	notificationsPath = "/org/freedesktop/Notifications"
	// appID is the name of the desktop entry and of the icon.
	appID = "paddock"
)

// A notifier shows one notification a session: a later one replaces the earlier.
type notifier struct {
	appName string
	server  dbus.BusObject
	err     error

	mu  sync.Mutex
	ids map[string]uint32
}

func newNotifier(appName string, clicked func(sessionID, token string)) *notifier {
	bus, signals, err := listenOnBus(
		[]dbus.MatchOption{dbus.WithMatchInterface(notifications)},
		[]dbus.MatchOption{dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, notifications)},
	)
	if err != nil {
		return &notifier{err: err}
	}
	n := &notifier{appName: appName, server: bus.Object(notifications, notificationsPath), ids: map[string]uint32{}}
	go n.follow(signals, clicked)
	return n
}

// follow forgets an id once its notification is closed or its server is gone,
// since it may then be given to another program's.
func (n *notifier) follow(signals <-chan *dbus.Signal, clicked func(sessionID, token string)) {
	var token string
	for signal := range signals {
		var id uint32
		var text string
		_ = dbus.Store(signal.Body, &id, &text)
		switch sessionID := n.sessionOf(id); {
		case lostOwner(signal):
			n.forget(func(string, uint32) bool { return true })
		case sessionID == "": // Another program's.
		case signal.Name == notifications+".NotificationClosed":
			n.forget(func(_ string, shown uint32) bool { return shown == id })
		case signal.Name == notifications+".ActivationToken":
			token = text
		case signal.Name == notifications+".ActionInvoked":
			clicked(sessionID, token)
			token = "" // It is good for one use.
		}
	}
}

func lostOwner(signal *dbus.Signal) bool {
	var name, before, after string
	return signal.Name == "org.freedesktop.DBus.NameOwnerChanged" && dbus.Store(signal.Body, &name, &before, &after) == nil && before != ""
}

func (n *notifier) forget(which func(sessionID string, id uint32) bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	maps.DeleteFunc(n.ids, which)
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

// carried replaces the characters that D-Bus, or the XML of markup, can't carry.
func carried(r rune) rune {
	if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
		return unicode.ReplacementChar
	}
	return r
}

func (n *notifier) notify(heading, detail, sessionID string) error {
	if n.err != nil {
		return n.err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), 25*time.Second)
	defer cancel()
	var can []string
	if err := n.server.CallWithContext(ctx, notifications+".GetCapabilities", 0).Store(&can); err != nil {
		return err
	}
	if detail = strings.Map(carried, detail); slices.Contains(can, "body-markup") {
		detail = markup.Replace(detail)
	}
	const defaultTimeout = int32(-1)
	id, hints := n.ids[sessionID], map[string]dbus.Variant{"desktop-entry": dbus.MakeVariant(appID)}
	err := n.server.CallWithContext(ctx, notifications+".Notify", 0, n.appName, id, appID, heading, detail, []string{"default", "Open"}, hints, defaultTimeout).Store(&id)
	if err == nil {
		n.ids[sessionID] = id
	}
	return err
}
