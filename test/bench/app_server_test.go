package bench

import (
	"encoding/json"
	"io"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// An appServer is a "codex app-server" with one thread, and nothing of Paddock's around it.
type appServer struct {
	b        *testing.B
	cmd      *exec.Cmd
	stdin    io.WriteCloser
	messages *json.Decoder
	thread   string
}

func openAppServer(b *testing.B, m *machine.Machine) *appServer {
	cmd := m.Command(filepath.Join(m.Bin, "codex"), "app-server")
	stdin, err := cmd.StdinPipe()
	require.NoError(b, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, cmd.Start())
	s := &appServer{b: b, cmd: cmd, stdin: stdin, messages: json.NewDecoder(stdout)}
	s.call("initialize", machine.Object{"clientInfo": machine.Object{"name": "bench", "version": "1"}})
	s.thread = s.call("thread/start", machine.Object{"cwd": m.Dir}).Get("thread.id").String()
	return s
}

func (s *appServer) call(method string, params machine.Object) gjson.Result {
	require.NoError(s.b, json.NewEncoder(s.stdin).Encode(machine.Object{"id": method, "method": method, "params": params}))
	answer := s.await("id", method)
	require.Empty(s.b, answer.Get("error").Raw)
	return answer.Get("result")
}

// await skips to the next message whose field has a value.
func (s *appServer) await(field, value string) gjson.Result {
	for {
		var raw json.RawMessage
		require.NoError(s.b, s.messages.Decode(&raw))
		if message := gjson.ParseBytes(raw); message.Get(field).String() == value {
			return message
		}
	}
}

// say returns when the turn has completed.
func (s *appServer) say(text string) {
	s.call("turn/start", machine.Object{"threadId": s.thread, "input": []machine.Object{{"type": "text", "text": text}}})
	require.Equal(s.b, "completed", s.await("method", "turn/completed").Get("params.turn.status").String())
}

func (s *appServer) close() {
	require.NoError(s.b, s.stdin.Close())
	require.NoError(s.b, s.cmd.Wait())
}
