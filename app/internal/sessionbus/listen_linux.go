package sessionbus

import (
	"errors"

	"github.com/godbus/dbus/v5"
)

// Listen connects, and subscribes to the signals that match. Unlike Wails's own code it
// never starts a bus, which would leave a daemon behind.
func Listen(matches ...[]dbus.MatchOption) (*dbus.Conn, <-chan *dbus.Signal, error) {
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return nil, nil, err
	}
	err = bus.Auth(nil)
	if err == nil {
		err = bus.Hello()
	}
	signals := make(chan *dbus.Signal, 16)
	bus.Signal(signals)
	for _, match := range matches {
		if err == nil {
			err = bus.AddMatchSignal(match...)
		}
	}
	if err != nil {
		return nil, nil, errors.Join(err, bus.Close())
	}
	return bus, signals, nil
}
