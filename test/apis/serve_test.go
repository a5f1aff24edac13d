package apis

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

const token = "token-for-the-caller"

// serve starts "paddock serve", and returns its URL and a function that stops it.
func serve(t *testing.T, m *machine.Machine, args ...string) (url string, stop func()) {
	m.Env = append(m.Env, "PADDOCK_TOKEN="+token)
	server := m.Command(machine.Paddock, append([]string{"serve"}, args...)...)
	server.Stderr = t.Output()
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	stop = func() { _, _ = server.Process.Signal(os.Interrupt), server.Wait() }
	t.Cleanup(stop)
	url, err = bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(url), stop
}

func TestAServedAgentChangesNothingForACaller(t *testing.T) {
	for _, id := range agents {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			m := machine.New(t, scenes(id))
			api := attach(t, m)
			m.Files(t, map[string]string{"groom.yaml": "apis: [stable]\nruntime_id: " + id})
			m.Run(t, "agents", "add", "groom", filepath.Join(m.Home, "groom.yaml"))
			url, _ := serve(t, m, "--agent", "groom", "--cwd", m.Dir)

			events := turn(t, url, `{"agent": "groom", "input": "Tend the stable."}`)
			require.Equal(t, 2, strings.Count(events, `"type":"permission_denied"`), "the change and the shell: %s", events)
			require.Equal(t, []string{"GET /horses?ids=1,2"}, api.Requests())
			require.NoFileExists(t, filepath.Join(m.Dir, "env.txt"))
		})
	}
}

func TestAServedOpencodeWritesNoFileByARedirect(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Files(t, map[string]string{"project/keep.txt": "kept"})
	url, _ := serve(t, m, "--agent", "opencode", "--cwd", m.Dir)
	require.Contains(t, turn(t, url, `{"agent": "opencode", "input": "[[sh > keep.txt]]"}`), `"type":"permission_denied"`)
	kept, err := os.ReadFile(filepath.Join(m.Dir, "keep.txt"))
	require.NoError(t, err)
	require.Equal(t, "kept", string(kept))
}

// turn returns the events of a turn of a served agent.
func turn(t *testing.T, url, body string) string {
	request, _ := http.NewRequest(http.MethodPost, url+"/agent/turn", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	events, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(events)
}
