package desktop

import (
	"errors"

	"github.com/godbus/dbus/v5"
)

// listenOnBus connects to the session bus. Unlike Wails's own code it never
// starts one, which would leave a daemon behind.
func listenOnBus(matches ...[]dbus.MatchOption) (*dbus.Conn, <-chan *dbus.Signal, error) {
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return nil, nil, err
	}
	if err = bus.Auth(nil); err == nil {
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
