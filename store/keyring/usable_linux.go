package keyring

import (
	"errors"
	"slices"

	"github.com/godbus/dbus/v5"
)

const (
	busName     = "org.freedesktop.secrets"
	servicePath = "/org/freedesktop/secrets"
)

// A noDefaultError is ErrNoKeyring where the service runs, but has nowhere to keep a key.
type noDefaultError struct{}

func (noDefaultError) Unwrap() error { return ErrNoKeyring }

func (noDefaultError) Error() string {
	return "your password manager has no default keyring: create or open one there" + orVariable
}

// usable comes before each use of go-keyring, which would start a bus where there
// is none, and show the prompt of a locked keyring.
func usable() error {
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return ErrNoKeyring
	}
	defer func() { _ = bus.Close() }()
	if bus.Auth(nil) != nil || bus.Hello() != nil {
		return ErrNoKeyring
	}
	var collections []dbus.ObjectPath
	service := bus.Object(busName, servicePath)
	if service.StoreProperty("org.freedesktop.Secret.Service.Collections", &collections) != nil {
		return ErrNoKeyring
	}
	// This is go-keyring's choice.
	collection := bus.Object(busName, servicePath+"/collection/login")
	if !slices.Contains(collections, collection.Path()) {
		collection = bus.Object(busName, servicePath+"/aliases/default")
	}
	var locked bool
	if collection.StoreProperty("org.freedesktop.Secret.Collection.Locked", &locked) != nil {
		return noDefaultError{}
	}
	if locked && !isOpenWallet(bus, collection) {
		return ErrLocked
	}
	return nil
}

// isOpenWallet asks KWallet in its own protocol. It calls a wallet locked until a
// client of the Secret Service unlocks it, which takes no password if it is open.
func isOpenWallet(bus *dbus.Conn, collection dbus.BusObject) bool {
	var name string
	if collection.StoreProperty("org.freedesktop.Secret.Collection.Label", &name) != nil {
		return false
	}
	paths := []dbus.ObjectPath{"/modules/kwalletd5", "/modules/kwalletd6", "/ksecretd"}
	return slices.ContainsFunc(paths, func(path dbus.ObjectPath) (open bool) {
		return bus.Object(busName, path).Call("org.kde.KWallet.isOpen", 0, name).Store(&open) == nil && open
	})
}

// refusal goes by an error's name, since its text is for the service's programmers.
func refusal(err error) error {
	switch answer, _ := errors.AsType[dbus.Error](err); answer.Name {
	case "org.freedesktop.Secret.Error.IsLocked":
		return ErrLocked
	case "org.freedesktop.DBus.Error.ServiceUnknown", "org.freedesktop.DBus.Error.NoReply":
		return ErrNoKeyring
	default:
		const problem = "the keyring failed: check that your password manager can read and save its file"
		return errors.New(problem + orVariable)
	}
}
