package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

const (
	secretsName                 = "org.freedesktop.secrets"
	secretsRoot dbus.ObjectPath = "/org/freedesktop/secrets"
)

func TestAKeyringWithNoDefaultIsNotCalledAbsent(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	bus := m.StartBus(t)
	m.Background(t, "gnome-keyring-daemon", "--foreground", "--components=secrets", "--control-directory", filepath.Join(m.Home, "keyring"))
	eventually(t, "the keyring", func() bool {
		return bus.Object(secretsName, secretsRoot).Call("org.freedesktop.DBus.Peer.Ping", 0).Err == nil
	})
	require.Contains(t, m.Pipe(t, planted, "keys", "set", "PHRASE").Stderr, "has no default keyring: create or open one")
	expectFindings(t, m, 0, "paddock/keyring-missing", "paddock")
}

func TestAKeyringThatCannotSaveSaysSoPlainly(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.StartKeyring(t)
	folder := filepath.Join(m.Home, ".local", "share", "keyrings")
	require.NoError(t, os.RemoveAll(folder))
	require.NoError(t, os.WriteFile(folder, nil, 0o600))
	require.Regexp(t, "^paddock: the keyring (failed: check that|is locked: unlock)", m.Pipe(t, planted, "keys", "set", "PHRASE").Stderr)
}

// A wallet has the habits of KWallet and KeePassXC that gnome-keyring lacks: it
// keeps values as text, calls itself locked while it is open, and prompts.
type wallet struct {
	bus    *dbus.Conn
	values sync.Map // By the item's path.
	open   atomic.Bool
	// dismissed names the method whose prompt the user dismisses.
	dismissed atomic.Value
}

type walletSecret struct {
	Session           dbus.ObjectPath
	Parameters, Value []byte
	ContentType       string
}

func startWallet(t *testing.T, m *machine.Machine) *wallet {
	type paths = []dbus.ObjectPath
	w := &wallet{bus: m.StartBus(t)}
	pathOf := func(message dbus.Message) dbus.ObjectPath {
		return message.Headers[dbus.FieldPath].Value().(dbus.ObjectPath)
	}
	itemOf := func(attributes any) dbus.ObjectPath {
		return dbus.ObjectPath(fmt.Sprintf("%s/item/%x", secretsRoot, attributes.(map[string]string)["username"]))
	}
	for name, methods := range map[string]map[string]any{
		"org.kde.KWallet": {"isOpen": func(name string) (bool, *dbus.Error) { return name == "wallet" && w.open.Load(), nil }},
		"org.freedesktop.DBus.Properties": {"Get": func(_, name string) (dbus.Variant, *dbus.Error) {
			return dbus.MakeVariant(map[string]any{"Collections": paths{}, "Locked": true, "Label": "wallet"}[name]), nil
		}},
		"org.freedesktop.Secret.Service": {
			"OpenSession": func(_ string, input dbus.Variant) (dbus.Variant, dbus.ObjectPath, *dbus.Error) {
				return input, secretsRoot, nil
			},
			"Unlock": func(objects paths) (paths, dbus.ObjectPath, *dbus.Error) {
				if _, isItem := w.values.Load(objects[0]); isItem && w.dismissed.Load() == "Unlock" {
					return nil, secretsRoot, nil
				}
				return objects, "/", nil
			},
		},
		"org.freedesktop.Secret.Collection": {
			"SearchItems": func(attributes map[string]string) (paths, *dbus.Error) {
				if _, found := w.values.Load(itemOf(attributes)); found {
					return paths{itemOf(attributes)}, nil
				}
				return nil, nil
			},
			"CreateItem": func(properties map[string]dbus.Variant, secret walletSecret, _ bool) (item, prompt dbus.ObjectPath, _ *dbus.Error) {
				item = itemOf(properties["org.freedesktop.Secret.Item.Attributes"].Value())
				return item, w.unlessDismissed("CreateItem", func() { w.values.Store(item, strings.ToValidUTF8(string(secret.Value), "?")) }), nil
			},
		},
		"org.freedesktop.Secret.Item": {
			"GetSecret": func(message dbus.Message, session dbus.ObjectPath) (walletSecret, *dbus.Error) {
				value, _ := w.values.Load(pathOf(message))
				return walletSecret{Session: session, Value: []byte(value.(string))}, nil
			},
			"Delete": func(message dbus.Message) (dbus.ObjectPath, *dbus.Error) {
				return w.unlessDismissed("Delete", func() { w.values.Delete(pathOf(message)) }), nil
			},
		},
		"org.freedesktop.Secret.Prompt": {"Prompt": func(string) *dbus.Error {
			_ = w.bus.Emit(secretsRoot, "org.freedesktop.Secret.Prompt.Completed", true, dbus.MakeVariant(""))
			return nil
		}},
	} {
		require.NoError(t, w.bus.ExportSubtreeMethodTable(methods, secretsRoot, name))
		require.NoError(t, w.bus.ExportMethodTable(methods, "/modules/kwalletd5", name))
	}
	_, err := w.bus.RequestName(secretsName, 0)
	require.NoError(t, err)
	return w
}

func (w *wallet) unlessDismissed(method string, change func()) (prompt dbus.ObjectPath) {
	if w.dismissed.Load() == method {
		return secretsRoot
	}
	change()
	return "/"
}

func TestAWalletsHabitsLoseNoKey(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	w := startWallet(t, m)
	require.Contains(t, m.Pipe(t, planted, "keys", "set", "PHRASE").Stderr, "the keyring is locked")

	w.open.Store(true)
	long := "a" + strings.Repeat("ż", 3000) // A part would end inside a character.
	setKey(t, m, "PHRASE", long)
	compare := []string{"run", "bash", "--key", "PHRASE", `[ "$PHRASE" = ` + long + ` ]`}
	for _, attempt := range []struct {
		dismissed string
		args      []string
	}{
		{"Unlock", compare}, {"Unlock", []string{"keys", "rm", "PHRASE"}}, {"Delete", []string{"keys", "rm", "PHRASE"}},
		{"CreateItem", []string{"keys", "set", "PHRASE"}}, {"CreateItem", []string{"keys", "set", "OTHER"}},
	} {
		w.dismissed.Store(attempt.dismissed)
		require.Contains(t, m.Pipe(t, planted, attempt.args...).Stderr, "the keyring did not allow it", attempt.dismissed)
	}
	w.dismissed.Store("")
	m.Run(t, compare...)
	require.NotContains(t, m.Run(t, "keys", "list"), "OTHER")

	w.values.Range(func(item, value any) bool { return value.(string)[0] != 'a' || !w.values.CompareAndDelete(item, value) })
	require.Contains(t, m.Try(t, compare...).Stderr, "a part of it is gone from the keyring")
}
