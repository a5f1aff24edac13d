package machine

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/channel"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
)

// A Chat speaks to a keeper as the window does, with none of Paddock's own client.
type Chat struct {
	t   testing.TB
	rpc *jrpc2.Client
	// Options are those of the next turn.
	Options Object
	target  string
}

// OpenChat starts a keeper, and holds it until Close or the end of the test.
func (m *Machine) OpenChat(t testing.TB, target string) *Chat {
	id := uuid.NewString()
	keeper := m.Command(Paddock, "keeper", id)
	stdout, err := keeper.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, keeper.Start())
	t.Cleanup(func() { _ = keeper.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)

	folder, err := os.Open(filepath.Join(m.Home, ".local", "share", "paddock", "keepers"))
	require.NoError(t, err)
	defer folder.Close()
	conn, err := net.Dial("unix", fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), strings.Fields(line)[1]))
	require.NoError(t, err)
	c := &Chat{t: t, rpc: jrpc2.NewClient(channel.Line(conn, conn), nil), target: target}
	c.Options = Object{"ID": id, "Dir": m.Dir}
	t.Cleanup(c.Close)
	c.call("hello", Object{"protocol": 1, "holds": true, "watches": true})
	return c
}

func (c *Chat) call(method string, params Object) (result Object) {
	require.NoError(c.t, c.rpc.CallResult(c.t.Context(), method, params, &result))
	return result
}

// Say returns when the turn has completed.
func (c *Chat) Say(text string) {
	spec := Object{"Target": c.target, "Runtime": c.target, "Chat": true, "Expand": true, "Options": c.Options}
	c.call("send", Object{"spec": spec, "input": Object{"text": text}})
	for status := (Object{"revision": -1}); ; {
		status = c.call("status", Object{"after": status["revision"]})
		if state := status["state"].(Object); state["running"] == false {
			require.Equal(c.t, "completed", state["ended"])
			return
		}
	}
}

// Close lets go of the keeper.
func (c *Chat) Close() { _ = c.rpc.Close() }
