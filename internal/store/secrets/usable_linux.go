package secrets

import "github.com/godbus/dbus/v5"

// usable comes before each use of go-keyring, which would start a bus where there
// is none, and wait without end on the prompt of a locked keyring.
func usable() error {
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return ErrNoKeyring
	}
	defer func() { _ = bus.Close() }()
	if bus.Auth(nil) != nil || bus.Hello() != nil {
		return ErrNoKeyring
	}
	// These are the collections that go-keyring tries, in its order.
	for _, path := range []dbus.ObjectPath{"/org/freedesktop/secrets/collection/login", "/org/freedesktop/secrets/aliases/default"} {
		var locked bool
		if bus.Object("org.freedesktop.secrets", path).StoreProperty("org.freedesktop.Secret.Collection.Locked", &locked) != nil {
			continue
		}
		if locked {
			return ErrLocked
		}
		return nil
	}
	return ErrNoKeyring
}
