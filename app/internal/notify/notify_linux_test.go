package notify

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/sessionbus"
	"github.com/paddock-app/paddock/internal/proc"
)

// startBus makes a session bus of the test's own, which starts no service.
func startBus(t *testing.T) {
	path, err := exec.LookPath("dbus-daemon")
	if err != nil && os.Getenv("PADDOCK_TEST_ALL") == "" {
		t.Skip(err)
	}
	config := filepath.Join(t.TempDir(), "bus.conf")
	require.NoError(t, os.WriteFile(config, []byte(`<busconfig><listen>unix:tmpdir=`+os.TempDir()+`</listen>
		<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`), 0o600))
	daemon, err := proc.Start(t.Context(), proc.Spec{Path: path, Args: []string{"--print-address", "--config-file", config}})
	require.NoError(t, err)
	t.Cleanup(func() { daemon.Wait() })
	address, err := bufio.NewReader(daemon.Stdout).ReadString('\n')
	require.NoError(t, err)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", strings.TrimSpace(address))
}

// serveNotifications reports each as the id that it replaces, and its body.
func serveNotifications(t *testing.T, shown chan<- string, can ...string) *dbus.Conn {
	bus, _, err := sessionbus.Listen()
	require.NoError(t, err)
	var last atomic.Uint32
	require.NoError(t, bus.ExportMethodTable(map[string]any{
		"GetCapabilities": func() ([]string, *dbus.Error) { return can, nil },
		"Notify": func(_ string, id uint32, _, _, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
			shown <- fmt.Sprint(id, " ", body)
			if id == 0 {
				id = last.Add(1)
			}
			return id, nil
		},
	}, notificationsPath, notifications))
	_, err = bus.RequestName(notifications, dbus.NameFlagAllowReplacement|dbus.NameFlagReplaceExisting)
	require.NoError(t, err)
	return bus
}

func TestNotificationsKeepToTheProtocol(t *testing.T) {
	startBus(t)
	shown, clicks := make(chan string, 1), make(chan string, 1)
	n := New(func(sessionID, token string) { clicks <- sessionID + " " + token })
	server := serveNotifications(t, shown, "body-markup")
	show := func(text string) string {
		require.NoError(t, n.Show(Message{Heading: "Shell has failed", Detail: text, SessionID: "session"}))
		return <-shown
	}
	emit := func(name string, id uint32, value any) {
		require.NoError(t, server.Emit(notificationsPath, notifications+"."+name, id, value))
	}
	forgets := func(id uint32) {
		require.Eventually(t, func() bool { return n.sessionOf(id) == "" }, time.Minute, time.Millisecond)
	}

	require.Equal(t, "0 &lt;b&gt;&amp;amp; \ufffd\ufffd\ufffd", show("<b>&amp; \x00\x1b\xff"))
	emit("ActionInvoked", 9, "default") // Another program's.
	emit("ActivationToken", 1, "token")
	emit("ActionInvoked", 1, "default")
	require.Equal(t, "session token", <-clicks)
	require.Equal(t, "1 again", show("again"))
	emit("ActionInvoked", 1, "default")
	require.Equal(t, "session ", <-clicks)

	const dismissed = uint32(2)
	emit("NotificationClosed", 1, dismissed)
	forgets(1)
	require.Equal(t, "0 anew", show("anew"))

	require.Equal(t, "session", n.sessionOf(2))
	serveNotifications(t, shown)
	forgets(2)
	require.Equal(t, "0 <b>", show("<b>"), "this server takes no markup")
}
