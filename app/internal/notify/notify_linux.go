package notify

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/godbus/dbus/v5"

	"github.com/paddock-app/paddock/app/internal/sessionbus"
)

const (
	notifications     = "org.freedesktop.Notifications"
	notificationsPath = "/org/freedesktop/Notifications"
)

// A Notifier shows one notification a session: a later one replaces the earlier.
type Notifier struct {
	server dbus.BusObject
	err    error

	mu  sync.Mutex
	ids map[string]uint32
}

// New calls clicked with the session of a notification, and the token that lets a window
// take the focus.
func New(clicked func(sessionID, token string)) *Notifier {
	bus, signals, err := sessionbus.Listen(
		[]dbus.MatchOption{dbus.WithMatchInterface(notifications)},
		[]dbus.MatchOption{dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, notifications)},
	)
	if err != nil {
		return &Notifier{err: err}
	}
	n := &Notifier{server: bus.Object(notifications, notificationsPath), ids: map[string]uint32{}}
	go n.follow(signals, clicked)
	return n
}

// follow forgets an id once its notification is closed or its server is gone,
// since it may then be given to another program's.
func (n *Notifier) follow(signals <-chan *dbus.Signal, clicked func(sessionID, token string)) {
	var token string
	for signal := range signals {
		var id uint32
		var text string
		_ = dbus.Store(signal.Body, &id, &text)
		sessionID := n.sessionOf(id)
		switch {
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
	if signal.Name != "org.freedesktop.DBus.NameOwnerChanged" {
		return false
	}
	return dbus.Store(signal.Body, &name, &before, &after) == nil && before != ""
}

func (n *Notifier) forget(which func(sessionID string, id uint32) bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	maps.DeleteFunc(n.ids, which)
}

func (n *Notifier) sessionOf(id uint32) string {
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

// Show shows a notification.
func (n *Notifier) Show(message Message) error {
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
	detail := strings.Map(carried, message.Detail)
	if slices.Contains(can, "body-markup") {
		detail = markup.Replace(detail)
	}
	actions := []string{}
	if message.SessionID != "" {
		actions = []string{"default", "Open"}
	}
	const defaultTimeout = int32(-1)
	id := n.ids[message.SessionID]
	hints := map[string]dbus.Variant{"desktop-entry": dbus.MakeVariant(AppID)}
	call := n.server.CallWithContext(ctx, notifications+".Notify", 0,
		"Paddock", id, AppID, message.Heading, detail, actions, hints, defaultTimeout)
	if err := call.Store(&id); err != nil {
		return err
	}
	n.ids[message.SessionID] = id
	return nil
}
