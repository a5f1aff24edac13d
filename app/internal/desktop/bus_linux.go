//go:build production || dev || bindings

package desktop

import (
	"errors"

	"github.com/godbus/dbus/v5"
)

// listenOnBus connects to the session bus. Unlike Wails's own code it never
// starts one, which would leave a daemon behind.
func listenOnBus(match ...dbus.MatchOption) (*dbus.Conn, <-chan *dbus.Signal, error) {
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return nil, nil, err
	}
	if err = bus.Auth(nil); err == nil {
		err = bus.Hello()
	}
	if err != nil {
		return nil, nil, errors.Join(err, bus.Close())
	}
	signals := make(chan *dbus.Signal, 16)
	bus.Signal(signals)
	return bus, signals, bus.AddMatchSignal(match...)
}
