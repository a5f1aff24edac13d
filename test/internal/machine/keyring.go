package machine

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/proc"
)

func (m *Machine) busAddress() string { return "unix:path=" + filepath.Join(m.Home, "bus") }

// OwnBus is the variable that keeps Paddock from finding the real session bus,
// and with it the real keyring.
func (m *Machine) OwnBus() string { return "DBUS_SESSION_BUS_ADDRESS=" + m.busAddress() }

// Background starts a program that ends with the test, descendants and all. If
// the program is not installed the test is skipped, except under "make test".
func (m *Machine) Background(t testing.TB, name string, args ...string) *proc.Process {
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("PADDOCK_TEST_ALL") == "" {
		t.Skip(err)
	}
	require.NoError(t, err)
	process, err := proc.Start(t.Context(), proc.Spec{Path: path, Args: args, Dir: m.Dir, Env: m.Env})
	require.NoError(t, err)
	t.Cleanup(func() { process.Wait() })
	return process
}

// StartBus starts the machine's session bus, which starts no service by itself.
func (m *Machine) StartBus(t testing.TB) *dbus.Conn {
	m.Files(t, map[string]string{"bus.conf": `<busconfig><type>session</type><listen>` + m.busAddress() + `</listen>
		<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
		</busconfig>`})
	daemon := m.Background(t, "dbus-daemon", "--print-address", "--config-file", filepath.Join(m.Home, "bus.conf"))
	_, err := bufio.NewReader(daemon.Stdout).ReadString('\n')
	require.NoError(t, err)
	bus, err := dbus.Connect(m.busAddress())
	require.NoError(t, err)
	t.Cleanup(func() { _ = bus.Close() })
	return bus
}

// A Keyring is a real gnome-keyring, on the machine's own bus.
type Keyring struct {
	t   testing.TB
	bus *dbus.Conn
}

const loginCollection dbus.ObjectPath = "/org/freedesktop/secrets/collection/login"

// StartKeyring starts one that is empty and unlocked.
func (m *Machine) StartKeyring(t testing.TB) Keyring {
	k := Keyring{t, m.StartBus(t)}
	daemon := m.Background(t, "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets",
		"--control-directory", filepath.Join(m.Home, "keyring"))
	_, _ = daemon.Stdin.Write([]byte("password"))
	require.NoError(t, daemon.Stdin.Close())
	require.Eventually(t, func() bool { _, err := k.items(); return err == nil }, time.Minute, 20*time.Millisecond)
	return k
}

func (k Keyring) object(path dbus.ObjectPath) dbus.BusObject {
	return k.bus.Object("org.freedesktop.secrets", path)
}

func (k Keyring) items() (items []dbus.ObjectPath, err error) {
	err = k.object(loginCollection).StoreProperty("org.freedesktop.Secret.Collection.Items", &items)
	return items, err
}

// Len counts its entries.
func (k Keyring) Len() int {
	items, err := k.items()
	require.NoError(k.t, err)
	return len(items)
}

// A secret is a value as the Secret Service passes it.
type secret struct {
	Session           dbus.ObjectPath
	Parameters, Value []byte
	ContentType       string
}

func (k Keyring) call(path dbus.ObjectPath, method string, args ...any) *dbus.Call {
	call := k.object(path).Call("org.freedesktop.Secret."+method, 0, args...)
	require.NoError(k.t, call.Err)
	return call
}

func (k Keyring) session() dbus.ObjectPath {
	opened := k.call("/org/freedesktop/secrets", "Service.OpenSession", "plain", dbus.MakeVariant(""))
	return opened.Body[1].(dbus.ObjectPath)
}

// Put stores a value under an account of the service "paddock".
func (k Keyring) Put(account, value string) {
	attributes := map[string]string{"service": "paddock", "username": account}
	k.call(loginCollection, "Collection.CreateItem", map[string]dbus.Variant{
		"org.freedesktop.Secret.Item.Attributes": dbus.MakeVariant(attributes),
	}, secret{Session: k.session(), Value: []byte(value), ContentType: "text/plain"}, true)
}

// Entries returns its values by account.
func (k Keyring) Entries() map[string]string {
	items, err := k.items()
	require.NoError(k.t, err)
	entries := map[string]string{}
	for _, item := range items {
		var attributes map[string]string
		var stored secret
		require.NoError(k.t, k.object(item).StoreProperty("org.freedesktop.Secret.Item.Attributes", &attributes))
		require.NoError(k.t, k.call(item, "Item.GetSecret", k.session()).Store(&stored))
		entries[attributes["username"]] = string(stored.Value)
	}
	return entries
}

// Lock locks it.
func (k Keyring) Lock() {
	k.call("/org/freedesktop/secrets", "Service.Lock", []dbus.ObjectPath{loginCollection})
}
